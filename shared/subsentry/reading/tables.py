"""CSV, xlsx and JSON files as lines of cells. What the cells mean is left to the caller."""

import csv
import io
import json
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import Any

from subsentry.model.phrase import _
from subsentry.reading import limits
from subsentry.reading.charsets import decode
from subsentry.reading.document import Unreadable

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".json")
SEPARATORS = "\t;|,"
SAMPLE_LINES = 60
WIDEST = 100
LONGEST_CELL = 300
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


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    cells: tuple[Cell, ...]

    def at(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else Cell()


def table_suffix(data: bytes, name: str) -> str | None:
    """The type of a file that may hold a table. Every mail passes here, so this parses nothing."""
    if data.startswith(b"PK\x03\x04"):
        is_workbook = b"xl/workbook" in data and b"word/document" not in data
        return ".xlsx" if is_workbook or name.lower().endswith(".xlsx") else None
    return next((suffix for suffix in TEXT_SUFFIXES if name.lower().endswith(suffix)), None)


def sheets_in(data: bytes, suffix: str) -> Iterator[Iterator[Line]]:
    """The lines that are not empty, sheet by sheet, and read only as far as they are asked for."""
    limits.check_size(len(data))
    if suffix == ".xlsx":
        return _workbook(data)
    text = _text(data)
    if not text.strip():
        raise Unreadable(_("It is empty."))
    return iter([_json(text) if suffix == ".json" else _delimited(text)])


def _text(data: bytes) -> str:
    sample = data[:400]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    unmarked_utf16 = ("utf-16-be" if even > odd else "utf-16-le") if (even + odd) * 8 > len(sample) else None
    return decode(data, unmarked_utf16).lstrip("\ufeff").rstrip("\x1a\0")


def _lines(rows: Iterable[tuple[int, Iterable[Cell]]]) -> Iterator[Line]:
    for number, row in rows:
        cells = tuple(islice(row, WIDEST))
        if any(cell.text for cell in cells):
            yield Line(number, cells)


def _cell(value: object, number_format: str | None = None) -> Cell:
    if value is None:
        return Cell()
    if isinstance(value, date):
        return Cell(value.isoformat()[:10])
    if isinstance(value, int | float) and not isinstance(value, bool):
        number = Decimal(f"{value:.15g}")  # As many digits as a spreadsheet shows.
        unit = "".join(map("".join, FORMAT_PARTS.findall((number_format or "").partition(";")[0])))
        return Cell(str(number), number if number.is_finite() else None, _tidy(unit))
    return Cell(_tidy(str(value)))


def _tidy(text: str) -> str:
    # `="007"` and `'007` are how people keep a spreadsheet from reading text as a number.
    text = re.sub(r"""^="(.*)"$|^'(?=[\d=+@-])""", r"\1", text.strip()[:LONGEST_CELL])
    text = re.sub("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\u200b\u200e\u200f\ufeff\ud800-\udfff]", "", text)
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _delimited(text: str) -> Iterator[Line]:
    declared = re.match(r'"?sep=(.)"?[^\w\r\n]*[\r\n]', text, re.IGNORECASE)
    separator = declared[1] if declared else max(SEPARATORS, key=lambda each: _regularity(text, each))
    try:
        yield from _lines((number, map(_cell, row)) for number, row in _records(text, separator))
    except csv.Error as error:
        raise Unreadable(DAMAGED) from error


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    number = 1
    for row in reader:
        yield number, row
        number = reader.line_num + 1


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """The true separator cuts a header's words apart, and cuts most lines alike."""
    sample = text[: csv.field_size_limit() // 2]
    rows = [row for _number, row in islice(_records(sample, separator), SAMPLE_LINES) if len(row) > 1]
    widths = Counter(map(len, rows))
    words = (sum(bool(re.fullmatch(r"[^\d\t;|]+", cell)) for cell in row) for row in rows)
    return max(words, default=0), max(widths.values(), default=0)


def _json(text: str) -> Iterator[Line]:
    """An array of objects, bare or under `subscriptions`. Lines count the objects."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(DAMAGED) from error
    items = value.get("subscriptions") if isinstance(value, dict) else value
    records = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    keys = list(dict.fromkeys(key for record in records for key in record))[:WIDEST]
    yield from _lines([(0, map(_cell, keys))])
    yield from _lines(enumerate(([_cell(record.get(key)) for key in keys] for record in records), 1))


def _workbook(data: bytes) -> Iterator[Iterator[Line]]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_unzipped_size(sum(entry.file_size for entry in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise Unreadable(DAMAGED) from error
    return (_lines(_sheet_rows(sheet)) for sheet in book.worksheets if sheet.sheet_state == "visible")


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, Sequence[Cell]]]:
    sheet.reset_dimensions()  # Some programs record a wrong size.
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                number, row = next(rows)
        except StopIteration:
            return
        except (zipfile.BadZipFile, LookupError, ValueError, SyntaxError) as error:
            raise Unreadable(DAMAGED) from error
        yield number, [_cell(cell.value, cell.number_format) for cell in row[:WIDEST]]
