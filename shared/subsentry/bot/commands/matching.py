"""Match a typed name to the ledger's rows."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from subsentry.catalogue.services import find_service
from subsentry.ledger.build import Ledger
from subsentry.model import Subscription
from subsentry.text.names import vendor_key, words_of

MIN_SIMILARITY = 0.7


def exact_rows(ledger: Ledger, name: str) -> list[Subscription]:
    """Return the rows that the name spells exactly. Ended or ignored ones count only if no listed one does."""
    key, known = vendor_key(name), find_service(name)
    for rows in (ledger.listed, ledger.rows, ledger.ignored):
        whole = [row for row in rows if row.distinction and vendor_key(row.name) == key]
        named = [row for row in rows if vendor_key(row.service) == key or (known and known.id == row.catalogue_id)]
        if whole or named:
            return whole or named
    return []


def rows_named(ledger: Ledger, name: str) -> list[Subscription]:
    """Return the rows that the name spells, else those whose names it begins: `Ironworks` for `Ironworks Fitness`."""
    words = words_of(name[:200])
    return exact_rows(ledger, name) or [
        row for row in ledger.listed if words_of(row.service)[: len(words) or 99] == words
    ]


def several_rows(ledger: Ledger, names: Sequence[str]) -> list[Subscription]:
    """Return a row for each name, or none unless each names one."""
    found = [rows_named(ledger, name) for name in names if name]
    return [rows[0] for rows in found] if all(len(rows) == 1 for rows in found) else []


def named_in_part(ledger: Ledger, name: str) -> list[Subscription]:
    """Return listed rows with these whole words in name, plan or account: `Headspace` in `Headspace Jahresabo`."""
    wanted = f" {' '.join(words_of(name[:200]))} "
    return [
        row
        for row in ledger.listed
        if any(text and wanted in f" {' '.join(words_of(text))} " for text in (row.service, row.plan, row.account))
    ]


def near_rows(ledger: Ledger, name: str) -> Sequence[Subscription]:
    key = vendor_key(name[:200])

    def similarity(row: Subscription) -> float:
        own = vendor_key(row.service)
        shorter, longer = sorted((key, own), key=len)
        return 1.0 if len(shorter.encode()) >= 3 and shorter in longer else SequenceMatcher(None, key, own).ratio()

    in_part = named_in_part(ledger, name)
    near = [row for row in ledger.rows if similarity(row) >= MIN_SIMILARITY or row in in_part]
    return sorted(near, key=lambda row: (not row.listed, -similarity(row)))
