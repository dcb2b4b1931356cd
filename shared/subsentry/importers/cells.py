"""Dates and currencies as they stand in any table."""

import re
from datetime import date, timedelta

from subsentry.text.currencies import currencies
from subsentry.text.dates import find_dates
from subsentry.text.locale import Locale
from subsentry.text.written_dates import calendar_day

SERIAL_ZERO = date(1899, 12, 30)
# A spreadsheet's count of days, from 1995 to 2091: what a date becomes when it loses its format.
SERIALS = range(35_000, 70_000)


def day_in(text: str, language: str, day_first: bool | None) -> date | None:
    if re.fullmatch(r"20[0-9]{6}", text):
        return calendar_day(int(text[:4]), int(text[4:6]), int(text[6:]))
    if re.fullmatch(r"[0-9]{5}(?:[.,][0-9]+)?", text):
        return SERIAL_ZERO + timedelta(int(text[:5])) if int(text[:5]) in SERIALS else None
    days = {found.value for found in find_dates(text, Locale(language, day_first=day_first))}
    return days.pop() if len(days) == 1 else None


def mark_in(text: str) -> str | None:
    """Return a currency that stands as a word or sign of its own: `Price (EUR)`, `US$`, `料金(円)`."""
    marks = currencies().marks
    words = [text, *re.findall(r"[^\s\d()\[\]/,:_-]+", text), *re.findall(r"[A-Z]{3}(?=[$€£¥])|[$€£¥₹₩]", text)]
    found = [marks[word] for word in words if word in marks]
    return min(found, key=lambda mark: mark in currencies().shared, default=None)
