from datetime import timedelta

import pytest

from subsentry.jobs.check import user_lease
from subsentry.jobs.mail import ses
from subsentry.model import TryAgain
from tests.chat import Chat
from tests.jobs import faults
from tests.jobs.faults import ANSWER_LOST, FAILS, OUTAGE, Fault, Sweep


@pytest.mark.parametrize("job", faults.JOBS)
def test_a_job_comes_out_the_same_whichever_call_fails(cloud, job):
    assert not Sweep(cloud, job).harm_from([FAILS, ANSWER_LOST, OUTAGE])


def test_serve_finishes_an_erasure_whichever_call_fails(laptop):
    assert not Sweep(laptop, faults.delete).harm_from([FAILS, ANSWER_LOST, OUTAGE])


def test_the_daily_limit_is_named_whichever_call_fails(cloud, monkeypatch):
    monkeypatch.setattr(ses, "MAX_MAILS_A_DAY", 0)
    assert not Sweep(cloud, faults.mail_by_hand).harm_from([FAILS, ANSWER_LOST])


def test_a_trial_that_is_retried_after_midnight_keeps_its_day(cloud):
    owner, attempt = Chat(cloud, 1), faults.typed_trial(cloud)
    cloud.server.fail_next("sendMessage", "500")
    with pytest.raises(TryAgain):
        attempt()
    cloud.now += timedelta(days=1)
    assert "ends on Sun 15 Mar" in owner.after(attempt)
    assert len(owner.account.sources()) == 1


def test_a_lease_whose_answer_is_lost_does_not_hold_up_the_retry(cloud):
    account = Chat(cloud, 1).account
    cloud.fault = Fault(1, ANSWER_LOST)
    with pytest.raises(TryAgain, match="swap"), user_lease(account, cloud.now):
        pass
    with user_lease(account, cloud.now) as before:
        assert before.until is None


def test_a_member_who_opens_an_invitation_does_not_use_it_up(cloud):
    secret = cloud.app.users.invite(cloud.now)
    Chat(cloud, 1).say(f"/start {secret}")
    assert "time zone" in Chat(cloud, 2).say(f"/start {secret}")
