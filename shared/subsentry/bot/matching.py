"""Which row a typed name means."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from subsentry.bot.entries import start_in
from subsentry.bot.intents import Action, Intent
from subsentry.bot.tongue import EDGE, words
from subsentry.bot.turn import Turn
from subsentry.language.catalogue import find_service
from subsentry.language.names import words_of
from subsentry.language.spelling import lowered
from subsentry.ledger.book import Ledger
from subsentry.ledger.evidence import name_key
from subsentry.model.subscription import Subscription

MOST_CHOICES = 8
NEAR = 0.7


def exact_rows(ledger: Ledger, name: str) -> list[Subscription]:
    """Rows that the name spells exactly. One that is over is meant only if none is listed."""
    key, known = name_key(name), find_service(name)
    for rows in (ledger.listed, ledger.rows, ledger.ignored):
        whole = [row for row in rows if row.distinction and name_key(row.name) == key]
        named = [row for row in rows if name_key(row.service) == key or (known and known.id == row.catalogue_id)]
        if whole or named:
            return whole or named
    return []


def named_in_part(ledger: Ledger, name: str) -> list[Subscription]:
    """Listed rows with these whole words in their name, plan or account: `Headspace` for `Headspace Jahresabo`."""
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
    """For `Netflix, Spotify and iCloud`. Nothing unless each name spells one row."""
    parts = re.split(f"[,、&]|{words('conjunction')}", lowered(names))
    found = [exact_rows(ledger, part) for part in map(str.strip, parts) if part]
    return [rows[0] for rows in found] if all(len(rows) == 1 for rows in found) else []


def near_rows(ledger: Ledger, name: str) -> Sequence[Subscription]:
    key = name_key(name[:200])

    def likeness(row: Subscription) -> float:
        own = name_key(row.service)
        shorter, longer = sorted((key, own), key=len)
        return 1.0 if len(shorter.encode()) >= 3 and shorter in longer else SequenceMatcher(None, key, own).ratio()

    in_part = named_in_part(ledger, name)
    near = [row for row in ledger.rows if likeness(row) >= NEAR or row in in_part]
    return sorted(near, key=lambda row: (not row.listed, -likeness(row)))


def name_and_value(turn: Turn, intent: Intent) -> tuple[str, str]:
    """The name and the value in `cancelled Acme on 1 March` and `fix Acme 12.99`."""
    name = intent.argument
    if intent.action is Action.CANCELLED:
        terms = start_in(turn, name)
        if terms.service and terms.start and terms.start <= turn.today:
            return terms.service, terms.start.isoformat()
    elif intent.action is Action.FIX and not intent.field and not intent.other:
        for space in reversed([at for at, char in enumerate(name) if char == " "]):
            if exact_rows(turn.ledger, name[:space]):
                return name[:space], name[space + 1 :]
    return name, intent.other
