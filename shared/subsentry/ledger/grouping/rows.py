"""Divides a vendor's evidence into rows."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from subsentry.ledger.grouping.cadence import RECENT, cadence_of, slip, step
from subsentry.ledger.grouping.evidence import Evidence
from subsentry.ledger.grouping.history import History
from subsentry.ledger.grouping.payments import Payment, payments_in
from subsentry.ledger.grouping.series import (
    MAX_SERIES_COMPARED,
    forced_series,
    other_product,
    regular_series,
    split_into_series,
)
from subsentry.model import Finding, Kind
from subsentry.text.names import vendor_key


def rows_of(vendor: str, evidence: Sequence[Evidence]) -> list[History]:
    payments = payments_in([item for item in evidence if item.kind is Kind.CHARGE])
    notices = [item for item in evidence if _is_a_notice(item)]
    candidates = [payment for payment in payments if payment.finding.recurring is not False]
    if not any(map(_shows_a_subscription, _findings(notices, candidates))):
        candidates = _regular_silent(candidates, len(payments))
        if not candidates:
            return []
    return _with_notices(vendor, split_into_series(candidates), notices)


def split(history: History) -> list[History]:
    return list(history.parts) or _with_notices(history.vendor, forced_series(history.payments), history.notices)


def _is_a_notice(item: Evidence) -> bool:
    """Whether it tells of the plan without paying for it. A lifetime purchase does: it ends the plan."""
    if item.finding.recurring is False:
        return item.finding.ends_on is not None
    return item.kind is not Kind.CHARGE


def _shows_a_subscription(finding: Finding) -> bool:
    if finding.kind is Kind.CHARGE:
        # A library renews loans by itself too, but for no sum and no period.
        return finding.recurring is True and any((finding.price, finding.period, finding.next_date, finding.invoice))
    if finding.kind is Kind.TRIAL:
        return finding.next_date is not None
    return finding.kind is not Kind.REFUND


def _regular_silent(silent: Sequence[Payment], all_payments: int) -> list[Payment]:
    """Return the charges that do not say they recur but are regular, if they are most of what the vendor charged."""
    silent = [payment for payment in silent if (payment.price.amount > 0 if payment.price else _is_a_bill(payment))]
    counted = {id(payment) for series in regular_series(silent) for payment in series}
    return [payment for payment in silent if id(payment) in counted] if 2 * len(counted) > all_payments else []


def _is_a_bill(payment: Payment) -> bool:
    """Whether a mail with no sum is for something. A bank's "your statement is ready" comes every month too."""
    finding = payment.finding
    return bool(finding.catalogue_id or finding.invoice or finding.due or finding.category not in (None, "finance"))


def _with_notices(vendor: str, all_series: Sequence[list[Payment]], notices: Sequence[Evidence]) -> list[History]:
    rows = [History(vendor, series) for series in all_series if series]
    by_account = {_account(row): row for row in rows}
    for notice in notices:
        named = by_account.get(vendor_key(notice.finding.account)) if notice.finding.account else None
        compared = rows[-MAX_SERIES_COMPARED:]
        nearby = compared if named is None or named in compared else [named]
        scored = [(_fit(row, notice), row) for row in nearby if not _is_another_row(row, notice)]
        if not scored:
            rows.append(row := History(vendor, [], [notice]))
            by_account[_account(row)] = row
            continue
        best, row = max(scored, key=lambda pair: pair[0])
        if notice.kind is Kind.CANCELLATION:
            tied = sum(score == best for score, _row in scored) > 1
            notice = replace(notice, doubtful=tied or other_product(_latest(row, "plan"), notice.finding.plan))
        row.notices.append(notice)
    return [row for row in rows if row.payments or any(_shows_a_subscription(n.finding) for n in row.notices)]


def _findings(notices: Sequence[Evidence], payments: Sequence[Payment]) -> list[Finding]:
    return [notice.finding for notice in notices] + [payment.finding for payment in payments]


def _recent(row: History) -> list[Finding]:
    return _findings(row.notices[-3:], row.payments[-3:])


def _latest(row: History, name: str) -> str | None:
    return next((value for finding in reversed(_recent(row)) if (value := getattr(finding, name))), None)


def _account(row: History) -> str | None:
    account = _latest(row, "account")
    return vendor_key(account) if account else None


def _is_another_row(row: History, notice: Evidence) -> bool:
    if any(other.source.id == notice.source.id and other.kind is notice.kind for other in row.notices[-RECENT:]):
        return True
    if notice.kind is Kind.TRIAL:
        return _was_running(row, notice)
    if _runs_beside(row, notice):
        return True
    # A contract quotes its own number, where its invoices quote the customer's.
    if notice.kind in (Kind.CONTRACT, Kind.REFUND) or not notice.finding.account:
        return False
    has_contract = any(other.kind is Kind.CONTRACT for other in row.notices[-RECENT:])
    return _account(row) not in (None, vendor_key(notice.finding.account)) and not has_contract


def _runs_beside(row: History, notice: Evidence) -> bool:
    """Whether it announces another renewal, at another price, while the row's own is still to come."""
    last, ours = row.notices[-1] if row.notices and not row.payments else None, notice.finding
    if last is None or last.kind is not notice.kind or notice.kind not in (Kind.RENEWAL_NOTICE, Kind.ENTRY):
        return False
    theirs = last.finding
    if not (ours.price and theirs.price and ours.next_date and theirs.next_date) or ours.price.same_price(theirs.price):
        return False
    apart = theirs.next_date >= notice.day and abs((ours.next_date - theirs.next_date).days) > slip(None)
    # Typed again at the same period, it is a correction. A monthly plan's notices follow one another closely.
    return apart and (ours.period != theirs.period if notice.typed else not theirs.period or theirs.period.is_long)


def _was_running(row: History, trial: Evidence) -> bool:
    """Whether the row was being paid for when the trial began."""
    # Such a trial is of something else, and this plan's next charge must not end it.
    start = min(trial.day, (trial.finding.next_date or trial.day) - timedelta(days=slip(None)))
    end = bisect_right(row.payments, start - timedelta(days=1), key=lambda payment: payment.taken)
    before = row.payments[max(0, end - RECENT) : end]
    cadence = cadence_of(before) if before else None
    if not cadence or cadence.period.after(before[-1].taken) < start:
        return False
    return not any(n.kind is Kind.CANCELLATION and n.day >= before[-1].day for n in row.notices[-RECENT:])


def _fit(row: History, notice: Evidence) -> tuple[bool, ...]:
    """Score how well a notice matches a row, strongest sign first."""
    ours, theirs = _recent(row), notice.finding
    prices = [price for price in (theirs.old_price, theirs.price) if price]
    return (
        theirs.account is not None and _account(row) == vendor_key(theirs.account),
        theirs.plan is not None and any(f.plan and vendor_key(f.plan) == vendor_key(theirs.plan) for f in ours),
        any(f.price and f.price.same_price(price) for f in ours for price in prices),
        _falls_due(row, theirs),
        any(f.via == theirs.via for f in ours),
        theirs.kind is Kind.TRIAL and not (row.payments and row.payments[0].day < notice.day),
    )


def _falls_due(row: History, finding: Finding) -> bool:
    if not finding.next_date:
        return False
    if any(other.next_date == finding.next_date for other in _recent(row)):
        return True
    cadence = cadence_of(row.payments[-3:]) if row.payments else None
    return bool(cadence and step(row.payments[-1].taken, finding.next_date, cadence.period))
