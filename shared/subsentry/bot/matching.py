"""Which row a typed name means."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from subsentry.language.catalogue import find_service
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


def near_rows(ledger: Ledger, name: str) -> Sequence[Subscription]:
    key = name_key(name[:200])

    def likeness(row: Subscription) -> float:
        own = name_key(row.service)
        shorter, longer = sorted((key, own), key=len)
        return 1.0 if len(shorter.encode()) >= 3 and shorter in longer else SequenceMatcher(None, key, own).ratio()

    near = [row for row in ledger.rows if likeness(row) >= NEAR]
    return sorted(near, key=lambda row: (not row.listed, -likeness(row)))
