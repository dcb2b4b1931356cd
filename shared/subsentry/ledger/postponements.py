"""Finds the unsigned mail that would put a renewal off. Anyone may write to a forwarding address, in any name."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from itertools import takewhile

from subsentry.ledger.grouping.cadence import RECENT, slip
from subsentry.ledger.grouping.evidence import Evidence
from subsentry.ledger.grouping.history import History, history_of
from subsentry.ledger.subscription.choices import Choices
from subsentry.ledger.subscription.row import Row
from subsentry.model import Kind, Subscription


def postponements(history: History, confirmed: Collection[str]) -> Iterator[Evidence]:
    """Yield each unsigned mail since the last signed one that moves a date which was still to come when it arrived."""

    def is_unsigned(item: Evidence) -> bool:
        return item.source.vetted and not item.source.authentic and item.source.id not in confirmed

    recent = history.evidence[-2 * RECENT :]
    count = sum(1 for _item in takewhile(is_unsigned, reversed(recent)))
    believed = recent[: len(recent) - count]
    for item in recent[len(recent) - count :]:
        if believed and _puts_off(history.vendor, believed, item):
            yield item
        else:
            believed = [*believed, item]


def _puts_off(vendor: str, believed: Sequence[Evidence], item: Evidence) -> bool:
    finding = item.finding
    if item.kind is Kind.CANCELLATION or not (finding.next_date or finding.period or finding.ends_on):
        return False  # An unsigned cancellation is asked about by its own row.
    before = _row(vendor, believed, item.day)
    due = before.renewal.next
    if due is None or due < item.source.seen_on or (item.kind is Kind.CHARGE and not before.period):
        return False
    if item.kind is Kind.CHARGE and before.period:
        due = max(due, before.period.after(item.day))
    after = _row(vendor, [*believed, item], item.day)
    limit = due + timedelta(days=slip(before.period) if item.kind is Kind.CHARGE else 1)
    return (after.next_charge or date.max) > limit and after.renewal.next != before.renewal.next


def _row(vendor: str, evidence: Sequence[Evidence], day: date) -> Subscription:
    history = history_of(vendor, evidence)
    return Row(history, Choices(history, ()), day).subscription()
