"""What the rules have read from a page so far: a finding's values, each with the words behind it."""

import datetime
from dataclasses import dataclass, replace
from typing import Any

from subsentry.extraction.rules.page.passage import Quoted
from subsentry.model import Kind, Money, Period


@dataclass(frozen=True)
class Facts:
    """The values read from one page. The fields mean what they do in `Finding`."""

    kind: Quoted[Kind]
    service: Quoted[str] | None = None
    plan: Quoted[str] | None = None
    account: Quoted[str] | None = None
    invoice: Quoted[str] | None = None
    cancel_url: Quoted[str] | None = None
    contact: Quoted[str] | None = None
    date: Quoted[datetime.date] | None = None
    next_date: Quoted[datetime.date] | None = None
    due: Quoted[datetime.date] | None = None
    start: Quoted[datetime.date] | None = None
    term_end: Quoted[datetime.date] | None = None
    ends_on: Quoted[datetime.date] | None = None
    next_price_from: Quoted[datetime.date] | None = None
    category: Quoted[str] | None = None
    price: Quoted[Money] | None = None
    old_price: Quoted[Money] | None = None
    next_price: Quoted[Money] | None = None
    period: Quoted[Period] | None = None
    first_term: Quoted[Period] | None = None
    term: Quoted[Period] | None = None
    notice: Quoted[Period] | None = None
    recurring: Quoted[bool] | None = None
    auto_renews: Quoted[bool] | None = None
    signup: Quoted[bool] | None = None
    final: Quoted[bool] | None = None
    billing_day: Quoted[int] | None = None
    seats: Quoted[int] | None = None
    unused_seats: Quoted[int] | None = None

    @property
    def known(self) -> dict[str, Any]:
        return {name: quoted for name, quoted in vars(self).items() if quoted}

    def completed_by(self, other: "Facts") -> "Facts":
        """Fill the gaps from another page, if it tells of the same kind of event."""
        return replace(other, **self.known) if other.kind.value is self.kind.value else self
