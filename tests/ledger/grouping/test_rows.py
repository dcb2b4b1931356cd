import pytest

from subsentry.model import Channel, Finding, Kind, Source
from tests.evidence import charges, day, decide, finding, ledger, money, noon, notice, only_row, source, typed, undo

QUARTER = "2026-01-09 2026-02-09 2026-03-09"


def prices(sources, on="2026-03-20", decisions=()):
    return sorted(str(row.price.amount) for row in ledger(sources, on, decisions).rows)


def test_invoice_receipt_and_go_betweens_notice_are_one_charge():
    invoice = charges("2026-03-01", invoice="INV-7", due="2026-03-09")
    receipt = charges("2026-03-09", invoice="INV-7")
    paypal = charges("2026-03-10", invoice="9XK", via="PayPal", recurring=None)
    assert len(only_row(invoice + receipt + paypal, "2026-03-20").charges) == 1


def test_different_numbers_are_different_charges():
    mail = charges("2026-03-09", invoice="1") + charges("2026-03-10", invoice="2")
    assert sum(len(row.charges) for row in ledger(mail, "2026-03-20").rows) == 2


def test_a_number_on_every_receipt_is_not_an_invoice_number():
    assert len(only_row(charges(QUARTER, invoice="C-1"), "2026-03-20").charges) == 3


@pytest.mark.parametrize(
    ("mail", "rows"),
    [
        (charges("2026-02-09 2026-03-09", recurring=None), 1),
        (charges("2026-03-02 2026-03-09", recurring=None), 0),
        (charges("2026-02-09", "5", recurring=None) + charges("2026-03-09", "50", recurring=None), 0),
        (charges(QUARTER, recurring=False), 0),
        (charges(QUARTER, recurring=None) + charges("2026-01-20 2026-02-02 2026-02-25", "7", recurring=False), 0),
        ([notice("refund", "2026-03-01", price="5")], 0),
        ([notice("trial", "2026-03-01")], 0),
    ],
)
def test_what_counts_as_a_subscription(mail, rows):
    assert len(ledger(mail, "2026-03-20").rows) == rows


def test_a_members_other_purchases_are_not_its_charges():
    row = only_row(charges(QUARTER) + charges("2026-03-15", "54.10", recurring=None), "2026-03-20")
    assert (len(row.charges), str(row.price)) == (3, "9.99 USD")


def test_an_upgrade_stays_in_its_row():
    mail = charges("2026-01-09 2026-02-09", plan="Basic", period="P1M")
    assert prices(mail + charges("2026-02-20", "20.00", plan="Pro", period="P1M"), "2026-03-01") == ["20.00"]


def test_two_yearly_products_are_two_rows_from_their_first_charges():
    domain = charges("2026-01-09", "12.00", plan="Domain", period="P1Y")
    assert prices(domain + charges("2026-03-02", "90.00", plan="Hosting", period="P1Y")) == ["12.00", "90.00"]


def test_a_yearly_add_on_among_monthly_bills_has_its_own_row():
    assert prices(charges(QUARTER, period="P1M") + charges("2026-02-01", "99.00", period="P1Y")) == ["9.99", "99.00"]


def test_two_accounts_billed_on_one_day_are_told_apart():
    rows = ledger(charges(QUARTER, account="A-1") + charges(QUARTER, account="B-2"), "2026-03-20").rows
    assert [(row.name, len(row.charges)) for row in rows] == [("Acme (A-1)", 3), ("Acme (B-2)", 3)]


def test_two_plans_at_one_price_are_not_one_fortnightly_plan():
    rows = ledger(charges("2026-01-03 2026-02-03 2026-03-03 2026-01-18 2026-02-18 2026-03-18"), "2026-03-20").rows
    assert [row.renewal.next for row in rows] == [day("2026-04-03"), day("2026-04-18")]


def test_a_rise_in_one_of_two_plans_stays_with_that_plan():
    small = charges("2026-01-03 2026-02-03", "12.00") + charges("2026-03-03", "30.00")
    assert prices(small + charges("2026-01-18 2026-02-18 2026-03-18", "34.00")) == ["30.00", "34.00"]


def test_a_bill_that_swings_between_two_amounts_is_one_row():
    mail = charges("2025-10-09 2025-12-09 2026-02-09", "10") + charges("2025-11-09 2026-01-09 2026-03-09", "20")
    row = only_row(mail, "2026-03-20")
    assert (row.usage, row.rise) == (True, None)


def test_one_senders_longer_name_is_the_same_vendor():
    mail = [
        source(finding("charge", on, name, price="9.99", recurring=True), sender="billing@acme.example")
        for on, name in zip(QUARTER.split(), ("Acme", "Acme Cloud", "ACME, Inc."), strict=True)
    ]
    assert len(only_row(mail, "2026-03-20").charges) == 3


def test_a_running_plans_charge_does_not_end_a_trial_of_something_else():
    rows = ledger([*charges(QUARTER), typed("trial", "2026-03-01", next_date="2026-03-31")], "2026-03-20").rows
    assert [row.state for row in rows] == ["trial", "active"]


def test_a_cancellation_that_fits_two_plans_stops_neither():
    mail = charges("2026-02-03 2026-03-03", "12.00") + charges("2026-02-18 2026-03-18", "34.00")
    rows = ledger([*mail, notice("cancellation", "2026-03-19")], "2026-03-20").rows
    assert [row.state for row in rows] == ["active", "active"]
    assert any(row.cancellation_to_confirm for row in rows)


def test_merge_holds_for_later_mail_until_it_is_split_or_undone():
    old, new = charges("2026-01-09 2026-02-09", service="Twitter"), charges("2026-03-09", service="X Corp")
    first, second = sorted(ledger(old + new, "2026-03-20").rows, key=lambda row: row.service, reverse=True)
    merge = decide("merge", first, "2026-03-20", other=second)
    mail = old + new + charges("2026-04-09", service="X Corp")
    row = only_row(mail, "2026-04-10", [merge])
    assert (row.service, len(row.charges), row.renewal.basis) == ("X Corp", 4, "observed")
    assert len(ledger(mail, "2026-04-10", [merge, decide("split", row, "2026-04-10")]).rows) == 2
    assert len(ledger(mail, "2026-04-10", [merge, undo(merge, "2026-04-10")]).rows) == 2


def test_split_divides_by_price():
    mail = charges("2026-02-09", "5.00") + charges("2026-03-09", "50.00")
    assert prices(mail, decisions=[decide("split", only_row(mail, "2026-03-20"), "2026-03-20")]) == ["5.00", "50.00"]


def test_a_contract_joins_the_bills_of_its_shorter_name():
    contract = notice("contract", "2025-06-09", "Acme Software", next_date="2026-06-09")
    assert only_row([contract, *charges("2026-03-09")], "2026-03-10").in_term


def test_two_names_that_both_send_bills_stay_two():
    assert len(ledger([*charges("2026-03-09"), *charges("2026-03-01", "500", "Acme Software")], "2026-03-10").rows) == 2


def test_an_undated_outlook_file_that_comes_back_under_another_id_is_one_charge():
    finding = Finding(Kind.CHARGE, "Acme", price=money("9.99 USD"), recurring=True)
    copies = [
        Source(digest * 64, ".eml", Channel.SCAN, noon(on), day(on), (finding,), name="Bill.msg", subject="Receipt")
        for digest, on in (("a", "2026-01-10"), ("b", "2026-03-01"))
    ]
    assert len(only_row(copies, "2026-03-02").charges) == 1
