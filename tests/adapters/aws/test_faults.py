"""The sweep of tests/jobs/test_faults.py, through the real handlers and boto3.

It takes minutes here, so by default a mail and the daily check each meet one fault for each kind of call.
`EVERY_CALL=1 pytest tests/adapters/aws/test_faults.py` strikes every call of every job.
"""

import os

import boto3
import pytest
from botocore.exceptions import EndpointConnectionError, ReadTimeoutError

from subsentry.adapters.aws.telemetry import Failed
from subsentry.model import TryAgain
from tests.adapters.aws.policies import denied
from tests.adapters.aws.stack import Stack, sample_event
from tests.chat import Chat
from tests.jobs import faults
from tests.jobs.faults import ANSWER_LOST, FAILS, SENT_TWICE, Fault, Sweep

EVERY_CALL = bool(os.environ.get("EVERY_CALL"))


class FaultyStack(Stack):
    def __init__(self, telegram):
        super().__init__(telegram, OwnerTelegramId="1")
        self.fault, self._striking = Fault(), None
        events = boto3.DEFAULT_SESSION.events
        events.register("before-call", self._before)
        events.register("needs-retry", self._resend)
        events.register("after-call", self._after)

    def _before(self, model, **_):
        self._striking = self.running and self.fault.at(f"{self.running} {model.name}")
        if self._striking == FAILS:
            raise EndpointConnectionError(endpoint_url="moto")

    def _resend(self, attempts, **_):
        """A number is the pause before boto3's next attempt."""
        return 0 if self._striking == SENT_TWICE and attempts == 1 else None

    def _after(self, **_):
        if self._striking == ANSWER_LOST:
            raise ReadTimeoutError(endpoint_url="moto")

    def updating(self, update):
        return lambda: _again_if(self.post(update) != 200)

    def mailing(self, raw, address):
        return self._invoking("inbound_mail", self.mail_event(raw, address))

    def ticking(self):
        return self._invoking("trial_check", sample_event("daily-rule"))

    def _invoking(self, function, event):
        def invoke():
            try:
                self.invoke(function, event)
            except Failed:
                raise TryAgain from None

        return invoke

    def work(self):
        _again_if(self.drain("report") + self.drain("trial_check"))

    def snapshot(self):
        records = {(item["pk"]["S"], item["sk"]["S"]): item["record"]["S"] for item in self.items()}
        files = self.app.users.files
        return records, {path: files.get(path) for path in files.list("")}

    def go_back_to(self, snapshot):
        (records, paths), (records_now, paths_now), users = snapshot, self.snapshot(), self.app.users
        for place in records_now.keys() - records.keys():
            users.store.delete(*place)
        for place, text in records.items() - records_now.items():
            users.store.put(*place, text)
        for path in paths_now.keys() - paths.keys():
            users.files.delete(path)
        for path, data in paths.items() - paths_now.items():
            users.files.put(path, data)


def _again_if(failed):
    if failed:
        raise TryAgain


@pytest.fixture
def stack(aws, telegram):
    stack = FaultyStack(telegram)
    Chat(stack, 1).say("/start")
    Chat(stack, 1).say("UTC")
    yield stack
    assert not denied(stack)


@pytest.mark.parametrize("job", faults.JOBS if EVERY_CALL else [faults.mail_of_a_new_subscription, faults.daily_check])
def test_a_job_comes_out_the_same_whichever_aws_call_fails(stack, job):
    sweep = Sweep(stack, job)
    if EVERY_CALL:
        assert not sweep.harm_from([FAILS, ANSWER_LOST, SENT_TWICE])
    else:
        assert not sweep.harm_from([ANSWER_LOST], {name: number for number, name in enumerate(sweep.calls)}.values())


def test_a_write_that_boto3_sends_twice_does_not_burn_an_invitation(stack):
    sweep = Sweep(stack, faults.invitation)
    assert not sweep.harm_from([SENT_TWICE], [sweep.calls.index("telegram_webhook PutItem")])
