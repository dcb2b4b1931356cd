"""Match a typed name to the ledger's rows."""

import re
from collections.abc import Sequence
from datetime import timedelta
from difflib import SequenceMatcher

from subsentry.bot.parsing.phrasebook import EDGE, listed_in, words
from subsentry.bot.turn import Turn
from subsentry.catalogue.services import find_service
from subsentry.ledger.build import Ledger
from subsentry.model import DAY, YEAR, Subscription
from subsentry.text.names import vendor_key, words_of
from subsentry.text.spelling import lowered

MAX_CHOICES = 8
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


def named_in_part(ledger: Ledger, name: str) -> list[Subscription]:
    """Return listed rows with these whole words in name, plan or account: `Headspace` in `Headspace Jahresabo`."""
    wanted = f" {' '.join(words_of(name[:200]))} "
    return [
        row
        for row in ledger.listed
        if any(text and wanted in f" {' '.join(words_of(text))} " for text in (row.service, row.plan, row.account))
    ]


def row_mentioned(ledger: Ledger, text: str) -> Subscription | None:
    low = lowered(text)
    rows = [row for row in ledger.listed if re.search(f"{EDGE}{re.escape(lowered(row.service))}{EDGE}", low)]
    return rows[0] if len(rows) == 1 else None


def several_rows(ledger: Ledger, names: str) -> list[Subscription]:
    """Return the rows of `Netflix, Spotify and iCloud`, or none unless each name spells one row."""
    found = [exact_rows(ledger, name) for name in listed_in(names)]
    return [rows[0] for rows in found] if all(len(rows) == 1 for rows in found) else []


def near_rows(ledger: Ledger, name: str) -> Sequence[Subscription]:
    key = vendor_key(name[:200])

    def similarity(row: Subscription) -> float:
        own = vendor_key(row.service)
        shorter, longer = sorted((key, own), key=len)
        return 1.0 if len(shorter.encode()) >= 3 and shorter in longer else SequenceMatcher(None, key, own).ratio()

    in_part = named_in_part(ledger, name)
    near = [row for row in ledger.rows if similarity(row) >= MIN_SIMILARITY or row in in_part]
    return sorted(near, key=lambda row: (not row.listed, -similarity(row)))


def name_and_day(turn: Turn, name: str, message: str) -> tuple[str, str]:
    """Split `cancelled Acme on 1 March` into name and ISO day. The day is empty if absent, or the plan's end."""
    terms = turn.terms_in(name)
    day = terms.start or terms.day
    if exact_rows(turn.ledger, name) or not (terms.service and day) or terms.unread:
        return name, DAY.before(turn.today).isoformat() if re.search(words("yesterday"), lowered(message)) else ""
    if re.search(f"{words('end_before')}|{words('end_after')}", lowered(name)):
        return terms.service, ""
    # A day with no year is read as one to come.
    day = YEAR.before(day) if day > turn.today + timedelta(days=31) and str(day.year) not in name else day
    return terms.service, day.isoformat() if day <= turn.today else ""


def name_and_value(ledger: Ledger, text: str) -> tuple[str, str]:
    """Split the `Acme 12.99` of a fix into the longest name that spells a row, and the value."""
    ends = [len(text), *(at for at in reversed(range(len(text))) if text[at] == " ")]
    end = next((at for at in ends if exact_rows(ledger, text[:at])), len(text))
    return text[:end], text[end + 1 :]
