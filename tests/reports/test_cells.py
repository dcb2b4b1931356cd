from datetime import date
from decimal import Decimal

from openpyxl import Workbook

from subsentry.model import Money
from subsentry.reports import cells
from subsentry.reports.cells import Value

VALUES = [
    Value("plain"),
    Value("right", right=True),
    Value("bold", font=cells.BOLD),
    Value("filled", fill="FDE2E1"),
    Value("linked", link="sources/a.eml"),
    Value(date(2026, 3, 9)),
    Value(Money(Decimal(5), "USD")),
    Value(Money(Decimal(5), "JPY")),
]


def look(cell):
    return cell.number_format, cell.alignment.horizontal, cell.font.b, cell.font.u, cell.fill.fgColor.rgb


def test_a_cell_in_a_table_looks_as_it_would_alone():
    sheet = Workbook().active
    cells.table(sheet, ["Title"], [[value] for value in VALUES * 2])
    alone = [look(cells.put(sheet, row, 3, value)) for row, value in enumerate(VALUES, start=1)]
    assert [look(cell) for cell in sheet["A"][1:]] == alone * 2
    assert len(set(alone)) == len(VALUES)


def test_restyling_one_cell_of_a_table_leaves_its_like_alone():
    sheet = Workbook().active
    cells.table(sheet, ["Title"], [[Value("a")], [Value("b")]])
    sheet["A2"].font = cells.BOLD
    assert (sheet["A2"].font.b, sheet["A3"].font.b) == (True, False)
