"""What every reader of statements returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from subsentry.model import Phrase


@dataclass(frozen=True, slots=True)
class Outgoing:
    """A completed payment, as the file has it."""

    day: date
    amount: Decimal
    currency: str | None
    texts: tuple[str, ...]
    """What may name the payee, the likeliest first."""
    kind: str = ""
    """The bank's own words for the type of payment, and for its category."""

    @property
    def text(self) -> str:
        return " ".join(dict.fromkeys(filter(None, self.texts))) or self.kind


@dataclass(frozen=True, slots=True)
class Export:
    account: str
    days: Sequence[date]
    """Of all its lines, money in as well. There is at least one."""
    payments: Sequence[Outgoing]
    problems: Sequence[Phrase] = ()
