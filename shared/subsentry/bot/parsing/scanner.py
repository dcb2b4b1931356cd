"""A typed message, and which of its words have been consumed."""

import re
from dataclasses import dataclass, field
from datetime import date
from functools import cache

from subsentry.bot.parsing.words import words
from subsentry.model import Money, Period
from subsentry.text.durations import find_lengths
from subsentry.text.locale import Locale
from subsentry.text.spelling import lowered

TAKEN = "\0"
BREAK = r"[\0;、。]|(?<!\d),|,(?!\d)"


@dataclass(slots=True)
class Scanner:
    """The text with each part struck out once it is read, and what was read. None stands for an unclear value."""

    text: str
    locale: Locale
    starts: list[date | None] = field(default_factory=list)
    days: list[date | None] = field(default_factory=list)
    lengths: list[Period] = field(default_factory=list)
    prices: list[Money] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    terms: list[Period] = field(default_factory=list)
    notices: list[Period] = field(default_factory=list)
    bare_days: list[date] = field(default_factory=list)
    """Those of `days` that no word calls an end."""
    month: int | None = None
    """A month that is named with no day."""

    def take(self, start: int, end: int) -> None:
        self.text = self.text[:start] + TAKEN * (end - start) + self.text[end:]

    def find(self, pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(pattern, lowered(self.text)))

    def marked(self, key: str, start: int, end: int) -> bool:
        """Whether a word of this kind stands beside the span. If so it is struck out."""
        before, after = _markers(key)
        low = lowered(self.text)
        match = before.search(low, 0, start) or after.match(low, end)
        if match:
            self.take(*match.span())
        return bool(match)

    def is_a_start(self, start: int, end: int) -> bool:
        """Whether a day is called a start, beside it or earlier in its clause: `started a trial of X on Monday`."""
        earlier = f"{words('start_before')}[^,.;]* {words('link')} $"
        is_an_end = _markers("end")[0].search(lowered(self.text), 0, start)
        is_far = not is_an_end and re.search(earlier, lowered(self.text[:start]))
        return self.marked("start", start, end) or bool(is_far and (self.lengths or find_lengths(self.text)))

    def is_in_name(self, start: int, end: int) -> bool:
        """Whether the span is a name's capitalised word, before anything read: `USA Today`, `Weekly Planner`."""
        is_first = not re.search(BREAK, self.text[:start]) and self.text[start].isupper()
        runs_on = re.match(r" [A-Z][a-z]", self.text[end:])
        return bool(is_first and (runs_on or re.match(r", ?\S", self.text[end:])))

    def note(self, day: date | None, is_start: bool, start: int, end: int, *, is_end: bool = False) -> None:
        if not is_start and not self.marked("end", start, end) and not is_end and day:
            self.bare_days.append(day)
        (self.starts if is_start else self.days).append(day)
        self.take(start, end)

    def widened(self, start: int, end: int) -> tuple[int, int]:
        """Return the span extended over the struck-out words that touch it."""
        return len(self.text[:start].rstrip(TAKEN + " ")), len(self.text) - len(self.text[end:].lstrip(TAKEN))


@cache
def _markers(key: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    before = f"{words(f'{key}_before')}(?:[ :]*{words('link')}){{0,2}}[ :]*$"
    return re.compile(before), re.compile(f" ?{words(f'{key}_after')}")
