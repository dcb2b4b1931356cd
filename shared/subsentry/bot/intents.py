"""What a message asks for, whatever language it came in."""

import dataclasses
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum, auto

from subsentry.model import Field, Money, Period


class Command(StrEnum):
    """What a user can ask for. Each is also a slash command of the same name."""

    TRIAL = auto()
    TRIALS = auto()
    CANCELLED = auto()
    CANCEL = auto()
    CHECK = auto()
    LIST = auto()
    REPORT = auto()
    REVIEW = auto()
    ADD = auto()
    KEEP = auto()
    IGNORE = auto()
    SNOOZE = auto()
    FIX = auto()
    MERGE = auto()
    SPLIT = auto()
    UNDO = auto()
    WHY = auto()
    STATEMENTS = auto()
    WARN = auto()
    SETTINGS = auto()
    TIMEZONE = auto()
    LANGUAGE = auto()
    START = auto()
    HELP = auto()
    ADDRESS = auto()
    CALENDAR = auto()
    INVITE = auto()
    STATUS = auto()
    EXPORT = auto()
    DELETE = auto()
    YES = auto()
    NO = auto()
    THANKS = auto()
    ABOUT = auto()
    """What one thing costs, and when it renews."""
    DUE = auto()
    TOTAL = auto()
    DEAREST = auto()
    CHEAPEST = auto()
    PAUSED = auto()
    REMARK = auto()
    """Musing, which changes nothing."""
    PASTE = auto()


@dataclass(frozen=True, slots=True)
class Terms:
    """What was typed about a trial or a subscription. Whatever was left out is None."""

    service: str | None = None
    length: Period | None = None
    start: date | None = None
    day: date | None = None
    """A trial's end, or a subscription's next renewal."""
    price: Money | None = None
    period: Period | None = None
    term: Period | None = None
    notice: Period | None = None
    unread: tuple[str, ...] = dataclasses.field(default=(), compare=False)
    """What was left over after the name."""
    number: Decimal | None = dataclasses.field(default=None, compare=False)
    """A number with no unit, which in a correction is the price."""
    bill: date | None = None
    """The next bill, where `day` is the end of a term."""
    is_extension: bool = False
    """Its length is added to a trial's."""
    asked_for_term_end: bool = False
    unclear_start: bool = False
    """It speaks of a start that is no one day: "started last week", or an ambiguous 03/04."""
    unclear_day: bool = False
    """It gives an end that is no one day, or a length with no unit, or two that disagree."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One trial or subscription to save."""

    terms: Terms
    is_trial: bool


@dataclass(frozen=True, slots=True)
class Intent:
    command: Command
    argument: str = ""
    """A service's name as typed, or the rest of a slash command."""
    other: str = ""
    """The second name of a merge, the day of a cancellation, or the text of a new value."""
    field: Field | None = None
    language: str | None = None
    """The language that the words show. None for slash commands and for keywords that all languages share."""
    entries: tuple[Entry, ...] = ()
    terms: Terms | None = None
    """The new values of a change, or the period that a question asks about."""
    span: tuple[date, date] | None = None
    refers_back: bool = False
    """With no name, it means the row that was last spoken of."""
