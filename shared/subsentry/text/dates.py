"""Dates and date ranges in running text. A date that cannot be settled is left out."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cache

from subsentry.text.found import Found
from subsentry.text.locale import Locale
from subsentry.text.spelling import LETTER, any_of, in_any_language
from subsentry.text.written_dates import (
    ENDS,
    YEAR,
    WrittenDate,
    calendar_day,
    joins_range,
    ordinal,
    range_words,
    written_dates,
)

Range = tuple[Found[date], Found[date]]

CONTEXT = 24
# Far enough to reach a 29 February.
YEARS_AROUND = range(-4, 5)


def find_dates(text: str, locale: Locale, *, ahead: bool = False) -> list[Found[date]]:
    """Find dates. One without a year is the nearest to `locale.today`; with `ahead`, the next on or after it."""
    return [found for group in _read(text, locale, ahead) for found in group]


def find_ranges(text: str, locale: Locale) -> list[Found[tuple[date, date]]]:
    """Find date ranges, both ends as written: whether the last day is included is for the caller to judge."""
    ranges = (group for group in _read(text, locale, ahead=False) if len(group) == 2)
    return [Found((first.value, last.value), first.start, last.end) for first, last in ranges]


def _read(text: str, locale: Locale, ahead: bool) -> Iterator[tuple[Found[date], ...]]:
    """Yield single dates and ranges in one pass, since the ends of a range lend each other a year or a month."""
    completed = (_with_day_before(text, found, locale) for found in written_dates(text, locale.language))
    pending = [ordered for found in completed if (ordered := _in_order(found, locale))][::-1]
    read_to = 0
    while pending:
        found = pending.pop()
        if found.start < read_to:
            continue
        group = _range_at(text, found, pending[-1] if pending else None, locale, ahead)
        if group and group[0].start >= read_to:
            read_to = group[1].end
            yield group
        elif (day := _dated(found.value, locale.today, ahead)) and (not found.value.doubtful or _expected(text, found)):
            read_to = found.end
            yield (Found(day, found.start, found.end),)


def _with_day_before(text: str, found: Found[WrittenDate], locale: Locale) -> Found[WrittenDate]:
    """Take in the day of `31 Jan 26` or `5 Jan 10 items`, which look like a quantity and a month-first date."""
    if found.value.year or not (text[found.start].isalpha() and text[found.end - 1].isdigit()):
        return found
    offset = max(found.start - 5, 0)
    day = re.search(r"(?<![\d.,:/#-])(\d\d?)\.? $", text[offset : found.start])
    after = text[found.end : found.end + CONTEXT]
    if not day or int(day[1]) > 31 or re.match(rf" ?{any_of(range_words())} ?{LETTER}", after):
        return found
    year, written = 2000 + found.value.day, WrittenDate(None, found.value.month, int(day[1]))
    if abs(year - (locale.today.year if locale.today else year)) <= 3:
        return Found(replace(written, year=year), offset + day.start(), found.end)
    if re.match(r" [a-z]", after):
        return Found(written, offset + day.start(), found.start + len(text[found.start : found.end].split()[0]))
    return found


def _in_order(found: Found[WrittenDate], locale: Locale) -> Found[WrittenDate] | None:
    written = found.value
    if not written.either_order or written.day > 12 or written.day == written.month:
        return found
    if written.month > 12 or locale.day_first is False:
        return Found(replace(written, month=written.day, day=written.month), found.start, found.end)
    return found if locale.day_first else None


def _dated(written: WrittenDate, today: date | None, ahead: bool) -> date | None:
    if written.year:
        return calendar_day(written.year, written.month, written.day)
    if not today:
        return None
    days = (calendar_day(today.year + step, written.month, written.day) for step in YEARS_AROUND)
    return min((day for day in days if day and (day >= today or not ahead)), key=lambda d: abs(d - today), default=None)


def _expected(text: str, found: Found[WrittenDate]) -> bool:
    """Whether the words around call for a date, or there are none."""
    before, after = text[max(found.start - CONTEXT, 0) : found.start], text[found.end : found.end + CONTEXT]
    leads, follows = _date_context()
    return bool(leads.search(before) or follows.match(after) or not (before + after).strip())


@cache
def _date_context() -> tuple[re.Pattern[str], re.Pattern[str]]:
    leads = any_of(in_any_language("before_date"), starts_word=True)
    return re.compile(rf"{leads}:? ?$", re.IGNORECASE), re.compile(rf" ?{any_of(in_any_language('after_date'))}")


@cache
def _bare_days() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Compile patterns for the `1.–` of `1.–31. März`, and the `–31, 2026` of `March 1–31, 2026`."""
    to = rf" ?{any_of(range_words())} ?(?:{any_of(in_any_language('asides'))} )?"
    before = rf"(?<![\w.,:/#$€£-])(?P<day>\d\d?){ordinal()}\.?(?={to}$)"
    after = rf"{to}(?P<all>(?P<day>\d\d?)(?:[日일]|{ordinal()}{ENDS}(?:,? (?P<year>{YEAR})|(?![/-]| ?\w))))"
    return re.compile(before, re.IGNORECASE), re.compile(after, re.IGNORECASE)


def _range_at(
    text: str, found: Found[WrittenDate], following: Found[WrittenDate] | None, locale: Locale, ahead: bool
) -> Range | None:
    if following and joins_range(text[found.end : following.start]):
        return _range(found, following, locale.today, ahead)
    before, after = _bare_days()
    written = found.value
    if written.doubtful:
        return None
    ends_with_day = not written.year or text[found.end - 1] in "日일"
    if ends_with_day and (match := after.match(text, found.end)):
        year = int(match["year"]) if match["year"] else written.year
        last = Found(replace(written, year=year, day=int(match["day"])), *match.span("all"))
        first = Found(replace(written, year=year), found.start, found.end)
        return _range(first, last, locale.today, ahead, one_month=True)
    starts_with_day = re.match(rf"0?{written.day}\D", text[found.start : found.start + 3])
    match = before.search(text, max(found.start - CONTEXT, 0), found.start) if starts_with_day else None
    # In `Invoice 12 - 14 March` the spaced dash only parts two things.
    if not match or re.fullmatch(r"(?!0?1 )\d+ [-–—] ", text[match.start() : found.start]):
        return None
    first = Found(replace(written, day=int(match["day"])), *match.span())
    return _range(first, found, locale.today, ahead, one_month=True)


def _range(
    first: Found[WrittenDate], last: Found[WrittenDate], today: date | None, ahead: bool, one_month: bool = False
) -> Range | None:
    a, b = first.value, last.value
    if (one_month and a.day >= b.day) or (a.doubtful and b.doubtful and not a.year and not today):
        return None
    # `Mar 5 – Mar 5, 2027` is a year, and `Dec 16 – Jan 16` runs over New Year.
    turns = int((a.month, a.day) >= (b.month, b.day))
    start = _dated(replace(a, year=a.year or (b.year and b.year - turns)), today, ahead)
    end = start and calendar_day(b.year or start.year + turns, b.month, b.day)
    if not start or not end or end < start:
        return None
    return Found(start, first.start, first.end), Found(end, last.start, last.end)
