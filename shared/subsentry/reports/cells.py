"""Writes to a worksheet so that text stays text and the file always opens."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple
from unicodedata import east_asian_width

from openpyxl.cell.cell import Cell
from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from subsentry.i18n.translator import writable
from subsentry.model import Money, decimal_places

MAX_LINKS = 65_000
MAX_COLUMN_WIDTH = 44

INK = "1F3A5F"
HEADER = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
TITLE = Font(name="Calibri", size=14, bold=True, color=INK)
BOLD = Font(name="Calibri", size=11, bold=True)
MUTED = Font(name="Calibri", size=11, color="6B7280")
LINK = Font(name="Calibri", size=11, color="1D4ED8", underline="single")
RULE = Border(bottom=Side(style="thin", color="E5E7EB"))
LEFT = Alignment(horizontal="left", vertical="center", indent=1)
RIGHT = Alignment(horizontal="right", vertical="center", indent=1)


@dataclass(frozen=True, slots=True)
class Value:
    """A cell's content, with its note, link and formatting."""

    content: str | date | Money | None
    note: str | None = None
    link: str | None = None
    font: Font | None = None
    fill: str | None = None
    right: bool = False


class Style(NamedTuple):
    number_format: str
    right: bool
    font: Font | None
    fill: str | None


def put(sheet: Worksheet, row: int, column: int, value: Value) -> Cell:
    cell = sheet.cell(row, column)
    assert isinstance(cell, Cell)
    _apply_style(cell, _write(cell, value))
    return cell


def _write(cell: Cell, value: Value) -> Style:
    content, number_format, font = value.content, "General", value.font
    if isinstance(content, Money):
        cell.value, number_format = content.rounded, money_format(content.currency)
    elif isinstance(content, date):
        cell.value, number_format = content, "yyyy-mm-dd"
    elif content is not None:
        cell.value = writable(content)
        cell.data_type = "s"  # Else a name that starts with "=" would be a formula.
    if value.link and cell.row <= MAX_LINKS:
        inside = value.link.startswith("#") and Hyperlink(cell.coordinate, location=value.link[1:])
        cell.hyperlink, font = inside or value.link, font or LINK
    if value.note:
        cell.comment = Comment(writable(value.note), "Subsentry", width=340, height=50 + width_of(value.note) // 2)
    return Style(number_format, value.right or isinstance(content, Money), font, value.fill)


def _apply_style(cell: Cell, style: Style) -> None:
    cell.number_format, cell.alignment = style.number_format, RIGHT if style.right else LEFT
    if style.font:
        cell.font = style.font
    if style.fill:
        cell.fill = PatternFill("solid", fgColor=style.fill)


def table(sheet: Worksheet, header: Sequence[str], rows: Sequence[Sequence[Value]], top: int = 1) -> None:
    for column, title in enumerate(header, start=1):
        below = [row[column - 1] for row in rows]
        right = any(value.right or isinstance(value.content, Money) for value in below)
        put(sheet, top, column, Value(title, font=HEADER, fill=INK, right=right))
        # The filter's arrow covers the end of a header.
        widest = max([width_of(title) + 3, *(width_of(str(value.content or "")) for value in below)])
        dimension = sheet.column_dimensions[get_column_letter(column)]
        dimension.width = max(min(widest + 3, MAX_COLUMN_WIDTH), dimension.width if top > 1 else 0)
    sheet.row_dimensions[top].height = 24
    _body(sheet, rows, top + 1)


def _body(sheet: Worksheet, rows: Sequence[Sequence[Value]], top: int) -> None:
    """Write a table's rows. openpyxl is slow to look a style up, so a cell copies it from the first that had it."""
    styles: dict[Style, object] = {}
    for number, values in enumerate(rows, start=top):
        sheet.row_dimensions[number].height = 20
        for column, value in enumerate(values, start=1):
            cell: Any = sheet.cell(number, column)
            style = _write(cell, value)
            if cached := styles.get(style):
                cell._style = copy(cached)
            else:
                _apply_style(cell, style)
                cell.border = RULE
                styles[style] = cell._style


def freeze_and_filter(sheet: Worksheet) -> None:
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = sheet.dimensions
    sheet.print_title_rows = "1:1"


def set_up_page(sheet: Worksheet, label: str | None) -> None:
    page: Any = sheet
    page.sheet_view.showGridLines = False
    page.page_setup.orientation, page.page_setup.fitToHeight = "landscape", 0
    page.sheet_properties.pageSetUpPr.fitToPage = True
    if label:
        page.oddHeader.center.text = writable(label)[:200].replace("&", "&&")  # "&" starts a header code.


def money_format(currency: str) -> str:
    places = decimal_places(currency)
    return f'#,##0{"." if places else ""}{"0" * places} "{"".join(filter(str.isalpha, currency))}"'


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def clipped(text: str, width: int = MAX_COLUMN_WIDTH - 3) -> str:
    if width_of(text) <= width:
        return text
    text = text[:width]
    while width_of(text) >= width:
        text = text[:-1]
    return text.rstrip() + "…"
