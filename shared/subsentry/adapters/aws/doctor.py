"""Tests each link between a mail or a message and a warning, and says how to mend the ones that are broken."""

import json
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from subsentry.adapters.aws.operator import Deployed, Operator, Problem, as_problems
from subsentry.adapters.telegram import telegram_at
from subsentry.jobs.check import can_be_warned
from subsentry.model import Refusal

MAX_CHECK_AGE = timedelta(hours=26)
HEALTHY = ("CREATE_COMPLETE", "UPDATE_COMPLETE")
DEAD_LETTERS = {
    "CheckDeadLettersUrl": "CheckQueueUrl",
    "ReportDeadLettersUrl": "ReportQueueUrl",
    "EventDeadLettersUrl": None,
}


def mail_hosts(domain: str) -> list[str]:
    import dns.exception
    import dns.resolver

    try:
        answers: Any = dns.resolver.resolve(domain, "MX", lifetime=10)
    except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
        return []
    except dns.exception.DNSException as error:
        raise Problem(f"The DNS lookup failed ({type(error).__name__}). Try again.") from None
    return [str(mx.exchange).rstrip(".").lower() for mx in sorted(answers, key=lambda mx: mx.preference)]


class Doctor:
    """The tests of a deployed stack. Each returns what it found, or raises a `Problem`."""

    def __init__(self, operator: Operator, deployed: Deployed, now: datetime) -> None:
        self.operator, self.deployed, self.now = operator, deployed, now
        self._logs = f"`aws logs tail {deployed.outputs['LogGroup']} --since 2d --region {operator.region}`"

    def examine(self) -> Iterator[tuple[str, bool, str]]:
        mail = {"DNS": self._dns, "SES identity": self._identity, "Rule set": self._rule_set}
        model = self.deployed.parameters.get("LanguageModel")
        tests: dict[str, Callable[[], str]] = {
            "Stack": self._stack,
            **(mail if self.deployed.domain else {"Mail": lambda: "No domain: trials and uploads only."}),
            "Webhook": self._webhook,
            **({"Model": partial(self.operator.try_model, model)} if model else {}),
            "Last check": self._last_check,
            "Dead letters": self._dead_letters,
            "Alarms": self._alarms,
        }
        for name, test in tests.items():
            try:
                with as_problems():
                    found = test()
            except (Problem, Refusal) as problem:
                yield name, False, str(problem)
            else:
                yield name, True, found

    def _stack(self) -> str:
        if self.deployed.status not in HEALTHY:
            other = f"It is {self.deployed.status}. See its events in CloudFormation, then `subsentry deploy`."
            raise Problem(self.operator.cure_for(self.deployed) or other)
        return self.deployed.status

    def _dns(self) -> str:
        domain, wanted = self.deployed.domain, self.operator.mail_host
        hosts = mail_hosts(domain)
        if hosts[:1] != [wanted]:
            raise Problem(f"Mail for {domain} goes to {hosts[0] if hosts else 'nowhere'}. Set: {domain} MX 10 {wanted}")
        return f"Mail for {domain} goes to SES."

    def _identity(self) -> str:
        domain = self.deployed.domain
        identity = self.operator.identity(domain)
        if identity is None:
            raise Problem(f"SES does not know {domain}. Create the identity in the SES console.")
        if not identity.get("VerifiedForSendingStatus"):
            records = "".join(f"\n{'  '.join(record)}" for record in self.operator.dns_records(domain)[1:])
            if identity.get("DkimAttributes", {}).get("Status") == "FAILED":
                cure = "Restart its verification in the SES console, then compare its records with yours, which were"
                raise Problem(f"SES gave up looking for the records of {domain}. {cure}:{records}")
            raise Problem(f"{domain} is not verified yet. Add these records, and allow 72 hours:{records}")
        return f"{domain} is verified."

    def _rule_set(self) -> str:
        name, rules = self.operator.active_rule_set()
        if not any(rule["Name"] == self.operator.stack and rule.get("Enabled") for rule in rules):
            found = f"The active set, “{name}”, has no enabled rule of ours." if name else "No rule set is active."
            raise Problem(f"{found} Run `subsentry deploy`.")
        return f"“{name}” is active."

    def _webhook(self) -> str:
        token = self.operator.secret("bot-token")
        if not token or not self.operator.secret("webhook-secret"):
            raise Problem("A secret is missing from SSM. Run `subsentry deploy` with the bot token.")
        info = telegram_at(token).webhook_info()
        if info.get("url") != self.deployed.webhook_url:
            raise Problem(f"Telegram sends updates to {info.get('url') or 'no webhook'}. Run `subsentry deploy`.")
        if info.get("pending_update_count") and info.get("last_error_message"):
            waiting = f"{info['pending_update_count']} updates are waiting ({info['last_error_message']})."
            raise Problem(f"{waiting} For a 403, run `subsentry deploy`; else see {self._logs}.")
        return "Telegram delivers to this stack."

    def _last_check(self) -> str:
        users = self.operator.users(self.deployed)
        profiles = [users.account(user).profile for user in users.everyone()]
        if not profiles:
            raise Problem("Nobody has joined. `subsentry deploy` prints the owner's link.")
        times = [p.last_check or p.joined or self.deployed.created for p in profiles if can_be_warned(p)]
        if late := [time for time in times if self.now - time > MAX_CHECK_AGE]:
            since = f"{min(late):%Y-%m-%d %H:%M} UTC"
            raise Problem(f"{len(late)} of {len(times)} users are unchecked since {since}. See {self._logs}.")
        last = max((profile.last_check for profile in profiles if profile.last_check), default=None)
        return f"{last:%Y-%m-%d %H:%M} UTC." if last else "None is due yet."

    def _dead_letters(self) -> str:
        name, sqs = "ApproximateNumberOfMessages", self.operator.client("sqs")
        urls = (self.deployed.outputs[dead] for dead in DEAD_LETTERS)
        queues = (sqs.get_queue_attributes(QueueUrl=url, AttributeNames=[name]) for url in urls)
        if waiting := sum(int(queue["Attributes"][name]) for queue in queues):
            raise Problem(f"{waiting} are waiting. Find the cause with {self._logs}, then `subsentry doctor --replay`.")
        return "None."

    def _alarms(self) -> str:
        topic = self.deployed.outputs["AlarmTopic"]
        subscriptions = self.operator.client("sns").list_subscriptions_by_topic(TopicArn=topic)["Subscriptions"]
        confirmed = [one["Endpoint"] for one in subscriptions if one["SubscriptionArn"].startswith("arn:")]
        if not confirmed:
            raise Problem("They reach nobody. Deploy with --alarm-email, and confirm the mail from AWS.")
        return f"They go to {', '.join(confirmed)}."

    def replay(self) -> int:
        """Send each dead letter back to where it failed. Every job is safe to repeat."""
        sqs, seen = self.operator.client("sqs"), set()
        for dead, queue in DEAD_LETTERS.items():
            url = self.deployed.outputs[dead]
            receive = partial(sqs.receive_message, QueueUrl=url, MaxNumberOfMessages=10, WaitTimeSeconds=1)
            while messages := receive().get("Messages"):
                for message in messages:
                    self._send_again(message["Body"], queue)
                    sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])
                    seen.add(message["MessageId"])
        return len(seen)

    def _send_again(self, body: str, queue: str | None) -> None:
        if queue:
            self.operator.client("sqs").send_message(QueueUrl=self.deployed.outputs[queue], MessageBody=body)
            return
        failure = json.loads(body)
        function, payload = failure["requestContext"]["functionArn"], json.dumps(failure["requestPayload"])
        self.operator.client("lambda").invoke(FunctionName=function, InvocationType="Event", Payload=payload)
