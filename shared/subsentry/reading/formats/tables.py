"""CSV, xlsx and JSON files as lines of cells. What the cells mean is left to the caller."""

import csv
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any
from zipfile import ZipFile

from subsentry.model import _
from subsentry.reading import limits
from subsentry.reading.document import Unreadable, refusing_damage
from subsentry.reading.formats.charsets import decode
from subsentry.reading.formats.layout import COLOUR_CODE
from subsentry.reading.formats.rows import clean

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json")
SEPARATORS = "\t;|,"
SAMPLE_LINES = 60
MAX_COLUMNS = 100
MAX_CELL_LENGTH = 300
# `="007"` and `'007` are how people keep a spreadsheet from reading text as a number.
KEPT_AS_TEXT = re.compile(r"""^="(.*)"$|^'(?=[\d=+@-])""")
MAX_ROWS = 1_048_576  # as in Excel
# `[$€-407]` and `"EUR"` name a currency; `[Red]`, `_€` and `* ` only colour, pad and fill.
FORMAT_PARTS = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\[[^\]]*\]|[_*].|\\(.)|([$¥￥]|[^\x00-\x7f])')
DAMAGED = _("The spreadsheet or list is damaged.")


@dataclass(frozen=True, slots=True)
class Cell:
    text: str = ""
    """Trimmed and NFKC-normalised. A real date is in ISO form."""
    number: Decimal | None = None
    """Only where the file itself says that this is a number."""
    unit: str = ""
    """What the number's format writes beside it, such as a currency sign."""


EMPTY = Cell()


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    cells: tuple[Cell, ...]

    def at(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else EMPTY


def table_suffix(data: bytes, name: str) -> str | None:
    """Return the type of a file that may hold a table. Every mail passes here, so this parses nothing."""
    if data.startswith(b"PK\x03\x04"):
        is_workbook = b"xl/workbook" in data and b"word/document" not in data
        return ".xlsx" if is_workbook or name.lower().endswith(".xlsx") else None
    return next((suffix for suffix in TEXT_SUFFIXES if name.lower().endswith(suffix)), None)


def sheets_in(data: bytes, suffix: str, country: str | None = None) -> Iterator[Iterator[Line]]:
    """Return each sheet's non-empty lines, read lazily."""
    limits.check_size(len(data))
    if suffix == ".xlsx":
        return _workbook(data)
    text = COLOUR_CODE.sub("", decode(data, country)).rstrip("\x1a\0")
    if not text.strip():
        raise Unreadable(_("It is empty."))
    return iter([_json(text) if suffix == ".json" else _delimited(text)])


def _lines(rows: Iterable[tuple[int, Iterable[Cell]]]) -> Iterator[Line]:
    for number, row in rows:
        cells = tuple(row)
        if any(cell.text for cell in cells):
            yield Line(number, cells)


def _cell(value: object, unit: str = "") -> Cell:
    if value is None or value == "":
        return EMPTY
    if isinstance(value, date):
        return Cell(value.isoformat()[:10])
    if isinstance(value, int | float) and not isinstance(value, bool):
        number = Decimal(f"{value:.15g}")  # As many digits as a spreadsheet shows.
        return Cell(str(number), number if number.is_finite() else None, _tidy(unit))
    return Cell(_tidy(str(value)), unit=unit and _tidy(unit))


def _tidy(text: str) -> str:
    return clean(KEPT_AS_TEXT.sub(r"\1", text.strip()[:MAX_CELL_LENGTH]))


def _delimited(text: str) -> Iterator[Line]:
    declared = re.match(r'"?sep=(.)"?[^\w\r\n]*[\r\n]', text, re.IGNORECASE)
    separator = declared[1] if declared else max(SEPARATORS, key=lambda each: _regularity(text, each))
    try:
        yield from _lines((number, map(_cell, row)) for number, row in _records(text, separator))
    except csv.Error as error:
        raise Unreadable(DAMAGED) from error


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each CSV record with the number of the line that it starts on."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    for row in filter(any, reader):
        yield reader.line_num - "".join(row).count("\n"), row[:MAX_COLUMNS]


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """Score a candidate separator. The true one cuts a header's words apart, and cuts most lines alike."""
    sample = text[: csv.field_size_limit() // 2]
    rows = [row for _number, row in islice(_records(sample, separator), SAMPLE_LINES) if len(row) > 1]
    widths = Counter(map(len, rows))
    words = (sum(bool(re.fullmatch(r"[^\d\t;|]+", cell)) for cell in row) for row in rows)
    return max(words, default=0), max(widths.values(), default=0)


def _json(text: str) -> Iterator[Line]:
    """Yield a line of keys, then a line for each object of an array, bare or under `subscriptions`."""
    limits.check_cells(sum(map(text.count, ",[{")))
    try:
        value = json.loads(text, parse_int=float)
    except (ValueError, RecursionError) as error:
        raise Unreadable(DAMAGED) from error
    items = value.get("subscriptions") if isinstance(value, dict) else value
    records = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    keys = list(dict.fromkeys(key for record in records for key in record))[:MAX_COLUMNS]
    limits.check_cells(len(keys) * len(records))
    yield from _lines([(0, map(_cell, keys))])
    yield from _lines(enumerate(([_cell(record.get(key)) for key in keys] for record in records), 1))


def _workbook(data: bytes) -> Iterator[Iterator[Line]]:
    from openpyxl import load_workbook  # slow to import

    warnings.filterwarnings("ignore", module="openpyxl")  # It warns of styles and extensions, which are not read.
    with refusing_damage(DAMAGED):
        limits.check_unzipped_size(sum(entry.file_size for entry in ZipFile(io.BytesIO(data)).infolist()))
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    return (_sheet(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible")


def _sheet(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    count = 0
    with refusing_damage(DAMAGED):
        for number, row in enumerate(sheet.iter_rows(max_row=MAX_ROWS), 1):
            if row:
                limits.check_cells(count := count + len(row))
                yield from _lines([(number, (_cell(c.value, _unit(c.number_format)) for c in row[:MAX_COLUMNS]))])


@lru_cache(maxsize=256)
def _unit(number_format: str | None) -> str:
    return "".join(map("".join, FORMAT_PARTS.findall((number_format or "")[:MAX_CELL_LENGTH].partition(";")[0])))
