"""Sorts evidence by vendor, joining the names that belong to one vendor."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date

from subsentry.ledger.grouping.evidence import Evidence, evidence_in, in_order
from subsentry.model import Kind, Source

TRADE_WORDS = re.compile(
    "(?:software|systems|technologies|technology|solutions|services|group|holdings|international|europe|ireland|uk)+$"
)


def by_vendor(sources: Iterable[Source], today: date) -> dict[str, list[Evidence]]:
    vendors: dict[str, list[Evidence]] = defaultdict(list)
    for item in evidence_in(sources, today):
        vendors[item.vendor].append(item)
    for longer, shorter in _longer_names(vendors).items():
        vendors[shorter] += vendors.pop(longer)
    return {vendor: in_order(vendors[vendor]) for vendor in sorted(vendors)}


def _longer_names(vendors: dict[str, list[Evidence]]) -> dict[str, str]:
    """Map a vendor's longer names to its shortest: one sender that signs as "Acme" and "Acme Cloud" is one vendor."""
    domains: dict[str, set[str]] = defaultdict(set)
    for vendor, evidence in vendors.items():
        for item in evidence:
            if item.source.sender and not item.finding.via and not item.finding.catalogue_id:
                domains[item.source.sender.rpartition("@")[2]].add(vendor)
    shortest = dict(_contracting_names(vendors))
    for _domain, names in sorted(domains.items()):
        for name in names:
            if prefix := next((name[:end] for end in range(3, len(name)) if name[:end] in names), None):
                shortest.setdefault(name, prefix)
    # Longest first, so that a chain of names ends up under its shortest.
    return {name: shortest[name] for name in sorted(shortest, key=lambda name: (-len(name), name))}


def _contracting_names(vendors: dict[str, list[Evidence]]) -> Iterator[tuple[str, str]]:
    """Pair a name seen only on contracts ("Acme Software") with the bills' ("Acme"). Two that both bill are two."""
    for name, evidence in vendors.items():
        short = TRADE_WORDS.sub("", name)
        if short != name and short in vendors and all(item.kind is Kind.CONTRACT for item in evidence):
            yield name, short
