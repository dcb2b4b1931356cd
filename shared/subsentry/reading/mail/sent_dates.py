"""The day that a mail was sent, from its Date header or as a forwarding mail program wrote it."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from email.utils import parsedate_tz

from subsentry.text.months import month_number

# Unset clocks say 1601, 1970 or 1980.
PLAUSIBLE_YEARS = range(1990, 2070)
BUDDHIST_ERA = 543
REIWA_ERA = 2018
MAX_LENGTH = 160

TIME = re.compile(r"(?<!\d)\d{1,2}:\d\d(?::\d\d)?")
MONTH = r"(?P<month>[^\s\d,/.-][^\s\d,/-]*+)"
DAY = r"(?<!\d)(?P<day>\d{1,2})(?:st|nd|rd|th|er|º|o)?(?!\d)"
YEAR = r"(?<!\d)(?P<year>\d{4})(?!\d)"
LAYOUTS = [
    re.compile(layout)
    for layout in (
        rf"{YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{DAY}",  # 2026-03-04, 2026年3月4日
        rf"{DAY} (?:thg|tháng) (?P<month>\d\d?),? (?:năm )?{YEAR}",
        rf"{DAY}[. -]{{0,2}}(?:de |of |d['’])?{MONTH}[, -]{{1,2}}(?:del? )?{YEAR}",  # 4 de marzo de 2026
        rf"{YEAR}\.? (?:m\. |gada )?{MONTH} {DAY}",  # 2026. március 4.
        rf"{MONTH} {DAY},? (?:[A-Z]{{3,4}} )?{YEAR}",  # March 4, 2026
        rf"{DAY}[ -]{MONTH}[ -](?P<year>\d\d)(?![\d.])",  # 04-Mar-26
        rf"{MONTH}-{DAY}-(?P<year>\d{{4}}|\d\d)",  # March-04-26
    )
]
REIWA = re.compile(r"令和 ?(\d{1,2})")
NUMBERS = re.compile(r"(?<!\d)(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def header_date(text: str) -> date | None:
    """Return the day of a Date header, in the sender's own zone."""
    try:
        parts = parsedate_tz(text[:MAX_LENGTH])
    except (ValueError, IndexError):
        parts = None
    return _plausible(*parts[:3]) if parts else written_date(text)


def written_date(text: str, languages: Iterable[str] = (), forwarded_on: date | None = None) -> date | None:
    """Parse a date as a mail program wrote it. `languages` are those that it may have been set to."""
    text = REIWA.sub(lambda era: str(REIWA_ERA + int(era[1])), text[:MAX_LENGTH])
    text = " ".join(TIME.sub(" ", text).split())
    languages = list(languages)
    for layout in LAYOUTS:
        for match in layout.finditer(text):
            if month := _month(match["month"], languages):
                return _plausible(_year(match["year"]), month, int(match["day"]))
    readings = set(_numeric_readings(text, languages))
    if len(readings) > 1 and text[:3].lower() in WEEKDAYS:
        readings = {day for day in readings if WEEKDAYS[day.weekday()] == text[:3].lower()}
    if len(readings) > 1 and forwarded_on:
        readings = {day for day in readings if day <= forwarded_on + timedelta(days=1)}
    return readings.pop() if len(readings) == 1 else None


def _month(word: str, languages: list[str]) -> int | None:
    if word.isdecimal():
        return int(word)
    numbers = {month_number(word, language) for language in languages} - {None}
    return numbers.pop() if len(numbers) == 1 else month_number(word)


def _numeric_readings(text: str, languages: list[str]) -> Iterator[date]:
    """Yield what a date such as 03/04/2026 may mean. The month comes first only in English, never between dots."""
    if not (match := NUMBERS.search(text)):
        return
    first, second, year = int(match[1]), int(match[3]), _year(match[4])
    if day_first := _plausible(year, second, first):
        yield day_first
    may_be_american = match[2] != "." and (not languages or "en" in languages)
    if (may_be_american or not day_first) and (month_first := _plausible(year, first, second)):
        yield month_first


def _year(digits: str) -> int:
    year = int(digits)
    if year - BUDDHIST_ERA in PLAUSIBLE_YEARS:
        return year - BUDDHIST_ERA
    return year + 2000 if len(digits) == 2 else year


def _plausible(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in PLAUSIBLE_YEARS else None
    except (ValueError, OverflowError):
        return None
