"""The workbook's sheet for the next twelve months: what is expected each month, as a table and a chart."""

from collections import Counter, defaultdict
from datetime import date
from decimal import Decimal
from typing import Any

from openpyxl.chart import BarChart, Reference
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from subsentry.catalogue.rates import convert, rates_date
from subsentry.i18n.translator import Translator
from subsentry.model import DAY, MONTH, YEAR, Money, _
from subsentry.reports import cells
from subsentry.reports.cells import Value
from subsentry.reports.contents import Contents


def write_forecast(sheet: Worksheet, contents: Contents, tr: Translator) -> None:
    expected: dict[tuple[date, str], Decimal] = defaultdict(Decimal)
    payments = [(day, price) for row in contents.rows for day in row.upcoming if (price := row.price_on(day))]
    for day, price in payments:
        expected[day.replace(day=1), price.currency] += price.amount
    currencies = [currency for currency, _count in Counter(price.currency for _day, price in payments).most_common()]
    charted = contents.settings.home_currency or next(iter(currencies), "")
    with_rate = [currency for currency in currencies if convert(Money(Decimal(1), currency), charted)]
    converts = any(currency != charted for currency in with_rate)

    def month_row(month: date) -> list[Value]:
        sums = [Money(expected[month, currency], currency) for currency in currencies]
        together = sum((part.amount for money in sums if (part := convert(money, charted))), Decimal(0))
        return [Value(tr.month(month)), *map(Value, sums), *([Value(Money(together, charted))] * converts)]

    months = _months_from(contents.today)
    header = [tr(_("Month")), *currencies, *([tr(_("Together in {currency}", currency=charted))] * converts)]
    cells.table(sheet, header, [month_row(month) for month in months])

    notes = [_("An estimate at today's prices. Trials count as if kept; rows with no date or amount are left out.")]
    if converts:
        notes.append(_("{currencies} are added up at ECB rates of {day}.", currencies=with_rate, day=rates_date()))
    for number, note in enumerate(notes, start=len(months) + 3):
        cells.put(sheet, number, 1, Value(tr(note), font=cells.MUTED))
    if currencies:
        column, currency = (len(header), charted) if converts else (2, currencies[0])
        title = tr(_("Expected each month, in {currency}", currency=currency))
        sheet.add_chart(_chart(sheet, title, column, len(months)), f"{get_column_letter(len(header) + 2)}1")


def _months_from(today: date) -> list[date]:
    """Return the first day of each month in the coming year. Twelve months from the middle of one touch thirteen."""
    last = DAY.before(YEAR.after(today))
    return [month for n in range(13) if (month := MONTH.after(today.replace(day=1), n)) <= last]


def _chart(sheet: Worksheet, title: str, column: int, months: int) -> BarChart:
    chart: Any = BarChart()
    chart.title, chart.legend, chart.gapWidth = title, None, 50
    chart.title.overlay = False
    chart.width, chart.height = 20, 9.8
    chart.add_data(Reference(sheet, min_col=column, min_row=1, max_row=months + 1), titles_from_data=True)
    chart.set_categories(Reference(sheet, min_col=1, min_row=2, max_row=months + 1))
    chart.series[0].graphicalProperties.solidFill = cells.INK
    chart.x_axis.delete = chart.y_axis.delete = False  # Excel hides both axes unless told.
    chart.y_axis.number_format, chart.y_axis.scaling.min = "#,##0", 0
    chart.y_axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="E5E7EB"))
    assert isinstance(chart, BarChart)
    return chart
