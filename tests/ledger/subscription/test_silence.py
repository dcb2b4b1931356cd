"""Plans that send no receipts, and the upgrade that makes them warn again."""

from dataclasses import replace

import pytest

from subsentry.model import Mark, State, Status, Topic
from tests.evidence import charges, day, ledger, notice, only_row

WELCOME = {"price": "9.99", "period": "P1M", "recurring": True, "signup": True}


@pytest.mark.parametrize(
    "first",
    [
        notice("charge", "2025-06-09", **WELCOME),
        notice("trial", "2025-05-09", price="9.99", period="P1M", next_date="2025-06-09"),
    ],
    ids=["welcome", "trial"],
)
def test_a_quiet_plan_goes_on_warning_and_looks_lapsed(first):
    row = only_row([first], "2026-03-01")
    assert (row.state, row.status, row.renewal.basis) == (State.ACTIVE, Status.LAPSED, "likely")
    assert row.renewal.next == day("2026-03-09")


def test_a_trial_that_does_not_renew_ends():
    trial = notice("trial", "2025-05-09", price="9.99", period="P1M", next_date="2025-06-09", auto_renews=False)
    assert only_row([trial], "2025-07-01").state is State.ENDED


def test_a_store_that_mails_every_charge_is_believed_when_silent():
    mail = [
        notice("charge", "2025-06-09", via="Apple", **WELCOME),
        *charges("2026-02-01", service="Other", via="Apple"),
    ]
    assert [row.state for row in ledger(mail, "2026-03-01").rows if row.service == "Acme"] == [State.LAPSED]


def test_reminders_alone_give_a_period():
    mail = [notice("renewal_notice", f"2026-0{month}-04", next_date=f"2026-0{month}-09") for month in (1, 2)]
    assert only_row(mail, "2026-03-01").renewal.next == day("2026-03-09")


def test_an_upgrade_tells_of_the_quiet_plans_once_and_announces_nothing_past(chat):
    chat.on("2025-06-20").has(
        [notice("charge", f"2025-06-{on}", name, **WELCOME) for name, on in [("Alder", 15), ("Birch", 18)]]
    )
    chat.account.add_marks(Mark(Topic.LAPSED, row.last_evidence, row.reference) for row in chat.rows())
    told = chat.on("2026-03-01").check()
    assert "Still paying?" in told and told.count("I keep warning") == 2 and "PASSED" not in told
    assert [on for on in range(2, 20) if chat.on(f"2026-03-{on:02}").check()] == [10]


def test_yes_settles_a_quiet_plan_without_silencing_it(chat):
    chat.has([replace(notice("charge", "2025-06-09", **WELCOME), vetted=True)]).say("keep Acme")
    assert chat.rows()[0].status is Status.KEEP and "Acme" in chat.on("2026-03-04").check()


def test_a_direct_debit_warns_on_the_day_that_its_only_mail_names():
    terms = {"price": "25.00", "period": "P1M", "start": "2025-06-01", "first_term": "P1Y", "billing_day": 5}
    row = only_row([notice("contract", "2025-05-24", **terms)], "2026-03-01")
    assert (row.next_charge, row.renewal.next) == (day("2026-03-05"), day("2026-06-01"))


def test_a_rise_with_no_date_outlasts_one_more_payment_at_the_old_price():
    told = notice("price_change", "2026-02-08", price="12.99", old_price="9.99")
    assert str(only_row([*charges("2025-12-15 2026-01-15 2026-02-15"), told], "2026-03-01").price) == "12.99 USD"


@pytest.mark.parametrize(("category", "rows"), [(None, 0), ("utilities", 1)])
def test_monthly_mail_with_no_sum_is_a_row_only_if_it_is_for_something(category, rows):
    notices = charges("2025-12-15 2026-01-15 2026-02-15", None, recurring=None, category=category)
    assert len(ledger(notices, "2026-03-01").rows) == rows
