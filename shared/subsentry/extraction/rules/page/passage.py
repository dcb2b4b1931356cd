"""A sentence or a table cell, with the words and values in it."""

import re
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum
from functools import cached_property
from typing import Any, Generic, TypeVar

from subsentry.model import Money, Period
from subsentry.text.amounts import find_amounts
from subsentry.text.dates import find_dates, find_ranges
from subsentry.text.durations import find_lengths, find_periods, has_time_word
from subsentry.text.found import Found
from subsentry.text.locale import Locale
from subsentry.text.meanings import Event, Hint, Meaning, Tone
from subsentry.text.vocabulary import Hit

T_co = TypeVar("T_co", covariant=True)

MAX_HEADING_LENGTH = 70
MAX_QUOTE_LENGTH = 160
_DIGIT = re.compile(r"\d")


class Place(IntEnum):
    """Where a passage stands, in order of how much it says about the mail as a whole."""

    FOOTER = 0
    BODY = 1
    OPENING = 2
    SUBJECT = 3


@dataclass(frozen=True, slots=True)
class Quoted(Generic[T_co]):
    """A value with the words that it was read from."""

    value: T_co
    words: str


@dataclass(eq=False)
class Passage:
    text: str
    hits: list[Hit[Meaning]]
    locale: Locale
    index: int
    row: int
    column: int = 0
    place: Place = Place.BODY
    above: "Passage | None" = field(default=None, repr=False)
    """The heading of its column."""
    before: "tuple[Passage, ...]" = field(default=(), repr=False)
    """What is read just before it, then the start of its row."""

    def __post_init__(self) -> None:
        self.has_digits = bool(_DIGIT.search(self.text))
        self._meanings = {hit.meaning for hit in self.hits}
        if not self.has_digits:
            self.amounts, self.dates, self.ranges = [], [], []

    def mute(self, start: int, end: int) -> None:
        """Drop the event and hint words in this span."""
        self.hits = [h for h in self.hits if not (isinstance(h.meaning, Event | Hint) and start <= h.start < end)]
        self.__post_init__()

    def find(self, *meanings: Meaning) -> list[Hit[Meaning]]:
        return [hit for hit in self.hits if hit.meaning in meanings] if self.says(*meanings) else []

    def says(self, *meanings: Meaning) -> bool:
        return not self._meanings.isdisjoint(meanings)

    def states(self, meaning: Meaning) -> bool:
        """Whether it says this as a fact: not as a question, and not under a condition."""
        if meaning not in self._meanings or (self.text.endswith("?") and self.place is not Place.SUBJECT):
            return False
        conditions = [hit for hit in self.find(Tone.CONDITION) if self.text[hit.start : hit.end] != "May"]  # the month
        return any(not any(_governs(condition, hit) for condition in conditions) for hit in self.find(meaning))

    def is_ahead(self, day: Found[date]) -> bool:
        return self.locale.today is not None and day.value > self.locale.today

    def quote(self, start: int = 0) -> str:
        """Return the text, or as much of it as fits around a position."""
        first = max(0, min(start - MAX_QUOTE_LENGTH // 2, len(self.text) - MAX_QUOTE_LENGTH))
        return self.text[first : first + MAX_QUOTE_LENGTH]

    @property
    def is_heading(self) -> bool:
        return len(self.text) <= MAX_HEADING_LENGTH or self.place is Place.SUBJECT

    @property
    def value_spans(self) -> list[tuple[int, int]]:
        """The start and end of each amount and date."""
        found: list[Found[Any]] = [*self.amounts, *self.dates, *self.ranges]
        return [(value.start, value.end) for value in found]

    @cached_property
    def amounts(self) -> list[Found[Money]]:
        return find_amounts(self.text, self.locale)

    @cached_property
    def dates(self) -> list[Found[date]]:
        return find_dates(self.text, self.locale)

    @cached_property
    def ranges(self) -> list[Found[tuple[date, date]]]:
        return find_ranges(self.text, self.locale) if self.dates else []

    @cached_property
    def _has_time_word(self) -> bool:
        return has_time_word(self.text)

    @cached_property
    def lengths(self) -> list[Found[Period]]:
        return find_lengths(self.text) if self._has_time_word else []

    @cached_property
    def periods(self) -> list[Found[Period]]:
        return find_periods(self.text, self.lengths) if self._has_time_word else []


def _governs(condition: Hit[Meaning], hit: Hit[Meaning]) -> bool:
    return condition.end > hit.start if condition.follows else condition.start < hit.end
