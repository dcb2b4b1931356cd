from datetime import UTC, datetime

import pytest

from subsentry.jobs.check import user_lease
from tests.builders import mail
from tests.chat import Chat


@pytest.fixture
def friend(stack, owner):
    chat = Chat(stack, 2)
    chat.say("/start " + owner.say("/invite").rpartition("start=")[2])
    for one in (owner, chat):
        one.say("trial: Netflix, 14 days")
    return chat


@pytest.mark.parametrize(("key", "text"), [("profile", "{"), ("source#new", '{"format": 2}')])
def test_one_users_bad_record_fails_only_their_message(stack, owner, friend, key, text):
    account = owner.on("2026-03-10").account
    account.store.put(account.partition, key, text)
    assert stack.tick() == [account.user]
    assert "EXPIRES IN 5 DAYS" in friend.last.text
    assert account.store.get(account.partition, key) == text


def test_a_damaged_source_sets_off_the_alarm_and_the_other_warnings_go_out(stack, owner, friend, capsys):
    account = owner.on("2026-03-10").account
    account.store.put(account.partition, "source#bad", "{")
    assert stack.tick() == []
    assert "EXPIRES IN 5 DAYS" in owner.last.text and "Damaged records" in owner.last.text
    assert '"Faults":[1.0]' in capsys.readouterr().out


def test_a_busy_lease_is_retried_and_never_counted_as_done(stack, owner, friend):
    account = owner.on("2026-03-10").account
    with user_lease(account, stack.now):
        assert stack.tick() == [account.user] and owner.account.profile.last_check is None
    assert "EXPIRES IN 5 DAYS" in owner.after(lambda: stack.drain("trial_check"))


@pytest.mark.parametrize("stack", [{"CheckSchedule": "hourly"}], indirect=True)
def test_an_hourly_rule_checks_each_user_once_at_their_own_hour(stack, owner, friend):
    friend.say("/timezone Tokyo")
    checks = []
    for hour in (0, 1, 8, 9, 10):
        stack.now = datetime(2026, 3, 10, hour, tzinfo=UTC)
        stack.tick()
        checks += [(chat.number, hour) for chat in (owner, friend) if chat.account.profile.last_check == stack.now]
    assert checks == [(2, 0), (1, 9)]


def test_a_confidential_report_stays_in_the_bucket(stack, owner):
    text = "Thanks for paying for your monthly subscription.\nTotal: $9.99"
    owner.upload("r.eml", mail(text, date="20 Feb 2026 08:00 +0000", sensitivity="Company-Confidential"))
    told = owner.say("/report")
    assert "s3://" in told and "Acme" not in told and stack.server.documents(1) == []
    assert any(path.endswith(".xlsx") for path in stack.files("reports/"))


def test_a_report_that_cannot_be_made_is_apologised_for_and_leaves_the_queue(stack, owner):
    owner.account.store.put(owner.account.partition, "source#new", '{"format": 2}')
    assert "went wrong" in owner.say("/report")


def test_one_users_check_and_one_mail_make_the_same_calls_among_100_users_as_among_1000(stack, owner, address):
    def calls_among(count):
        store = stack.app.users.store
        for number in range(len(stack.app.users.everyone()), count):
            store.put("directory", f"user{number}", "{}")
            store.put(f"user#user{number}", "profile", "{}")
        stack.calls.clear()
        stack.mail(
            mail(
                f"Thanks for paying for your monthly subscription. {count}\nTotal: $9.99",
                date="20 Feb 2026 08:00 +0000",
            ),
            address,
        )
        stack.sqs.send_message(QueueUrl=stack.environment["CHECK_QUEUE_URL"], MessageBody=owner.account.user)
        stack.drain("trial_check")
        return {function: len(calls) for function, calls in stack.calls.items()}

    calls_among(1)  # The first mail also gets an answer.
    few, many = calls_among(100), calls_among(1000)
    assert all(0 < many[function] <= few[function] for function in ("inbound_mail", "trial_check"))
