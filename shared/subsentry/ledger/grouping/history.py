"""The evidence that belongs to one row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from subsentry.ledger.grouping.evidence import Evidence, in_order
from subsentry.ledger.grouping.payments import Payment, payments_in
from subsentry.model import Finding, Kind

T = TypeVar("T")


@dataclass(eq=False)
class History:
    vendor: str
    payments: list[Payment]
    notices: list[Evidence] = field(default_factory=list)
    """Everything that is not a charge, in order."""
    parts: tuple["History", ...] = ()
    """The rows that the user merged into this one."""

    @cached_property
    def evidence(self) -> list[Evidence]:
        return in_order([*(copy for payment in self.payments for copy in payment.copies), *self.notices])

    def of_kind(self, *kinds: Kind) -> list[Evidence]:
        return [notice for notice in self.notices if notice.kind in kinds]

    def newest(self, read: Callable[[Finding], T | None]) -> T | None:
        return next((value for item in reversed(self.evidence) if (value := read(item.finding)) is not None), None)


def history_of(vendor: str, evidence: Sequence[Evidence], parts: Sequence[History] = ()) -> History:
    charges = [item for item in evidence if item.kind is Kind.CHARGE]
    notices = [item for item in evidence if item.kind is not Kind.CHARGE]
    return History(vendor, payments_in(charges), notices, tuple(parts))


def merged(histories: Sequence[History]) -> History:
    """Combine histories and regroup their charges: under two names, one payment may have been counted twice."""
    evidence = in_order(item for history in histories for item in history.evidence)
    return history_of(histories[0].vendor, evidence, histories)
