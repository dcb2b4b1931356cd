"""What the bot must remember between messages: what a button is about, and the question that it last asked."""

import dataclasses
import hashlib
from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum, auto

from subsentry.bot.intents import Command, Terms
from subsentry.model import Button, Field, Money, Reference, Subscription


class Press(StrEnum):
    """The verbs that only a button can send. A button may also carry any `Command`."""

    PAYING = auto()
    RESUBSCRIBED = auto()
    UNSURE = auto()
    """An answer about unsure mail. The target's value is an `Answer`."""
    OPEN = auto()
    """Show what can be done with one row."""
    BACK = auto()
    """Put back the buttons that `OPEN` replaced."""
    PICK = auto()
    """Offer a button for each row that renews by the target's day."""
    PAGE = auto()
    WALK = auto()
    """Go on to the next row to review."""
    VERDICT = auto()
    MORE_FIXES = auto()
    SAY = auto()
    """Take the target's text as typed."""
    KEEP_MONTHLY = auto()
    ERASE = auto()
    NEW_ADDRESS = auto()
    NEW_LINK = auto()


class Answer(StrEnum):
    YES = auto()
    NO = auto()
    OTHER = auto()
    TRIAL = auto()
    PLAN = auto()


@dataclass(frozen=True, slots=True)
class Target:
    """What a button is about. The button carries only a short id, looked up in the presser's own partition."""

    row: Reference | None = None
    price: Money | None = None
    deadline: date | None = None
    field: Field | None = None
    value: str = ""
    other: Reference | None = None
    terms: Terms | None = None
    keyboard: tuple[tuple[Button, ...], ...] = ()

    @classmethod
    def of(cls, row: Subscription, field: Field | None = None, value: str = "") -> "Target":
        return cls(row.reference, row.coming_price, row.renewal.next, field, value)

    def on(self, row: Subscription) -> "Target":
        return replace(self, row=row.reference, price=row.coming_price, deadline=row.renewal.next)

    @property
    def id(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:20]


@dataclass(frozen=True, slots=True)
class Question:
    """A question that the bot has asked."""

    command: Command = dataclasses.field(metadata={"stored_as": "action"})
    terms: Terms | None = None
    target: Target | None = None
    choices: tuple[Target, ...] = ()
    asked_on: date | None = None


@dataclass(frozen=True, slots=True)
class Subject:
    """The row that was last spoken of, to which “it” and “oops, I meant 10.99” refer."""

    row: Reference
    at: datetime
