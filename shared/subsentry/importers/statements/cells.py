"""Dates and signed amounts in a statement's cells."""

import re
from collections.abc import Collection
from datetime import date
from decimal import Decimal
from functools import lru_cache

from subsentry.importers.cells import day_in, mark_in
from subsentry.reading.formats.tables import Cell
from subsentry.text.amounts import parse_number

MAX_DATE_LENGTH = 32
_AMOUNT = re.compile(
    r"""
    (?P<before> [-+−(]?\s?  (?P<lead>[A-Z]{3}|[A-Z]{0,2}[^\w\s.,()+−-]|\\)?  \s?[-+−]?\s? )
    (?P<number> \d[\d.,' ’]*(?<![ '’]) | [.,]\d\d? )
    \s?(?P<trail>[A-Z]{3}|[^\w\s()+−-]|円|元|원|kr\.?|zł)?  \s?(?P<after>[-−)]|CR|DR|S|H)?
    """,
    re.VERBOSE,
)
_TIME = re.compile(r"[ T,]+\d\d?:\d\d.*")
_SHORT_YEAR_FIRST = re.compile(r"'?(\d\d)[年/.-](\d\d?)[月/.-](\d\d?)日?")


def signed_amount(cell: Cell) -> Decimal | None:
    return cell.number if cell.number is not None else _parsed(cell.text)[0]


def side_of(cell: Cell) -> str | None:
    """Return `in` or `out` where an amount says so itself, as `12.00 CR` does."""
    return _parsed(cell.text)[1]


def currency_mark(cell: Cell) -> str | None:
    return _parsed(cell.text)[2] or (mark_in(cell.unit) if cell.unit else None)


@lru_cache(maxsize=2**14)
def _parsed(text: str) -> tuple[Decimal | None, str | None, str | None]:
    match = _AMOUNT.fullmatch(text)
    amount = parse_number(re.sub("^(?=[.,])", "0", match["number"])) if match else None
    if match is None or amount is None:
        return None, None, None
    is_negative = bool(set("-−(") & set(match["before"])) or match["after"] in ("-", "−")
    side = {"CR": "in", "H": "in", "DR": "out", "S": "out"}.get(match["after"])
    mark = match["lead"] or match["trail"]
    return -amount if is_negative else amount, side, mark and mark_in(mark)


@lru_cache(maxsize=2**14)
def day_of(text: str, language: str, day_first: bool) -> date | None:
    """Return the date that fills a cell, with or without its time."""
    if not 5 <= len(text) <= MAX_DATE_LENGTH or not any(map(str.isdigit, text[:6])):
        return None
    if language in ("ja", "ko", "zh") and (short := _SHORT_YEAR_FIRST.fullmatch(text)):
        text = "20{}-{}-{}".format(*short.groups())
    day = day_in(text, language, day_first)
    return day if day and sum(map(str.isalpha, text)) <= len("septembre de") else None


def without_time(text: str) -> str:
    return _TIME.sub("", text) if ":" in text else text


def days_in(texts: Collection[str], language: str, day_first: bool) -> list[date]:
    return [day for text in texts if (day := day_of(text, language, day_first))]
