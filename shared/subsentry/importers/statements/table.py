"""Reads a statement that is a table. What neither the file nor the settings settle is asked, never guessed."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from subsentry.importers.cells import mark_in
from subsentry.importers.statements.cells import currency_mark, day_of, days_in, side_of, signed_amount, without_time
from subsentry.importers.statements.columns import DATES, MONEY, SAMPLE_LINES, Layout, is_date
from subsentry.importers.statements.lines import Export, Outgoing
from subsentry.importers.statements.words import cell_meaning, meanings_in
from subsentry.model import Phrase, Settings, _
from subsentry.reading.document import Unreadable
from subsentry.reading.formats.tables import Line
from subsentry.text.currencies import currencies
from subsentry.text.locale import Locale, customary_order
from subsentry.text.written_dates import written_dates
from subsentry.text.zones import country_of

UNCLEAR_DATES = _(
    "Its dates can be read day first or month first. Say which, and send it again: "
    "“/settings dates dmy” or “mdy”; at a terminal, “subsentry settings dates dmy”."
)
UNCLEAR_SIGN = _(
    "It does not show which amounts are spending. Say which, and send it again: "
    "“/settings spending negative” or “positive”; at a terminal, “subsentry settings spending negative”."
)
CURRENCY_OF_LANGUAGE = {"ja": "JPY", "ko": "KRW", "zh": "CNY"}
MAX_CONTINUATIONS = 3
MAX_PROBLEMS = 5


@dataclass(slots=True)
class _Entry:
    """A dated line with an amount."""

    line: Line
    when: str
    amount: Decimal
    side: str | None
    """`out`, `in` or `neither`, where the line says so apart from its sign."""
    more: list[str] = field(default_factory=list)
    """Text that runs on in the lines below."""


def read_table(layout: Layout, lines: Sequence[Line], settings: Settings) -> Export | None:
    """Read a statement's payments, or return None if it has no line with a date and an amount."""
    entries = _entries(layout, lines)
    if not entries:
        return None
    day_first = _is_day_first(layout, entries, settings)
    dated = [(day, entry) for entry in entries if (day := day_of(entry.when, layout.language, day_first))]
    spent = -1 if _spending_is_negative(layout, entries, settings) else 1
    paid = [(day, entry) for day, entry in dated if entry.amount and _is_out(entry, spent)]
    payments = [
        Outgoing(
            day, abs(entry.amount), _currency(layout, entry.line), _texts(layout, entry), _kind(layout, entry.line)
        )
        for day, entry in paid
    ]
    titles = [layout.title(column).casefold() for column in range(len(layout.header.cells))] if layout.header else []
    account = hashlib.sha256(repr(list(filter(None, titles)) or layout.roles).encode()).hexdigest()[:12]
    return Export(account, [day for day, _entry in dated], payments, _unread(layout, lines))


def _entries(layout: Layout, lines: Sequence[Line]) -> list[_Entry]:
    entries: list[_Entry] = []
    dates, texts, previous = _date_column(layout, lines), layout.having("payee", "text"), None
    for line in lines:
        amount, side = _amount(layout, line)
        if amount is None and previous and not line.at(dates).text and len(previous.more) < MAX_CONTINUATIONS:
            previous.more += (line.at(column).text for column in texts)
            continue
        is_pending = any(cell_meaning(line.at(column).text) == "pending" for column in layout.having("status", "type"))
        previous = None
        if amount is not None and not is_pending and is_date(line.at(dates), layout.language):
            entries.append(previous := _Entry(line, without_time(line.at(dates).text), amount, side))
    edges = [entry for entry in (*entries[:1], *entries[-1:]) if _says("balance", layout, entry)]
    return [entry for entry in entries if not any(entry is edge for edge in edges)]


def _unread(layout: Layout, lines: Sequence[Line]) -> list[Phrase]:
    """Name the dated lines whose amount is something other than a number."""
    money, dates = layout.having(*MONEY), layout.having(*DATES)
    cells = ((line, line.at(column)) for line in lines for column in money if len(line.at(column).text) > 1)
    return [
        _("Line {line}: “{text}” is not an amount.", line=line.number, text=cell.text[:40])
        for line, cell in cells
        if signed_amount(cell) is None and cell.text.strip("-–") and is_date(line.at(dates[0]), layout.language)
    ][:MAX_PROBLEMS]


def _date_column(layout: Layout, lines: Sequence[Line]) -> int:
    """Return the column with the day of the purchase: by its title, else the one that is most often the earliest."""
    columns = next(found for role in DATES if (found := layout.having(role)))
    earliest: Counter[int] = Counter()
    for line in lines[:SAMPLE_LINES] if len(columns) > 1 else ():
        for day_first in (True, False):
            days = [day_of(without_time(line.at(column).text), layout.language, day_first) for column in columns]
            if all(days) and len(set(days)) > 1:
                earliest[columns[days.index(min(filter(None, days)))]] += 1
    return max(columns, key=earliest.__getitem__)


def _amount(layout: Layout, line: Line) -> tuple[Decimal | None, str | None]:
    if layout.having("debit") and (layout.having("credit") or not layout.having("amount")):
        out, into = (next((signed_amount(line.at(c)) for c in layout.having(role)), None) for role in MONEY[1:])
        return (out, "out") if out else (into if into is not None else out, "in")
    cell = line.at(_amount_column(layout, line))
    said = next((cell_meaning(line.at(column).text) or "neither" for column in layout.having("direction")), None)
    return signed_amount(cell), said or side_of(cell)


def _amount_column(layout: Layout, line: Line) -> int:
    """Return the first that is filled: an account in two currencies has a column for each."""
    columns = layout.having("amount")
    return next((column for column in columns if line.at(column).text), columns[0])


def _is_out(entry: _Entry, spent: int) -> bool:
    return entry.side == "out" if entry.side else entry.amount * spent > 0


def _is_day_first(layout: Layout, entries: Sequence[_Entry], settings: Settings) -> bool:
    """Settle 03/04: by a date that has one reading, by which reading hangs together, or by whose statement it is."""
    texts = {entry.when for entry in entries}
    as_dmy, as_mdy = (days_in(texts, layout.language, day_first) for day_first in (True, False))
    differing = [t for t in texts if day_of(t, layout.language, True) != day_of(t, layout.language, False)]
    if not differing:
        return True
    proofs = {_proven_order(text) for text in texts} - {None}
    if len(proofs) == 1:
        return proofs == {True}
    if settings.day_first is not None:
        return settings.day_first
    # Different payees are not all paid on the same day of different months.
    spans = [(max(days) - min(days)).days for days in (as_dmy, as_mdy)]
    if len(texts) > 2 and len({_texts(layout, entry) for entry in entries}) > 2 and max(spans) > 5 * min(spans):
        return spans[0] < spans[1]
    currency = _currency(layout, entries[0].line)
    if all("." in text for text in differing) or currency in ("AUD", "CHF", "EUR", "GBP", "INR", "NZD", "SGD"):
        return True
    if (custom := customary_order("", Locale(layout.language, country_of(settings.timezone)))) is None:
        raise Unreadable(UNCLEAR_DATES)
    return custom


def _proven_order(text: str) -> bool | None:
    found = [each.value for each in written_dates(text, None) if each.value.either_order]
    return next((each.day > 12 for each in found if (each.day > 12) != (each.month > 12)), None)


def _spending_is_negative(layout: Layout, entries: Sequence[_Entry], settings: Settings) -> bool:
    """Tell the sign of spending: from a salary or a repayment, from the balance, or from most lines having it."""
    unmarked = [entry for entry in entries if entry.side is None and entry.amount][:SAMPLE_LINES]
    negative = sum(entry.amount < 0 for entry in unmarked)
    income = Counter(entry.amount > 0 for entry in unmarked if _says("income", layout, entry))
    if not negative and not income:
        return False
    if negative == len(unmarked):
        return True
    if len(unmarked) >= 10 and negative and not len(unmarked) / 4 < negative < len(unmarked) * 3 / 4:
        by_majority = 2 * negative > len(unmarked)
        if not income or income[by_majority] >= income[not by_majority] or len(unmarked) >= 40:
            return by_majority
    if negative and income[True] != income[False]:
        return income[True] > income[False]
    if negative and (layout.having("balance") or 3 * negative >= 2 * len(unmarked)):
        return True
    if negative and 4 * negative <= len(unmarked):
        return False
    if settings.spending_is_negative is None or (settings.spending_is_negative and not negative):
        raise Unreadable(UNCLEAR_SIGN)
    return settings.spending_is_negative


def _says(meaning: str, layout: Layout, entry: _Entry) -> bool:
    return meaning in meanings_in(" ".join((*_texts(layout, entry), _kind(layout, entry.line))), "lines")


def _texts(layout: Layout, entry: _Entry) -> tuple[str, ...]:
    texts = (*(entry.line.at(column).text for column in layout.having("payee", "text")), *entry.more)
    return tuple(text for text in texts if len(text) > 1)


def _kind(layout: Layout, line: Line) -> str:
    return " ".join(line.at(column).text for column in layout.having("type")).strip()


def _currency(layout: Layout, line: Line) -> str | None:
    """Return the currency that the line or a title names. A bare `$` names none."""
    money = sorted(layout.having(*MONEY), key=lambda column: not line.at(column).text)
    marks = [line.at(column).text for column in layout.having("currency")]
    marks += [currency_mark(line.at(column)) or _mark_in_title(layout.title(column)) or "" for column in money]
    return next((mark for mark in marks if mark in currencies().codes), CURRENCY_OF_LANGUAGE.get(layout.language))


_mark_in_title = lru_cache(maxsize=64)(mark_in)
