"""What a message asks for, whatever language it came in."""

import dataclasses
from dataclasses import dataclass
from datetime import date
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


@dataclass(frozen=True, slots=True)
class Intent:
    command: Command
    argument: str = ""
    """The rest of the message as typed: a service's name, a trial's terms, a setting and its value."""
    other: str = ""
    """The second name of a merge, or the new value of a fix."""
    field: Field | None = None
    language: str | None = None
    """The language that the phrase shows. None for slash commands and for keywords that all languages share."""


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
    asked_for_term_end: bool = False
    unclear_start: bool = False
    """It speaks of a start that is no one day: "started last week", or an ambiguous 03/04."""
    unclear_day: bool = False
    """It gives an end that is no one day, or a length with no unit, or two that disagree."""
