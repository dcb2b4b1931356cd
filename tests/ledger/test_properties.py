from calendar import monthrange
from dataclasses import replace
from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from subsentry.model import MONTH, Kind, Period, State
from tests.evidence import charges, decide, finding, ledger, only_row, source

TODAY = date(2026, 6, 1)
days = st.dates(date(2025, 1, 1), TODAY)


def maybe(*values):
    return st.sampled_from((None, *values))


findings = st.builds(
    finding,
    st.sampled_from([Kind.CHARGE] * 6 + list(Kind)),
    days,
    st.sampled_from(["Acme", "ACME Inc.", "Borealis"]),
    price=maybe("9.99", "10.20", "30.00", "0.00", "9.99 EUR"),
    period=maybe("P1W", "P1M", "P1Y"),
    next_date=st.none() | st.dates(date(2025, 1, 1), date(2028, 1, 1)),
    recurring=maybe(True, True, False),
    plan=maybe("Photos", "Music"),
    account=maybe("A-1", "A-2"),
    via=maybe("Apple", "PayPal"),
    term=maybe("P1Y"),
    notice=maybe("P3M"),
    auto_renews=maybe(True, False),
)
mailboxes = st.lists(findings.map(source), max_size=25)


@given(mailboxes, st.randoms())
def test_the_order_and_repetition_of_mail_never_matter(mail, dice):
    shuffled = mail + dice.sample(mail, len(mail) // 2)
    dice.shuffle(shuffled)
    assert ledger(shuffled, TODAY).rows == ledger(mail, TODAY).rows


@given(mailboxes)
def test_no_row_renews_or_must_be_cancelled_in_the_past(mail):
    for row in ledger(mail, TODAY).rows:
        assert min(row.renewal.next or TODAY, row.renewal.cancel_by or TODAY, *row.upcoming) >= TODAY
        assert row.running or row.renewal.next is None


@given(mailboxes)
def test_every_reference_finds_its_own_row(mail):
    book = ledger(mail, TODAY)
    assert [book.find(row.reference) for row in book.rows] == book.rows


@given(st.integers(1, 31), st.integers(0, 47), st.sampled_from([1, 2, 3, 6]), st.integers(7, 14), st.integers(0, 60))
def test_a_date_never_drifts_from_its_billing_day(billing_day, first_month, months, count, wait):
    period, start = Period(months, "M"), MONTH.after(date(2020, 1, 1), first_month)
    paid = [period.after(start, n, billing_day) for n in range(count)]
    mail = charges(paid)
    paying = decide("paying", only_row(mail, paid[-1]), paid[-1])
    due = only_row(mail, MONTH.after(paid[-1], wait), [paying]).renewal.next
    seen = max(day.day for day in paid)  # A 31st that only ever fell in short months cannot be known.
    assert due.day == min(seen, monthrange(due.year, due.month)[1])


@given(st.integers(0, 9), st.integers(3, 6), st.booleans())
def test_a_reference_survives_backfill_and_later_mail(first, count, larger):
    def plan(billing_day, price):
        return charges([MONTH.after(date(2025, 1, billing_day), n) for n in range(16)], price)

    small, large = plan(3, "12.00"), plan(18, "34.00")
    price = 34 if larger else 12
    early = ledger(small[first : first + count] + large[first : first + count], TODAY)
    (chosen,) = (row for row in early.rows if row.price.amount == price)
    assert ledger(small + large, TODAY).find(chosen.reference).price.amount == price


@given(st.lists(st.integers(0, 11), max_size=8))
def test_forwarding_receipts_again_adds_no_charge(again):
    mail = charges([MONTH.after(date(2025, 6, 9), n) for n in range(12)])
    copies = [source(*mail[n].findings, copy=number + 1, forwarded=True) for number, n in enumerate(again)]
    assert len(only_row(mail + copies, TODAY).charges) == 12


def test_a_decision_on_one_of_two_plans_on_a_receipt_leaves_the_other():
    def receipt(on):
        plans = (("Photos", "2.99"), ("Music", "9.99"))
        return source(*(finding("charge", on, plan=p, price=c, period="P1M", recurring=True) for p, c in plans))

    photos = next(row for row in ledger([receipt("2026-04-20")], "2026-04-21").rows if row.plan == "Photos")
    reread = [replace(mail, findings=mail.findings[::-1]) for mail in map(receipt, ("2026-04-20", "2026-03-20"))]
    rows = ledger(reread, "2026-04-22", [decide("cancelled", photos, "2026-04-21")]).rows
    assert {row.plan: row.state for row in rows} == {"Photos": State.CANCELLED, "Music": State.ACTIVE}


def test_an_ambiguous_reference_silences_nothing():
    gone = only_row(charges("2025-01-01"), "2025-01-02")
    mail = charges("2026-04-03 2026-05-03", "12.00") + charges("2026-04-18 2026-05-18", "34.00")
    rows = ledger(mail, TODAY, [decide("cancelled", gone, TODAY)]).rows
    assert [row.state for row in rows] == [State.ACTIVE] * 2


def test_absurd_values_in_one_mail_leave_the_row_standing():
    absurd = charges("2026-05-09", "1e40", period="P9999Y", next_date=date.max, notice="P9999Y")
    row = only_row(charges("2026-03-09 2026-04-09") + absurd, TODAY)
    assert (row.renewal.next, row.price.amount < 10) == (TODAY + timedelta(8), True)
