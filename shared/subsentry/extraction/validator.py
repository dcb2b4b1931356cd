"""The one check that every finding passes before it is stored, whoever read it."""

import re
from dataclasses import replace
from typing import Any

from subsentry.catalogue.services import Service, find_service, mentioned_in
from subsentry.model import Finding
from subsentry.model.bounds import MAX_NAME_LENGTH, bounded
from subsentry.reading.formats.rows import clean
from subsentry.text.names import without_legal_form

TAGLINE = re.compile(r":\s|\s[-–—|]\s|(?<=[一-鿿])[-—](?=[一-鿿])")
# A Chinese firm's legal name has a place and a trade around its brand.
FIRM = re.compile("(?:公司|科技|技术|网络)$")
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


def named(finding: Finding) -> Finding:
    """Strip a tagline and a legal form from the service's name, and look it up in the catalogue."""
    name = without_legal_form(TAGLINE.split(finding.service, maxsplit=1)[0].strip("®©")) or finding.service
    if FIRM.search(name) and (brands := mentioned_in(name)):
        name = brands[0].name_in(name)
    known = _catalogued(name, finding.plan) or find_service(finding.service)
    if known is None:
        return replace(finding, service=name)
    return replace(finding, service=known.name if name.isascii() else name, catalogue_id=known.id)


def _catalogued(name: str, plan: str | None) -> Service | None:
    """Look a service up by plan (`YouTube Premium`), by name, or without its maker (`Claude by Anthropic`)."""
    by_plan = find_service(plan) if plan and plan.startswith(name) else None
    return by_plan or find_service(name) or find_service(name.partition(" by ")[0])
