"""Which column holds what, and whether a sheet is a list of subscriptions at all."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from subsentry.catalogue.services import find_service
from subsentry.importers.cells import mark_in
from subsentry.importers.lists.words import is_blank, key, length_stated, period_stated, says, table
from subsentry.model import Period
from subsentry.reading.formats.tables import Line
from subsentry.text.durations import find_periods
from subsentry.text.names import words_of

NAMES = ("subscription", "name", "vendor", "item")
DATES = ("next", "due", "end", "last", "start")
# "Renewal price" is a price, and "Renewal period" a period.
PRECEDENCE = "notes other foreign notice auto currency price period last start status next due".split()
MAX_TITLE_LENGTH = 60


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    role: str
    title: str
    language: str = "en"
    period: Period | None = None
    mark: str | None = None
    """The currency or bare sign in its title."""


@dataclass(frozen=True, slots=True)
class Sheet:
    header: Line
    columns: Sequence[Column]
    lines: Sequence[Line]

    def having(self, *roles: str) -> list[Column]:
        return [column for role in roles for column in self.columns if column.role == role]

    def text(self, line: Line, *roles: str) -> str:
        """Return a line's text in the first filled column with one of these roles."""
        return next((text for column in self.having(*roles) if (text := line.at(column.index).text)), "")

    @property
    def language(self) -> str:
        """The titles' commonest language other than English, if any: others borrow from it, but it borrows none."""
        counts = Counter(column.language for column in self.columns if column.language != "en")
        return max(counts, key=counts.__getitem__, default="en")


def columns_of(header: Line) -> list[Column]:
    return [column for index, cell in enumerate(header.cells) if (column := _column(index, cell.text))]


def by_content(column: Column, lines: Sequence[Line]) -> Column:
    """Correct a column's role by its cells: under "Renewal" may stand a date, "Automatic" or "Yearly"."""
    texts = [text for line in lines if not is_blank(text := line.at(column.index).text)]
    if not texts or column.role not in ("next", "due", "period"):
        return column
    if all(says(text, "yes") or says(text, "no") for text in texts) and not any(map(str.isdigit, texts)):
        return replace(column, role="auto")
    if column.role != "period":
        return replace(column, role="period") if all(map(period_stated, texts)) else column
    if all(map(str.isdigit, texts)):
        return column if column.period else replace(column, role="count")
    is_period = any(period_stated(text) or length_stated(text) or says(text, "once") for text in texts)
    return column if is_period else replace(column, role="other")


def is_list(sheet: Sheet) -> bool:
    """Whether a sheet lists subscriptions. Unless something recurs, it could be a stock list or bank statement."""
    has = sheet.having
    if has("foreign") and not (has("subscription") or (has("next") and has("period"))):
        return False
    if not has(*NAMES):
        return bool(has("price") and has("next") and _recurs(sheet))
    if has("next") and (has("price", "period") or "renew" in has("next")[0].title.lower()):
        return True
    if has("date") and not has("period"):
        return False
    if has("subscription") and not has("name"):
        return bool(has("price", "period", *DATES))
    known = sum(bool(find_service(sheet.text(line, *NAMES))) for line in sheet.lines)
    if known * 2 >= max(len(sheet.lines), 1):
        return bool(has("price", "period", "next", "due", "end"))
    if has("name", "vendor"):
        return bool(has("price")) and _recurs(sheet)
    return bool(has("price") and has(*DATES)) and _recurs(sheet)


def _recurs(sheet: Sheet) -> bool:
    prices = sheet.having("price")
    cells = [line.at(column.index) for line in sheet.lines for column in prices]
    return bool(sheet.having("period") or any(c.period for c in prices) or any(find_periods(c.text) for c in cells))


def _column(index: int, title: str) -> Column | None:
    if not title or len(title) > MAX_TITLE_LENGTH:
        return None
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", title)
    mark, period = mark_in(spaced), _period_in(spaced)
    bare = re.sub(r"\(.*\)|\[.*\]", " ", spaced)
    rest = [word for word in words_of(bare) if word not in ("per", "in") and not (period_stated(word) or mark_in(word))]
    named = _titles().get(key(bare)) or _by_part(bare) or _by_part(spaced)
    if not named and (mark or period):
        named = _titles().get("".join(rest)) if rest else ("price", "en")
    return Column(index, named[0], title, named[1], period, mark) if named else None


def _period_in(title: str) -> Period | None:
    words = (word for word in words_of(title) if len(word) > 2 or not word.isascii())
    unit = next((word for word in words_of(title) if word in ("days", "weeks", "months", "tage", "monate")), None)
    stated = period_stated(title) or next(filter(None, map(period_stated, words)), None)
    return stated or (length_stated(f"1 {unit}") if unit else None)


def _by_part(title: str) -> tuple[str, str] | None:
    spaced = f" {' '.join(words_of(title))} "
    return next(((role, language) for part, role, language in _parts() if part in spaced), None)


@cache
def _titles() -> dict[str, tuple[str, str]]:
    titles: dict[str, tuple[str, str]] = {}
    for language, roles in table()["titles"].items():
        for role, words in roles.items():
            for word in words.split(","):
                titles.setdefault(key(word), (role, language))
    return titles


@cache
def _parts() -> list[tuple[str, str, str]]:
    """List the words that name a column within a title, padded with spaces except in Chinese and Japanese."""
    return [
        (key(word) if language in ("zh", "ja") else f" {' '.join(words_of(word))} ", role, language)
        for role in PRECEDENCE
        for language, roles in table()["parts"].items()
        if role in roles
        for word in roles[role].split(",")
    ]
