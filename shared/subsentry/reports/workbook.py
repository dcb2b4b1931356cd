"""The renewal workbook: subscriptions, summary, the next twelve months, and every charge."""

from collections.abc import Callable, Mapping, Sequence
from io import BytesIO

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.worksheet import Worksheet

from subsentry.i18n.translator import Translator
from subsentry.model import Charge, Source, State, Status, Subscription, _
from subsentry.reports import cells, wording
from subsentry.reports.cells import Value
from subsentry.reports.contents import Contents, firm_date
from subsentry.reports.forecast import write_forecast
from subsentry.reports.summary import Summary, why_unknown

COLUMNS = (
    _("Vendor"),
    _("What for"),
    _("Amount"),
    _("Period"),
    _("Last charge"),
    _("Next renewal"),
    _("Auto-renews"),
    _("Notice period"),
    _("Status"),
    _("Source"),
)
STATUS_COLOURS = {
    Status.WASTE: ("FDE2E1", "9B1C1C"),
    Status.REVIEW: ("FEF3C7", "854D0E"),
    Status.KEEP: ("DCFCE7", "166534"),
    Status.LAPSED: ("E5E7EB", "374151"),
}
SUMMARY_WIDTH = 96
MAX_QUOTED_LENGTH = 1000

QuotesOf = Callable[[Source], Sequence[Mapping[str, str]]]


def workbook(
    contents: Contents,
    summary: Summary,
    tr: Translator,
    link_to: Callable[[Source], str],
    quotes_of: QuotesOf | None = None,
) -> bytes:
    """Build the workbook. With `quotes_of`, rows link to a sheet that quotes their sources, and that to the files."""
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator = "Subsentry"
    titles = (_("Subscriptions"), _("Summary"), _("Next 12 months"), _("Charges"))
    rows, overview, forecast, charges = sheets = [book.create_sheet(tr(title)) for title in titles]
    if quotes_of:
        sheets.append(book.create_sheet(tr(_("Sources"))))
        link_to = _write_sources(sheets[-1], contents, tr, link_to, quotes_of)
    writer = SheetWriter(contents, tr, link_to)
    writer.subscriptions(rows)
    writer.summary(overview, summary)
    write_forecast(forecast, contents, tr)
    writer.charges(charges)
    for sheet in sheets:
        cells.set_up_page(sheet, summary.alerts[0] if contents.label else None)
    book.save(file := BytesIO())
    return file.getvalue()


def _write_sources(
    sheet: Worksheet, contents: Contents, tr: Translator, link_to: Callable[[Source], str], quotes_of: QuotesOf
) -> Callable[[Source], str]:
    """List every source with the words that were read from it, and return what links to each one's line."""
    rows = []
    for source in contents.sources.values():
        words = dict.fromkeys(words for quotes in quotes_of(source) for words in quotes.values())
        title = Value(cells.clipped(source.title), link=link_to(source))
        rows.append([Value(source.date), Value(source.sender), title, Value(" · ".join(words)[:MAX_QUOTED_LENGTH])])
    cells.table(sheet, [tr(title) for title in (_("Date"), _("Sender"), _("Source"), _("What it says"))], rows)
    lines = {source_id: number for number, source_id in enumerate(contents.sources, start=2)}
    return lambda source: f"#'{sheet.title}'!A{lines[source.id]}"


class SheetWriter:
    def __init__(self, contents: Contents, tr: Translator, link_to: Callable[[Source], str]) -> None:
        self.contents, self.tr, self.link_to = contents, tr, link_to

    def subscriptions(self, sheet: Worksheet) -> None:
        cells.table(sheet, [self.tr(column) for column in COLUMNS], [self._row(row) for row in self.contents.rows])
        cells.freeze_and_filter(sheet)

    def _row(self, row: Subscription) -> list[Value]:
        tr = self.tr
        fill, ink = STATUS_COLOURS[row.status]
        status_font = Font(name="Calibri", size=11, bold=True, color=ink)
        evidence = "\n".join(map(tr, row.reasons or (row.renewal.why,)))
        return [
            Value(row.service, font=cells.BOLD),
            Value(self._what_for(row)),
            self._amount(row),
            Value(wording.capitalised(tr.cadence(row.period))) if row.period else self._unknown(),
            Value(row.last_charge) if row.last_charge else Value(tr(_("None seen")), font=cells.MUTED),
            Value(day) if (day := firm_date(row)) else self._unknown(why_unknown(row, tr)),
            self._not_stated() if row.auto_renews is None else Value(tr(_("Yes") if row.auto_renews else _("No"))),
            self._notice(row),
            Value(tr(wording.STATUSES[row.status]), note=evidence, font=status_font, fill=fill),
            self._source(row.source),
        ]

    def _what_for(self, row: Subscription) -> str:
        trial = _("Free trial") if row.state is State.TRIAL else None
        account = row.account if row.account and row.account == row.distinction else None
        via = _("via {name}", name=row.via) if row.via else None
        what = wording.what_for(row, self.tr) or (not trial and (_("Contract") if row.contract else _("Subscription")))
        return self.tr([part for part in (trial, what, account, via) if part])

    def _amount(self, row: Subscription) -> Value:
        if row.price is None:
            return Value(self.tr(_("UNKNOWN")), self.tr(_("No mail gives an amount.")), font=cells.MUTED, right=True)
        notes = [
            row.rise and row.rise.new.same_price(row.price) and _("It was {price}.", price=row.rise.old),
            row.usage and _("The amount varies; this is the latest."),
            row.price.assumed
            and _("The mail gives only a sign, so {currency} is assumed.", currency=row.price.currency),
        ]
        return Value(row.price, note="\n".join(self.tr(note) for note in notes if note))

    def _notice(self, row: Subscription) -> Value:
        if row.notice is None:
            return self._not_stated()
        deadline = row.renewal.cancel_by if firm_date(row) else None
        text = _("{length} (by {day})", length=row.notice, day=deadline.isoformat()) if deadline else row.notice
        return Value(self.tr(text))

    def _source(self, source: Source) -> Value:
        link = self.link_to(source) if source.id in self.contents.sources else None
        return Value(cells.clipped(source.title), link=link)

    def _unknown(self, why: str | None = None) -> Value:
        return Value(self.tr(_("UNKNOWN")), note=why, font=cells.MUTED)

    def _not_stated(self) -> Value:
        return Value(self.tr(_("Not stated")), font=cells.MUTED)

    def summary(self, sheet: Worksheet, summary: Summary) -> None:
        title = self.tr(_("Subscriptions on {day}", day=self.contents.today))
        warning = Font(name="Calibri", size=11, bold=True, color=STATUS_COLOURS[Status.WASTE][1])
        lines = [[Value(title, font=cells.TITLE)], *([Value(alert, font=warning)] for alert in summary.alerts)]
        for section in summary.sections:
            lines += [[], [Value(section.heading, font=cells.HEADER, fill=cells.INK)]]
            lines += [[Value(cells.clipped(name), font=cells.BOLD), Value(text)] for name, text in section.items]
        lines += [[], *([Value(note, font=cells.MUTED)] for note in summary.notes)]

        names = [cells.width_of(cells.clipped(name)) for section in summary.sections for name, _text in section.items]
        sheet.column_dimensions["A"].width = max([20, *names]) + 4
        sheet.column_dimensions["B"].width = SUMMARY_WIDTH
        for number, line in enumerate(lines, start=1):
            for column, value in enumerate(line, start=1):
                cell = cells.put(sheet, number, column, value)
                cell.alignment = Alignment(horizontal="left", vertical="center", indent=1, wrap_text=True)
                sheet.row_dimensions[number].height = 5 + 15 * (1 + cells.width_of(str(value.content)) // SUMMARY_WIDTH)
            if len(line) == 1:
                sheet.merge_cells(start_row=number, start_column=1, end_row=number, end_column=2)

    def charges(self, sheet: Worksheet) -> None:
        rows = (*self.contents.rows, *self.contents.past)
        charges = [(row, charge) for row in rows for charge in (*row.charges, *row.refunds)]
        charges.sort(key=lambda pair: pair[1].day, reverse=True)
        header = [self.tr(title) for title in (_("Date"), _("Vendor"), _("Amount"), _("Invoice"), _("Source"))]
        cells.table(sheet, header, [self._charge(row, charge) for row, charge in charges])
        cells.freeze_and_filter(sheet)

    def _charge(self, row: Subscription, charge: Charge) -> list[Value]:
        price = charge.price.times(-1) if charge.price and charge.refund and charge.price.amount > 0 else charge.price
        return [
            Value(charge.day),
            Value(row.name),
            Value(price) if price else Value(self.tr(_("UNKNOWN")), font=cells.MUTED, right=True),
            Value(self.tr(_("Refund")) if charge.refund else charge.invoice),
            self._source(charge.source),
        ]
