"""The one check that every finding passes before it is stored, whoever read it."""

from dataclasses import replace
from typing import Any

from subsentry.model import Finding
from subsentry.model.bounds import MAX_NAME_LENGTH, bounded
from subsentry.reading.formats.rows import clean

NAMES = ("service", "plan", "account", "invoice")
MAX_ADDRESS_LENGTHS = {"cancel_url": 2000, "contact": 254}


def validate(finding: Finding) -> Finding | None:
    """Tidy a finding's names, and make any value out of bounds unknown. With no service left it is no finding."""
    changes: dict[str, Any] = {}
    for field in NAMES:
        changes[field] = clean(getattr(finding, field) or "")[:MAX_NAME_LENGTH].rstrip() or None
    for field, limit in MAX_ADDRESS_LENGTHS.items():
        address = getattr(finding, field) or ""
        changes[field] = address if address.isprintable() and 0 < len(address) <= limit else None  # Never half a link.
    finding = bounded(replace(finding, **changes))
    quotes = {field: words for field, words in finding.quotes.items() if getattr(finding, field) is not None}
    return replace(finding, quotes=quotes) if finding.service else None
