"""What the user said about a row. Decisions are only ever appended."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from subsentry.model.money import Money
from subsentry.model.period import Period


@dataclass(frozen=True, slots=True)
class Reference:
    """Finds a row again. Rows are computed and have no id, but their documents do."""

    first: str
    latest: str
    vendor: str
    plan: str | None = None
    amount: Decimal | None = None
    via: str | None = None


class Verb(StrEnum):
    ADD = "add"
    """The row's latest document was typed in this turn. Undoing the turn withdraws it."""
    CANCELLED = "cancelled"
    KEEP = "keep"
    PAYING = "paying"
    """Yes to "Still paying?": active for good, and not silenced."""
    WANT = "want"
    """The user still wants it. Unlike `keep`, that silences nothing."""
    DROP = "drop"
    """The user means to cancel it. It warns until they have."""
    RESUBSCRIBED = "resubscribed"
    IGNORE = "ignore"
    MERGE = "merge"
    SPLIT = "split"
    FIX = "fix"
    SNOOZE = "snooze"
    ACCEPT = "accept"
    """Yes to the guess at an unsure document, which `row` names. It also holds for later mail of that shape."""
    REJECT = "reject"
    """An unsure document is about no subscription, and nor is later unsure mail of that shape."""
    UNDO = "undo"


class Field(StrEnum):
    NAME = "name"
    PRICE = "price"
    CURRENCY = "currency"
    PERIOD = "period"
    NEXT = "next"
    NOTICE = "notice"
    TERM = "term"
    CATEGORY = "category"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class Fix:
    """A corrected value: text for a name or a currency, else the field's own type. None takes a notice period away."""

    field: Field
    value: str | Money | Period | date | None


@dataclass(frozen=True, slots=True)
class Decision:
    turn: str
    """The message or button press that made it, so that a repeated update adds nothing."""
    verb: Verb
    at: datetime
    day: date
    number: int = 0
    """Its place in a turn that decides several things."""
    row: Reference | None = None
    other: Reference | None = None
    fix: Fix | None = None
    cancelled_on: date | None = None
    """The day of a cancellation, if that was before the day it was told."""
    undoes: str | None = None
    """The turn that an undo takes back."""
    price: Money | None = None
    deadline: date | None = None
    """The price and the renewal date that the user saw. They bound what `keep` silences."""

    @property
    def id(self) -> str:
        return f"{self.turn}.{self.number}"
