import io
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.xml.constants import SHEET_MAIN_NS

from subsentry.reading import Unreadable, limits
from subsentry.reading.formats.tables import sheets_in


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def with_rows(xml):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved(Workbook()))) as source, zipfile.ZipFile(file, "w") as archive:
        parts = {name: source.read(name) for name in source.namelist()}
        parts["xl/worksheets/sheet1.xml"] = (
            f"<worksheet xmlns='{SHEET_MAIN_NS}'><sheetData>{xml}</sheetData></worksheet>"
        )
        for name, data in parts.items():
            archive.writestr(name, data)
    return file.getvalue()


def lines(data):
    return [(line.number, [cell.text for cell in line.cells]) for sheet in sheets_in(data, ".xlsx") for line in sheet]


def test_a_far_row_keeps_its_number_and_its_columns():
    assert lines(with_rows('<row r="900000"><c r="C900000"><v>5</v></c></row>')) == [(900000, ["", "", "5"])]


def test_a_formula_gives_its_last_value():
    assert lines(with_rows("<row><c><f>B1*12</f><v>60</v></c></row>")) == [(1, ["60"])]


def test_a_text_in_pieces_is_joined_without_its_reading_aid():
    text = '<is><r><t>東京</t></r><r><t>ガス</t></r><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></is>'
    assert lines(with_rows(f'<row><c t="inlineStr">{text}</c></row>')) == [(1, ["東京ガス"])]


def test_dates_count_from_1904_where_the_workbook_says_so():
    book = Workbook()
    book.epoch = MAC_EPOCH
    book.active.append([date(2026, 4, 3), True])
    assert lines(saved(book)) == [(1, ["2026-04-03", "True"])]


def test_a_date_past_the_calendar_is_an_error_value():
    book = Workbook()
    book.active.cell(1, 1, 1e15).number_format = "yyyy-mm-dd"
    assert lines(saved(book)) == [(1, ["#VALUE!"])]


def test_a_price_typed_as_text_keeps_the_currency_of_its_cell():
    book = Workbook()
    book.active.cell(1, 1, "15,49").number_format = "#,##0.00 [$€-407]"
    assert next(next(sheets_in(saved(book), ".xlsx"))).cells[0].unit == "€"


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    with pytest.raises(Unreadable, match="limit of 1000 cells"):
        lines(with_rows(f"<row>{'<c><v>1</v></c>' * 1001}</row>"))


@pytest.mark.parametrize(
    "xml", ["<row>", '<row><c t="s"><v>7</v></c></row>', "<row><c><v>a</v></c></row>", '<row r="1e400"/>']
)
def test_a_damaged_sheet_is_refused(xml):
    with pytest.raises(Unreadable, match="damaged"):
        lines(with_rows(xml))
