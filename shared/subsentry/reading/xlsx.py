"""The values in an Excel workbook, streamed.

openpyxl's own reader builds every style, string and row whole and fills the gaps between rows, which a file of a few
kilobytes can turn into minutes. Only its knowledge of number formats is used.
"""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from io import BytesIO
from string import digits

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from subsentry.model.phrase import _
from subsentry.reading import limits
from subsentry.reading.document import Unreadable
from subsentry.reading.xml_stream import parse_in_steps

Value = tuple[object, str]
"""A text, a float, a date or None; and what a number's format writes beside it."""
Rows = Iterator[tuple[int, list[Value]]]

NOTHING: Value = (None, "")
# `[$€-407]` and `"EUR"` name a currency; `[Red]`, `_€` and `* ` only colour, pad and fill.
FORMAT_PARTS = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|\[[^\]]*\]|[_*].|\\(.)|([$¥￥]|[^\x00-\x7f])')
LONGEST_FORMAT, LONGEST_TEXT = 255, 1000
ESCAPED_CHARACTER = re.compile(r"_x([0-9A-Fa-f]{4})_")
# The cell itself, and its value.
ELEMENTS_IN_A_CELL = 2
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, ValueError)


@dataclass(slots=True)
class _Element:
    name: str
    attributes: dict[str, str]
    text: list[str] = field(default_factory=list)


def sheets_of(data: bytes, widest: int) -> Iterator[Rows]:
    """Of each visible sheet, the rows that hold a value."""
    with _refusing_damage():
        book = _Book(zipfile.ZipFile(BytesIO(data)))
    return (book.rows(path, widest) for path in book.sheets)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise Unreadable(_("The spreadsheet or list is damaged.")) from error


class _Book:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        limits.check_unzipped_size(sum(entry.file_size for entry in archive.infolist()))
        self._archive = archive
        self._paths = {path.lower(): path for path in archive.namelist()}
        self._count = 0
        self._epoch = WINDOWS_EPOCH
        self.sheets = list(dict.fromkeys(self._visible_sheets()))
        self._formats = self._number_formats() if "xl/styles.xml" in self._paths else []
        shared = self._elements("xl/sharedstrings.xml", {"si"}) if "xl/sharedstrings.xml" in self._paths else ()
        self._strings = ["".join(element.text) for element in shared]

    def rows(self, path: str, widest: int) -> Rows:
        number, column, row = 0, -1, list[Value]()
        with _refusing_damage():
            for element in self._elements(path, {"c", "row"}):
                reference = element.attributes.get("r")
                if element.name == "row":
                    number = int(reference) if reference and reference.isdecimal() else number + 1
                    if row:
                        yield number, row
                    column, row = -1, []
                    continue
                column = column_index_from_string(reference.rstrip(digits)) - 1 if reference else column + 1
                if element.text and len(row) <= column < widest:
                    row += [*[NOTHING] * (column - len(row)), self._value(element)]

    def _value(self, cell: _Element) -> Value:
        kind, text = cell.attributes.get("t", "n"), "".join(cell.text)
        style = int(cell.attributes.get("s") or 0)
        is_date, unit = _meaning(self._formats[style] if style < len(self._formats) else "")
        if kind == "n":
            return (self._day(float(text)), "") if is_date else (float(text), unit)
        if kind == "b":
            return str(text.strip() in ("1", "true")), ""
        text = self._strings[int(text)] if kind == "s" else text[:10] if kind == "d" else text
        return ESCAPED_CHARACTER.sub(lambda code: chr(int(code[1], 16)), text[:LONGEST_TEXT]), unit

    def _day(self, number: float) -> datetime | str:
        with suppress(OverflowError, ValueError):
            if isinstance(day := from_excel(number, self._epoch), datetime):
                return day
        return "#VALUE!"

    def _visible_sheets(self) -> Iterator[str]:
        links = (link.attributes for link in self._elements("xl/_rels/workbook.xml.rels", {"Relationship"}))
        paths = {link["Id"]: posixpath.normpath(posixpath.join("/xl", link["Target"]))[1:] for link in links}
        for element in self._elements("xl/workbook.xml", {"sheet", "workbookPr"}):
            attributes = {name.rpartition(":")[2]: value for name, value in element.attributes.items()}
            if attributes.get("date1904") in ("1", "true"):
                self._epoch = MAC_EPOCH
            if element.name == "sheet" and attributes.get("state", "visible") == "visible" and attributes.get("id"):
                yield paths[attributes["id"]].lower()

    def _number_formats(self) -> list[str]:
        """By the number of a cell's style. The styles that those are based on come first, in a list of their own."""
        codes, styles = dict(BUILTIN_FORMATS), []
        for element in self._elements("xl/styles.xml", {"numFmt", "xf", "cellStyleXfs", "cellXfs"}):
            number = int(element.attributes.get("numFmtId", 0))
            if element.name == "numFmt":
                codes[number] = element.attributes.get("formatCode", "")[:LONGEST_FORMAT]
            elif element.name == "xf":
                styles.append(codes.get(number, ""))
            elif element.name == "cellStyleXfs":
                styles = []
            else:
                break
        return styles

    def _elements(self, path: str, wanted: Collection[str]) -> Iterator[_Element]:
        collector = _Collector(wanted)
        with self._archive.open(self._paths[path]) as part:
            for count in parse_in_steps(part, collector.start, collector.text, collector.end):
                self._count += count
                limits.check_cells(self._count // ELEMENTS_IN_A_CELL)
                yield from collector.ended
                collector.ended.clear()


class _Collector:
    """The wanted elements as they end, each with the values and texts inside it."""

    def __init__(self, wanted: Collection[str]) -> None:
        self.ended: list[_Element] = []
        self._wanted = wanted
        self._open: list[_Element] = []
        self._in_text = self._in_reading_aid = False

    def start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        self._in_text = name in ("v", "t")
        # Japanese Excel keeps how a name is pronounced beside it.
        self._in_reading_aid |= name == "rPh"
        if name in self._wanted:
            self._open.append(_Element(name, attributes))

    def text(self, text: str) -> None:
        if self._in_text and self._open and not self._in_reading_aid:
            self._open[-1].text.append(text)

    def end(self, name: str) -> None:
        name = name.rpartition(":")[2]
        self._in_text = False
        self._in_reading_aid &= name != "rPh"
        if name in self._wanted:
            self.ended.append(self._open.pop())


@lru_cache(maxsize=256)
def _meaning(number_format: str) -> tuple[bool, str]:
    """Whether it shows a date, and the unit that it shows."""
    unit = "".join(map("".join, FORMAT_PARTS.findall(number_format.partition(";")[0])))
    return (True, "") if is_date_format(number_format) else (False, unit)
