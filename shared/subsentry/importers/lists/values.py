"""Amounts and dates in a list's cells. What neither the file nor the settings settle stays unknown."""

import re
from collections.abc import Iterable
from decimal import Decimal

from subsentry.importers.cells import mark_in
from subsentry.importers.lists.columns import DATES, Column, Sheet
from subsentry.importers.lists.words import says
from subsentry.model import WITH_MILLS
from subsentry.reading.formats.tables import Cell
from subsentry.text.amounts import NUMBER, parse_number
from subsentry.text.currencies import currencies
from subsentry.text.durations import find_periods
from subsentry.text.locale import Locale, customary_order
from subsentry.text.written_dates import written_dates
from subsentry.text.zones import country_of

MAX_DATE_COLUMNS = 8


def day_orders(sheet: Sheet, timezone: str | None) -> dict[Column, bool | None]:
    """Return whether each date column is day-first: by its own dates, else other columns', else local custom."""
    columns = sheet.having(*DATES)[:MAX_DATE_COLUMNS]
    proven = {c: _proven_orders({line.at(c.index).text for line in sheet.lines}, sheet.language) for c in columns}
    everywhere = set[bool]().union(*proven.values())
    customary = None if everywhere else customary_order("", Locale(sheet.language, country_of(timezone)))
    orders = {column: own or everywhere for column, own in proven.items()}
    return {column: True in possible if len(possible) == 1 else customary for column, possible in orders.items()}


def _proven_orders(texts: Iterable[str], language: str) -> set[bool]:
    dates = (found.value for text in texts for found in written_dates(text, language))
    return {each.day > 12 for each in dates if each.either_order and (each.day > 12) != (each.month > 12)}


def amount_in(cell: Cell, currency: str | None) -> Decimal | None:
    """Return a cell's amount without its sign, as some lists write what they spend as a minus."""
    if cell.number is not None:
        return abs(cell.number)
    if says(cell.text, "free"):
        return Decimal(0)
    numbers = re.findall(NUMBER, _without_periods(cell.text))
    if re.fullmatch(r"[0-9][.,][0-9]+[Ee][+-]0?[0-8]", cell.text):
        return Decimal(cell.text.replace(",", "."))
    # The 0 of `#DIV/0!` and the 2 of `=B2` are no prices.
    if len(numbers) != 1 or cell.text.startswith(("#", "=")) or re.search(r"\d ?%|\d[kK]\b", cell.text):
        return None
    if currency in WITH_MILLS and re.fullmatch(r"\d+\.\d{3}", numbers[0]):
        return Decimal(numbers[0])
    return parse_number(numbers[0].replace("€", ","))


def marks_of(cell: Cell, column: Column, stated: str) -> list[str]:
    """List a price's currency marks, closest first. A currency column beats a number format, often a mere default."""
    texts = (_without_periods(cell.text), stated.upper() if stated.upper() in currencies().codes else stated, cell.unit)
    return [mark for mark in (*map(mark_in, texts), column.mark) if mark]


def currency_of(marks: list[str], home: str | None) -> str | None:
    shared = currencies().shared
    if not marks:
        return home
    if marks[0] not in shared:
        return marks[0]
    named = [mark for mark in marks if mark not in shared]
    return next((code for code in named or [home or ""] if code in shared[marks[0]]), None)


def _without_periods(text: str) -> str:
    for found in sorted(find_periods(text), key=lambda found: -found.start):
        text = f"{text[: found.start]} {text[found.end :]}"
    return text.strip()
