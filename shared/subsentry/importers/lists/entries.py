"""One finding for each line of a list that is still running."""

import re
from dataclasses import replace
from datetime import date

from subsentry.catalogue.services import find_service
from subsentry.importers.cells import day_in
from subsentry.importers.lists import values
from subsentry.importers.lists.columns import DATES, NAMES, Column, Sheet
from subsentry.importers.lists.words import is_blank, key, length_stated, period_stated, says, store_named
from subsentry.model import Finding, Kind, Money, Period, Phrase, Settings, _
from subsentry.model.bounds import is_plausible
from subsentry.reading.formats.tables import Line
from subsentry.text.currencies import currencies
from subsentry.text.durations import find_periods
from subsentry.text.names import words_of


class Entries:
    """Reads the sheets of one file, and gathers what could not be read."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.findings: list[Finding] = []
        self.problems: list[Phrase] = []
        self._lacks_currency = False

    def read(self, sheet: Sheet) -> None:
        orders = values.day_orders(sheet, self.settings.timezone)
        for line in sheet.lines:
            if _has_ended(sheet, line):
                continue
            has_terms = sheet.text(line, "price") and re.search(r"\d", sheet.text(line, *DATES))
            if has_terms and not sheet.text(line, *NAMES):
                self.problems.append(_("Line {line} has no name and was left out.", line=line.number))
            if not _is_subscription(sheet, line):
                continue
            if _is_shifted(sheet, line):
                self.problems.append(
                    _(
                        "Line {line} has more cells than the header and was left out. "
                        "Put quotes around values that hold a comma.",
                        line=line.number,
                    )
                )
                continue
            self.findings.append(self._finding(sheet, line, orders))

    def _finding(self, sheet: Sheet, line: Line, orders: dict[Column, bool | None]) -> Finding:
        name = sheet.text(line, *NAMES)
        known = find_service(name)
        price, period, price_text = self._cost(sheet, line)
        next_date, date_text = self._next_date(sheet, line, period, orders)
        auto, via = sheet.text(line, "auto"), sheet.text(line, "via")
        plan = sheet.text(line, "plan") or (name if known and key(name) != key(known.name) else "")
        quotes = {
            "service": name,
            "price": price and price_text,
            "period": period and (sheet.text(line, "period") or price_text),
            "next_date": next_date and date_text,
            "notice": sheet.text(line, "notice"),
            "auto_renews": auto,
        }
        finding = Finding(
            Kind.TRIAL if next_date and says(sheet.text(line, "status"), "trial") else Kind.ENTRY,
            known.name if known else name,
            catalogue_id=known.id if known else None,
            via=store_named(via),
            plan=_filled(plan),
            account=_filled(sheet.text(line, "account")),
            price=price,
            period=period,
            next_date=next_date,
            recurring=True,
            auto_renews=True if says(auto, "yes") else False if says(auto, "no") else None,
            notice=self._length(sheet, line, "notice"),
            quotes={field: text for field, text in quotes.items() if text},
        )
        return _with_end(finding, sheet, line, orders)

    def _length(self, sheet: Sheet, line: Line, role: str) -> Period | None:
        """Read a period or notice column. A bare number counts the unit in the title: "Notice (days)"."""
        for column in sheet.having(role):
            text = line.at(column.index).text
            if is_blank(text) or says(text, "no"):
                continue
            readers = (period_stated, length_stated) if role == "period" else (length_stated, period_stated)
            if column.period and (count := _count(text)):
                length: Period | None = Period(count, column.period.unit)
            else:
                length = readers[0](text) or readers[1](text)
            if length and is_plausible(length):
                return length
            self._report_unread(line, text)
        return None

    def _period(self, sheet: Sheet, line: Line) -> Period | None:
        """Read the billing period, times any count column: SubTrackr writes quarterly as `Monthly` and `3`."""
        unit, times = self._length(sheet, line, "period"), sheet.text(line, "count")
        if not unit or is_blank(times) or times == "0":
            return unit
        if (count := _count(times)) and is_plausible(period := Period(unit.count * count, unit.unit)):
            return period
        self._report_unread(line, times)
        return None

    def _cost(self, sheet: Sheet, line: Line) -> tuple[Money | None, Period | None, str]:
        """Return the price, its period and its quote. Of a monthly and a yearly price, take the one billed."""
        period = self._period(sheet, line)
        filled = [column for column in sheet.having("price") if not is_blank(line.at(column.index).text)]
        if not filled:
            return None, period, ""
        column = min(filled, key=lambda each: (each.period not in (None, period), each.period is not None))
        cell = line.at(column.index)
        per = next((found.value for found in find_periods(cell.text)), column.period)
        per = per if per and is_plausible(per) else None
        price = self._price(sheet, line, column)
        if price and per and period and per != period:
            price = Money(price.times(per.times_a_year / period.times_a_year).rounded, price.currency)
        return price, period or per, f"{column.title}: {cell.text} {cell.unit}".strip()

    def _price(self, sheet: Sheet, line: Line, column: Column) -> Money | None:
        cell, stated = line.at(column.index), sheet.text(line, "currency")
        marks = values.marks_of(cell, column, stated)
        currency = values.currency_of(marks, self.settings.home_currency)
        amount = values.amount_in(cell, currency)
        amount = amount if amount is not None and is_plausible(Money(amount, currency or "")) else None
        if amount is None or (not marks and not is_blank(stated)):
            self._report_unread(line, cell.text if amount is None else stated)
            return None
        if currency:
            return Money(amount, currency)
        if amount and not self._lacks_currency:
            self._lacks_currency = True
            self.problems.append(
                _(
                    "Amounts such as “{value}” on line {line} have no clear currency and stay unknown. "
                    "Add a currency column, "
                    "or run “subsentry settings currency {code}” with yours, then scan again.",
                    value=cell.unit + cell.text,
                    line=line.number,
                    code=currencies().shared[marks[0]][0] if marks else "EUR",
                )
            )
        return None

    def _next_date(
        self, sheet: Sheet, line: Line, period: Period | None, orders: dict[Column, bool | None]
    ) -> tuple[date | None, str]:
        for column, day_first in orders.items():
            text, is_past = line.at(column.index).text, column.role in ("last", "start")
            if is_blank(text) or (is_past and not period):
                continue
            day = day_in(text, sheet.language, day_first)
            if not day or not is_plausible(day):
                day = None
                self.problems.append(
                    _(
                        "Line {line}: the date “{value}” is not clear and stays unknown. "
                        "Write it as year-month-day, such as 2026-04-30, then scan again.",
                        line=line.number,
                        value=text,
                    )
                )
            return _renewal_after(day, period) if day and period and is_past else day, f"{column.title}: {text}"
        return None, ""

    def _report_unread(self, line: Line, text: str) -> None:
        self.problems.append(
            _("Line {line}: “{value}” was not understood and stays unknown.", line=line.number, value=text)
        )


def _with_end(finding: Finding, sheet: Sheet, line: Line, orders: dict[Column, bool | None]) -> Finding:
    """Add an end date that stands beside the next payment. With notice or auto-renewal, only a term ends then."""
    ends = (day_in(line.at(c.index).text, sheet.language, orders[c]) for c in sheet.having("end"))
    end = next(filter(None, ends), None)
    if end is None or not sheet.text(line, "next", "due"):
        return finding
    is_a_term = finding.auto_renews or (finding.notice and finding.auto_renews is None)
    return replace(finding, term_end=end) if is_a_term else replace(finding, ends_on=end)


def _renewal_after(paid: date, period: Period) -> date:
    """Return the next renewal, or `paid` if a short month clips it: the ledger would count on from the 28th."""
    following = period.after(paid)
    return paid if period.months and following.day != paid.day else following


def _count(text: str) -> int | None:
    match = re.fullmatch(r"0*([1-9][0-9]{0,2})(?:[.,]00?)?", text)
    return int(match[1]) if match else None


def _filled(text: str) -> str | None:
    return None if is_blank(text) else text


def _is_subscription(sheet: Sheet, line: Line) -> bool:
    """Whether a line is an entry, and not a total, a lone heading or footnote, or the header again."""
    name = sheet.text(line, *NAMES)
    if not words_of(name) or name == sheet.text(sheet.header, *NAMES):
        return False
    if find_service(name):
        return True
    words = [word for word in words_of(name) if not period_stated(word) and word not in ("per", "pro", "par", "cost")]
    is_total = says(" ".join(words) or name, "total") and not sheet.text(line, *DATES)
    return not is_total and sum(bool(cell.text) for cell in line.cells) > 1


def _has_ended(sheet: Sheet, line: Line) -> bool:
    status = re.split(r"[(,:]| (?:on|in|am|zum|le|el) | \d", sheet.text(line, "status"))[0]
    texts = (status, sheet.text(line, "period"), sheet.text(line, "next", "due"))
    return (
        any(says(text, "ended") or says(text, "once") for text in texts)
        or says(sheet.text(line, "active"), "no")
        or says(sheet.text(line, "cancelled"), "yes")
        or _says_ended(sheet.text(line, "notes"))
    )


def _says_ended(note: str) -> bool:
    """Whether a note is like `cancelled June 26`. An `expired card` or `cancelled?` must not hide a live plan."""
    first, _space, rest = note.partition(" ")
    return says(first, "ended") and "?" not in note and (not rest or (len(rest) <= 20 and rest[-1].isdigit()))


def _is_shifted(sheet: Sheet, line: Line) -> bool:
    """Whether an unquoted `9,99` in a comma-separated file has put every later value under the wrong title."""
    if len(line.cells) <= len(sheet.header.cells):
        return False
    pairs = ((line.at(column.index), line.at(column.index + 1)) for column in sheet.having("price"))
    return any(
        whole.number is None and re.search(r"\d$", whole.text) and re.match(r"\d{2,3}(?![\d/-]|\.\d+\.)", rest.text)
        for whole, rest in pairs
    )
