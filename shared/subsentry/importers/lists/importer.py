"""Read the subscriptions that one file lists. The package's entry point."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from subsentry.importers.lists.columns import NAMES, Sheet, by_content, columns_of, is_list
from subsentry.importers.lists.entries import Entries
from subsentry.importers.lists.own import own_language, own_sheet
from subsentry.importers.lists.wallos import is_wallos, repaired
from subsentry.model import Finding, Phrase, Settings, _
from subsentry.reading.document import Unreadable
from subsentry.reading.formats.tables import Line

MAX_SUBSCRIPTIONS = 1000
# Room for the cancelled ones, headings and totals.
MAX_LINES = 5 * MAX_SUBSCRIPTIONS
MAX_LINES_ABOVE_HEADER = 20
# Enough to show what a column holds.
SAMPLE_LINES = 200
TOO_MANY = _("It lists more than the limit of {limit} subscriptions.", limit=MAX_SUBSCRIPTIONS)
NO_NAMES = _("No column names the subscriptions. Give the list columns such as Name, Price, Period and Next renewal.")


@dataclass(frozen=True, slots=True)
class Listing:
    findings: Sequence[Finding]
    problems: Sequence[Phrase]
    is_a_list: bool


def read_list(sheets: Iterable[Iterable[Line]], settings: Settings) -> Listing:
    entries, lists = Entries(settings), list(_lists(map(iter, sheets)))
    for sheet in lists:
        if not sheet.having(*NAMES):
            entries.problems.append(NO_NAMES)
            continue
        entries.read(sheet)
        if len(entries.findings) > MAX_SUBSCRIPTIONS:
            raise Unreadable(TOO_MANY)
    return Listing(tuple(entries.findings), tuple(entries.problems), bool(lists))


def _lists(sheets: Iterator[Iterator[Line]]) -> Iterator[Sheet]:
    for lines in sheets:
        top = list(islice(lines, MAX_LINES_ABOVE_HEADER))
        roles = [len({column.role for column in columns_of(line)}) for line in top]
        if max(roles, default=0) < 2:
            continue
        at = roles.index(max(roles))
        header, below = top[at], list(islice(chain(top[at + 1 :], lines), MAX_LINES + 1))
        language = own_language(header)
        sheet = own_sheet(header, below, language) if language else _sheet(header, below)
        if language or is_list(sheet):
            if len(below) > MAX_LINES and sheet.having(*NAMES):
                raise Unreadable(TOO_MANY)
            yield sheet
        if language:
            return  # Its other sheets tell of the same subscriptions again.


def _sheet(header: Line, below: list[Line]) -> Sheet:
    body = list(repaired(header, below)) if is_wallos(header) else below
    return Sheet(header, [by_content(column, body[:SAMPLE_LINES]) for column in columns_of(header)], body)
