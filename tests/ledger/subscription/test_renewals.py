from dataclasses import replace

import pytest

from subsentry.model import Envelope
from tests.evidence import charges, day, decide, finding, ledger, notice, only_row, source, typed

QUARTER = "2026-01-09 2026-02-09 2026-03-09"
GYM = {"start": "2025-06-01", "first_term": "P2Y", "term": "P1Y", "notice": "P3M", "auto_renews": True}


def renewal(sources, on, decisions=()):
    row = only_row(sources, on, decisions)
    return str(row.period), str(row.renewal.next), row.renewal.basis


@pytest.mark.parametrize(
    ("days", "period", "due"),
    [
        ("2026-02-23 2026-03-02 2026-03-09", "P1W", "2026-03-16"),
        ("2026-02-09 2026-02-23 2026-03-09", "P2W", "2026-03-23"),
        ("2026-01-12 2026-02-09 2026-03-09", "P4W", "2026-04-06"),
        ("2025-09-09 2025-12-09 2026-03-09", "P3M", "2026-06-09"),
        ("2025-03-09 2025-09-09 2026-03-09", "P6M", "2026-09-09"),
        ("2022-03-09 2024-03-09 2026-03-09", "P2Y", "2028-03-09"),
        ("2025-12-09 2026-02-09 2026-03-09", "P1M", "2026-04-09"),
        ("2025-12-31 2026-01-31 2026-02-28", "P1M", "2026-03-31"),
        ("2025-12-28 2026-01-28 2026-02-28", "P1M", "2026-03-28"),
        ("2026-01-05 2026-02-05 2026-03-08", "P1M", "2026-04-05"),
        ("2025-12-31 2026-01-31 2026-03-02", "P1M", "2026-03-31"),
        ("2025-12-05 2026-01-05 2026-02-08 2026-03-08", "P1M", "2026-04-08"),
        ("2025-10-20 2025-11-20 2025-12-20 2026-02-02 2026-03-02", "P1M", "2026-04-02"),
    ],
)
def test_period_and_billing_day_come_from_the_gaps(days, period, due):
    assert renewal(charges(days), "2026-03-10") == (period, due, "observed")


def test_a_proration_changes_neither_price_nor_date():
    row = only_row(charges(QUARTER) + charges("2026-03-17", "3.20"), "2026-03-20")
    assert (str(row.price), row.renewal.next, row.rise) == ("9.99 USD", day("2026-04-09"), None)


def test_moving_to_a_yearly_plan_is_no_price_rise():
    row = only_row(charges(QUARTER, period="P1M") + charges("2026-04-09", "99", period="P1Y"), "2026-04-10")
    assert (row.renewal.next, row.rise) == (day("2027-04-09"), None)


def test_an_unpaid_invoice_states_the_next_renewal():
    assert renewal(charges("2026-03-09", due="2026-03-23"), "2026-03-10") == ("None", "2026-03-23", "stated")


def test_an_early_charge_meets_the_date_that_was_announced():
    mail = [notice("renewal_notice", "2026-02-10", next_date="2026-03-12", period="P1Y"), *charges("2026-03-09")]
    assert renewal(mail, "2026-03-10") == ("P1Y", "2027-03-09", "likely")


def test_a_stated_date_is_carried_on_from_the_billing_day():
    mail = charges("2026-01-31", period="P1M", next_date="2026-02-28")
    assert renewal(mail, "2026-03-10") == ("P1M", "2026-03-31", "likely")


def test_a_typed_plan_stays_stated_when_its_receipts_come():
    mail = [typed("entry", "2026-01-10", price="9.99", period="P1M", next_date="2026-01-31"), *charges("2026-02-28")]
    assert renewal(mail, "2026-02-28") == ("P1M", "2026-03-31", "stated")
    assert renewal(mail, "2027-02-01") == ("P1M", "2027-02-28", "stated")


def test_an_announced_price_counts_from_the_renewal_that_it_applies_to():
    mail = [*charges(QUARTER), notice("price_change", "2026-03-15", price="12.99", next_date="2026-05-09")]
    before, after = only_row(mail, "2026-03-20"), only_row(mail + charges("2026-04-09"), "2026-04-20")
    assert (str(before.price), before.status, str(after.price)) == ("9.99 USD", "Review", "12.99 USD")


def test_a_missed_notice_moves_the_deadline_to_the_next_term():
    row = only_row([notice("contract", "2025-06-01", **GYM)], "2027-03-01")
    assert (row.renewal.next, row.renewal.cancel_by) == (day("2027-06-01"), day("2028-02-29"))


def test_a_fixed_term_ends():
    mail = [notice("contract", "2025-06-01", start="2025-06-01", first_term="P1Y", auto_renews=False)]
    assert [only_row(mail, on).state for on in ("2026-06-01", "2026-06-02")] == ["active", "ended"]


def test_an_app_store_plan_has_a_days_notice():
    row = only_row(charges("2026-12-01", via="Apple", period="P1Y", next_date="2027-12-01"), "2026-12-02")
    assert row.renewal.cancel_by == day("2027-11-29")


@pytest.mark.parametrize(("price", "state"), [("0.00", "ended"), ("1.00", "ended"), ("15.00", "active")])
def test_only_a_real_charge_converts_a_trial(price, state):
    mail = [notice("trial", "2026-03-01", next_date="2026-03-15"), *charges("2026-03-01", price)]
    assert only_row(mail, "2026-03-16").state == state


def test_a_kept_trial_becomes_an_active_row():
    mail = [typed("trial", "2026-03-01", next_date="2026-03-15", price="15", period="P1M")]
    keep = decide("keep", only_row(mail, "2026-03-02"), "2026-03-02")
    assert renewal(mail, "2026-09-01", [keep]) == ("P1M", "2026-09-15", "stated")


def test_a_row_lapses_after_two_periods_or_thirteen_months():
    assert [only_row(charges(QUARTER), on).state for on in ("2026-05-09", "2026-05-10")] == ["active", "lapsed"]
    assert [only_row(charges("2025-03-09"), on).state for on in ("2026-04-09", "2026-04-10")] == ["active", "lapsed"]


def test_the_lookback_drops_only_what_is_no_longer_paid_up():
    mail = charges("2023-06-01", period="P3Y") + charges("2023-06-01", service="Gone", period="P1M")
    assert [row.service for row in ledger(mail, "2026-03-01").rows] == ["Acme"]


@pytest.mark.parametrize(
    ("later", "state", "flagged"),
    [
        (charges("2026-04-09", final=True), "cancelled", False),
        (charges("2026-04-09", signup=True), "active", False),
        (charges("2026-04-09"), "active", True),
        ([notice("renewal_notice", "2026-04-01", next_date="2026-05-09")], "active", False),
        ([notice("renewal_notice", "2026-04-01", next_date="2026-05-09", auto_renews=False)], "cancelled", False),
        ([notice("trial", "2026-04-01", next_date="2026-05-01")], "trial", False),
    ],
)
def test_what_reopens_a_cancelled_row(later, state, flagged):
    row = only_row([*charges(QUARTER), notice("cancellation", "2026-03-15"), *later], "2026-04-10")
    assert (row.state, row.recharge is not None) == (state, flagged)


def test_bills_until_a_cancelled_contracts_term_ends_are_expected():
    mail = [notice("contract", "2025-06-01", **GYM), *charges("2026-07-01", period="P1M")]
    cancelled = [decide("cancelled", only_row(mail, "2026-07-02"), "2026-07-02")]
    assert only_row(mail + charges("2027-05-01"), "2027-05-02", cancelled).state == "cancelled"
    assert only_row(mail + charges("2027-06-01"), "2027-06-02", cancelled).recharge


@pytest.mark.parametrize(("dkim", "state"), [("PASS", "cancelled"), ("GRAY", "active")])
def test_a_cancellation_through_ses_needs_the_vendors_signature(dkim, state):
    goodbye = source(finding("cancellation", "2026-03-15"), envelope=Envelope("a@b.example", "c@d.example", dkim=dkim))
    assert only_row([*charges(QUARTER), goodbye], "2026-03-20").state == state


def test_a_corrected_price_holds_until_a_newer_mail_reads_differently():
    mail = charges(QUARTER)
    fix = [decide("fix", only_row(mail, "2026-03-20"), "2026-03-20", "price", "11.00 EUR")]
    same = mail + charges("2026-04-09") + charges("2025-12-09", "5.00")
    assert str(only_row(same, "2026-04-10", fix).price) == "11.00 EUR"
    assert str(only_row(same + charges("2026-05-09", "14.00"), "2026-05-10", fix).price) == "14.00 USD"


def test_a_corrected_date_rolls_on_as_stated():
    mail = charges(QUARTER)
    fix = [decide("fix", only_row(mail, "2026-03-20"), "2026-03-20", "next", "2026-04-20")]
    assert renewal(mail, "2026-08-01", fix) == ("P1M", "2026-08-20", "stated")


def test_payment_terms_are_no_renewal():
    invoice = charges("2026-01-01", due="2026-01-31", period="P3M", next_date="2026-04-01")
    assert renewal(invoice, "2026-01-11") == ("P3M", "2026-04-01", "stated")


def test_an_invoice_sent_ahead_of_its_period_renews_when_due():
    invoice = charges("2026-03-01", due="2026-03-15", period="P1Y", next_date="2027-03-15")
    assert renewal(invoice, "2026-03-10") == ("P1Y", "2026-03-15", "stated")


def test_a_renewal_notice_can_tell_of_a_term():
    mail = [
        *charges("2026-01-10 2026-02-10", period="P1M"),
        notice("renewal_notice", "2026-02-20", next_date="2026-04-10", term="P1Y"),
    ]
    row = only_row(mail, "2026-03-01")
    assert (str(row.renewal.next), row.is_long, str(row.upcoming[0])) == ("2026-04-10", True, "2026-03-10")


def test_a_contract_alone_gives_its_payments():
    contract = notice("contract", "2025-06-09", price="40", period="P3M", next_date="2026-12-09", term="P1Y")
    assert list(map(str, only_row([contract], "2026-03-01").upcoming)) == [
        "2026-03-09",
        "2026-06-09",
        "2026-09-09",
        "2026-12-09",
    ]


@pytest.mark.parametrize(("on", "price"), [("2026-03-01", "9.99 USD"), ("2026-09-01", "8.00 USD")])
def test_a_list_gives_the_price_only_where_no_receipts_come(on, price):
    mail = [*charges("2025-12-09 2026-01-09 2026-02-09"), notice("entry", on, price="8", period="P1M")]
    assert str(only_row(mail, on).price) == price


@pytest.mark.parametrize(("final", "asks"), [(True, "2026-02-11"), (False, "None")])
def test_a_refund_that_tells_of_a_cancellation_needs_confirming(final, asks):
    mail = [*charges("2026-02-09", period="P1Y"), notice("refund", "2026-02-11", price="9.99", final=final)]
    row = only_row(mail, "2026-03-01")
    assert (row.state, str(row.cancellation_to_confirm)) == ("active", asks)


def test_bills_outrank_the_price_in_an_undated_contract():
    scanned = notice("contract", "2026-03-01", price="8", period="P1M", start="2025-06-09", first_term="P2Y")
    undated = replace(scanned, date=None, findings=(replace(scanned.findings[0], date=None),))
    assert str(only_row([undated, *charges("2026-02-09")], "2026-03-01").price) == "9.99 USD"


@pytest.mark.parametrize("says", [{"next_date": "2027-02-04"}, {}])
def test_seats_added_up_to_the_same_renewal_are_not_its_price(says):
    year = charges("2026-02-05", "1700", period="P1Y", next_date="2027-02-05")
    row = only_row([*year, *charges("2026-08-17", "135", **says)], "2026-09-01")
    assert (str(row.price), str(row.renewal.next), len(row.charges)) == ("1700.00 USD", "2027-02-05", 2)
