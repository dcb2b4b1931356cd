"""What the stack keeps after `/delete`, and what it logs."""

import logging
import re
from datetime import timedelta

from subsentry.adapters.aws.telemetry import Failed
from subsentry.jobs.erase import SECONDS_TO_THE_SECOND_PASS
from tests.adapters.aws.stack import template
from tests.jobs.faults import receipt


def test_only_expiring_claims_outlast_an_erasure(stack, owner, address):
    user = owner.account.user
    stack.mail(receipt("14 Feb 2026"), address)
    for text in ("trial: Netflix, 14 days", "/calendar", "/report", "/export"):
        owner.say(text)
    assert "Netflix" in owner.on("2026-03-10").after(stack.tick)
    owner.say("/delete")
    assert owner.say("yes") == "Everything is erased."

    assert stack.files("") == []
    for item in stack.items():
        assert re.fullmatch(
            rf"lease#{user}|once#(update|task)#{user}#\d+(\.again)?|once#mail#mail1#{user}", item["pk"]["S"]
        )
        assert item["record"]["S"] in ('{"format":1}', '{"done":true,"format":1}')
        assert int(item["expires"]["N"]) <= (stack.now + timedelta(days=4)).timestamp()
    queued = [params["Entries"] for _service, call, params in stack.calls["report"] if call == "SendMessageBatch"]
    assert [entry["DelaySeconds"] for (entry,) in queued] == [SECONDS_TO_THE_SECOND_PASS]


def test_the_second_pass_of_an_erasure_outwaits_every_function():
    functions = [one for one in template()["Resources"].values() if one["Type"] == "AWS::Serverless::Function"]
    assert max(one["Properties"]["Timeout"] for one in functions) < SECONDS_TO_THE_SECOND_PASS <= 900


def test_the_logs_hold_no_secret_and_no_mail_even_when_errors_quote_them(stack, owner, address, caplog, capsys):
    caplog.set_level(logging.INFO)
    token, invitation = owner.say("/calendar").rpartition("/")[2], owner.say("/invite").rpartition("=")[2]
    secrets = ["Hushly", "73.21", address.partition("@")[0], token, invitation, stack.secret, stack.server.token]
    raw, raised = receipt("14 Feb 2026", "$73.21", "Hushly"), []

    def use_everything():
        try:
            stack.mail(raw, address)
        except Failed as error:
            raised.append(str(error))  # Lambda logs it.
        stack.post(stack.server.upload(1, "Hushly.eml", raw))
        stack.post(stack.server.say(1, "trial: Hushly, 14 days"))
        stack.post(stack.server.say(2, f"/start {invitation}"))
        stack.request("GET", f"/calendar/{token}")
        stack.drain("report")
        stack.tick()

    def choke(operation):
        if operation == "Query" and stack.calls[stack.running][-1][2]["ExpressionAttributeValues"].get(":prefix"):
            raise ValueError(" ".join(secrets))

    stack.before_call = choke
    use_everything()
    stack.before_call, stack.server.fault_for = None, lambda method: "drop"
    use_everything()
    stack.server.fault_for = lambda method: None
    use_everything()

    printed = capsys.readouterr()
    logs = " ".join([printed.out, printed.err, caplog.text, *raised])
    assert all(words in logs for words in ("Fault: ValueError", "To be retried: Unreachable", "Mail handled"))
    assert not [secret for secret in secrets if secret in logs]
