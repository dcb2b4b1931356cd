"""A bank or card statement, as far as it is read and kept."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class Debit:
    """One completed outgoing payment."""

    day: date
    amount: Decimal
    text: str
    currency: str | None = None
    payee: str = ""
    """The seller's name. Empty where the line names only a platform, as `APPLE.COM/BILL` does."""
    via: str | None = None
    category: str | None = None


@dataclass(frozen=True, slots=True)
class Statement:
    id: str
    """The SHA-256 of the file, which is not kept."""
    name: str
    account: str
    """Equal for the exports of one account, as far as their layout tells."""
    first: date
    last: date
    """The days that it covers."""
    first_seen: datetime
    seen_on: date
    debits: tuple[Debit, ...] = ()
    """Only those that may be for a subscription or a bill."""
