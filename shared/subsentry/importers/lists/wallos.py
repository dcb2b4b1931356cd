"""Repair Wallos exports, whose text is escaped for HTML and whose CSV has no quotes."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from subsentry.reading.formats.rows import clean
from subsentry.reading.formats.tables import Cell, Line

OWN_TITLES = frozenset({"name", "next payment", "paid by", "price", "notes", "state"})
DATE = re.compile(r"\d{4}-\d\d-\d\d")
PRICE = re.compile(r"\D{0,5}\d+(?:\.\d+)?")


def is_wallos(header: Line) -> bool:
    return {cell.text.lower() for cell in header.cells} >= OWN_TITLES


def repaired(header: Line, lines: Iterable[Line]) -> Iterator[Line]:
    titles = [cell.text.lower() for cell in header.cells]
    for line in _joined(lines, titles):
        cells = _fitted(list(line.cells), titles)
        yield Line(line.number, tuple(replace(cell, text=clean(html.unescape(cell.text))) for cell in cells))


def _joined(lines: Iterable[Line], titles: list[str]) -> Iterator[Line]:
    """Join the lines of a record that a line break in a note has cut."""
    number, cells = 0, list[Cell]()
    for line in lines:
        number = number if cells else line.number
        cells += line.cells[1:] if cells else line.cells
        is_closed = any(cell.text.lower() in ("enabled", "disabled") for cell in line.cells)
        if is_closed or len(line.cells) == len(cells) == len(titles):
            yield Line(number, tuple(cells))
            cells = []
    if cells:
        yield Line(number, tuple(cells))


def _fitted(cells: list[Cell], titles: list[str]) -> list[Cell]:
    """Merge cells split by commas in the name, before the price or in the notes. The date and price show where."""
    for title, shape, into in (("next payment", DATE, "name"), ("price", PRICE, "paid by")):
        at, start = titles.index(title), titles.index(into)
        spare = range(len(cells) - len(titles) + 1)
        extra = next((step for step in spare if shape.fullmatch(cells[at + step].text)), 0)
        _merge(cells, start, extra)
    _merge(cells, titles.index("notes"), len(cells) - len(titles))
    return cells


def _merge(cells: list[Cell], start: int, extra: int) -> None:
    if extra > 0:
        span = slice(start, start + extra + 1)
        cells[span] = [Cell(", ".join(cell.text for cell in cells[span]))]
