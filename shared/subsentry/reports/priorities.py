"""Orders rows by what they cost, and by how much they need the user."""

from collections.abc import Iterable
from decimal import Decimal

from subsentry.catalogue.rates import convert
from subsentry.model import State, Status, Subscription


def paid_plans(rows: Iterable[Subscription]) -> list[Subscription]:
    """Return the active rows, the dearest first, less rent and other bills, which would drown the totals."""
    return sorted((row for row in rows if row.state is State.ACTIVE and not row.is_bill), key=_cost, reverse=True)


def by_priority(rows: Iterable[Subscription]) -> list[Subscription]:
    order = (Status.WASTE, Status.REVIEW, Status.LAPSED, Status.KEEP)
    return sorted(rows, key=lambda row: (order.index(row.status), -_cost(row)))


def _cost(row: Subscription) -> Decimal:
    return (convert(row.yearly_cost, "EUR") or row.yearly_cost).amount if row.yearly_cost else Decimal(0)
