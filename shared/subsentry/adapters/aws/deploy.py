"""Deploy the stack and connect the bot to it. Every step can be run again."""

import secrets
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo

from subsentry.adapters.aws.operator import Deployed, Operator, Problem
from subsentry.adapters.telegram import Telegram, telegram_at
from subsentry.bot.commands.guide import menus
from subsentry.model import Settings

MAIL_REGIONS = frozenset(
    "af-south-1 ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 ap-southeast-1 ap-southeast-2 ap-southeast-3 "
    "ca-central-1 eu-central-1 eu-north-1 eu-south-1 eu-west-1 eu-west-2 eu-west-3 il-central-1 sa-east-1 "
    "us-east-1 us-east-2 us-west-1 us-west-2".split()
)
TOOLS = {"sam": "the AWS SAM CLI", "python3.13": "Python 3.13, which builds the layer", "make": "make"}


@dataclass(frozen=True, slots=True)
class DeployOptions:
    """The options of `subsentry deploy`. None leaves a value as the last deploy had it."""

    token: str | None
    domain: str | None
    alarm_email: str | None
    zone: str | None
    schedule: str | None
    rule_set: str | None
    """What to do about another active rule set: `join` it, or `replace` it."""
    llm: str | None = None
    """A Bedrock model's id, or `off`."""


def project_folder() -> Path:
    for folder in (Path.cwd(), Path(__file__).resolve().parents[4]):
        if (folder / "template.yaml").is_file() and (folder / "shared" / "subsentry").is_dir():
            return folder
    raise Problem("Run this in a clone of Subsentry: it needs template.yaml and functions/.")


def stack_parameters(options: DeployOptions, previous: dict[str, str], own_zone: str, now: datetime) -> dict[str, str]:
    """Return the template's parameters. Rules run on UTC, so the hour comes from the zone's present offset."""
    zone = options.zone or previous.get("TimeZone") or own_zone
    check = datetime.combine(now.date(), time(Settings().check_hour), ZoneInfo(zone)).astimezone(UTC)
    chosen = {"MailDomain": options.domain, "AlarmEmail": options.alarm_email, "CheckSchedule": options.schedule}
    parameters = {"TimeZone": zone, "CheckTimeUtc": f"{check:%H:%M}"} | {k: v for k, v in chosen.items() if v}
    return parameters | ({"LanguageModel": "" if options.llm == "off" else options.llm} if options.llm else {})


def sam_commands(stack: str, region: str, parameters: dict[str, str]) -> list[list[str]]:
    """Return the commands that build and deploy. A parameter that is left out keeps its value."""
    flags = "--capabilities CAPABILITY_IAM --resolve-s3 --no-confirm-changeset --no-fail-on-empty-changeset".split()
    overrides = [f'{key}="{value}"' for key, value in parameters.items()]
    deploy = ["sam", "deploy", "--stack-name", stack, "--region", region, *flags, "--parameter-overrides", *overrides]
    return [["sam", "build", "--region", region], deploy]


class Deployment:
    def __init__(
        self, operator: Operator, options: DeployOptions, say: Callable[[str], None], ask: Callable[[str], str | None]
    ) -> None:
        """Take `ask`, which is given another active rule set's name and answers like `DeployOptions.rule_set`."""
        self.operator, self.options, self.say, self.ask = operator, options, say, ask

    def run(self, own_zone: str, now: datetime) -> None:
        """Deploy, after checking all that can be checked before anything is changed."""
        operator, folder = self.operator, project_folder()
        if sys.platform == "win32":
            raise Problem("Building the layer needs make, cp and rm. On Windows, deploy from WSL.")
        if missing := [name for tool, name in TOOLS.items() if not shutil.which(tool)]:
            raise Problem(f"Not on the PATH: {'; '.join(missing)}.")
        previous = self._previous_parameters()
        token = self.options.token or operator.secret("bot-token")
        if not token:
            raise Problem("A bot token is needed. Get one from @BotFather, and set TELEGRAM_BOT_TOKEN.")
        telegram = telegram_at(token)
        self.say(f"Deploying @{telegram.username()} as stack “{operator.stack}” in {operator.region}.")
        parameters = stack_parameters(self.options, previous, own_zone, now)
        parameters |= self._mail_parameters(previous)
        if model := parameters.get("LanguageModel"):
            self.say(operator.try_model(model))  # The first call to some models needs the operator's own rights.

        webhook_secret = operator.secret("webhook-secret") or secrets.token_urlsafe(32)
        operator.store_secret("bot-token", token.strip())
        operator.store_secret("webhook-secret", webhook_secret)
        for command in sam_commands(operator.stack, operator.region, parameters):
            if subprocess.run(command, cwd=folder, check=False).returncode:
                raise Problem(f"`{' '.join(command[:2])}` failed; its reason is above. It is safe to deploy again.")

        deployed = operator.working_stack()
        telegram.set_webhook(deployed.webhook_url, webhook_secret)
        for language, commands in menus().items():
            telegram.set_menu(commands, language)
        self._switch_mail_on(deployed)
        self._say_what_is_left(deployed, telegram, now)

    def _previous_parameters(self) -> dict[str, str]:
        deployed = self.operator.deployed()
        if deployed and (cure := self.operator.cure_for(deployed)):
            raise Problem(cure)
        return deployed.parameters if deployed else {}

    def _mail_parameters(self, previous: dict[str, str]) -> dict[str, str]:
        operator, domain = self.operator, self.options.domain or previous.get("MailDomain")
        if not domain:
            return {}
        if operator.region not in MAIL_REGIONS:
            raise Problem(f"SES receives no mail in {operator.region}. Use one of: {', '.join(sorted(MAIL_REGIONS))}.")
        # Only for a new domain: the identity that an earlier deploy made must stay the stack's own.
        new_domain = domain != previous.get("MailDomain")
        identity = {"CreateMailIdentity": "false" if operator.identity(domain) else "true"} if new_domain else {}
        active, _rules = operator.active_rule_set()
        if active in (None, operator.stack, previous.get("ExistingRuleSet")):
            return identity
        choice = self.options.rule_set or self.ask(active)
        if choice is None:
            raise Problem(
                f"The SES rule set “{active}” is active, and only one can be. Pass --rule-set join to add to it, "
                "or --rule-set replace to switch it off. Nothing was changed."
            )
        return identity | {"ExistingRuleSet": active if choice == "join" else ""}

    def _switch_mail_on(self, deployed: Deployed) -> None:
        if not deployed.domain:
            return
        ours = deployed.parameters.get("ExistingRuleSet") or self.operator.stack
        if self.operator.active_rule_set()[0] != ours:
            self.operator.client("ses").set_active_receipt_rule_set(RuleSetName=ours)

    def _say_what_is_left(self, deployed: Deployed, telegram: Telegram, now: datetime) -> None:
        if deployed.domain:
            self.say("\nMail arrives once these DNS records exist. SES may take up to 72 hours to see them:")
            for record in self.operator.dns_records(deployed.domain):
                self.say("  " + "  ".join(record))
        if address := deployed.parameters.get("AlarmEmail"):
            self.say(f"\nAlarms go to {address}, once you confirm the mail from AWS.")
        else:
            self.say("\nNobody will hear of a missed check. Deploy again with --alarm-email.")
        if not deployed.parameters.get("LanguageModel"):
            self.say(
                "\nFor a language model to read unusual mail and pictures, deploy with --llm us.amazon.nova-lite-v1:0."
            )
        users = self.operator.users(deployed)
        owner = users.owner()
        if owner.profile.chat is None:
            self.say("\nOpen this link to become the owner. It works once:")
            self.say(f"  {telegram.start_link(users.invite(now, owner.user))}")
        self.say("\n`subsentry doctor` tests each link of the chain.")
