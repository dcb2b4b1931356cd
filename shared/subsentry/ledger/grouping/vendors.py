"""Sorts evidence by vendor, joining the names that belong to one vendor."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date

from subsentry.catalogue.services import service
from subsentry.ledger.grouping.evidence import Evidence, evidence_in, in_order
from subsentry.model import Kind, Source

MAX_DAYS_TO_FIRST_BILL = 35
TRADE_WORDS = re.compile(
    "(?:software|systems|technologies|technology|solutions|services|group|holdings|international|europe|ireland|uk)+$"
)


def by_vendor(sources: Iterable[Source], today: date) -> dict[str, list[Evidence]]:
    vendors: dict[str, list[Evidence]] = defaultdict(list)
    for item in evidence_in(sources, today):
        vendors[item.vendor].append(item)
    for longer, shorter in _longer_names(vendors).items():
        vendors[shorter] += vendors.pop(longer)
    for name, known in dict(_misnamed(vendors)).items():
        vendors[known] += vendors.pop(name)
    for collector, vendor in _collectors(vendors).items():
        vendors[vendor] += (replace(item, collected=True) for item in vendors.pop(collector))
    return {vendor: in_order(vendors[vendor]) for vendor in sorted(vendors)}


def _longer_names(vendors: dict[str, list[Evidence]]) -> dict[str, str]:
    """Map a vendor's longer names to its shortest: one sender that signs as "Acme" and "Acme Cloud" is one vendor."""
    domains: dict[str, set[str]] = defaultdict(set)
    for vendor, evidence in vendors.items():
        for item in evidence:
            finding = item.finding
            # A firm's shop is not the vendor of its plans.
            if item.source.sender and not (finding.via or finding.catalogue_id or finding.recurring is False):
                domains[item.source.sender.rpartition("@")[2]].add(vendor)
    shortest = dict(_contracting_names(vendors))
    for _domain, names in sorted(domains.items()):
        for name in names:
            if prefix := next((name[:end] for end in range(3, len(name)) if name[:end] in names), None):
                shortest.setdefault(name, prefix)
    # Longest first, so that a chain of names ends up under its shortest.
    return {name: shortest[name] for name in sorted(shortest, key=lambda name: (-len(name), name))}


def _misnamed(vendors: dict[str, list[Evidence]]) -> Iterator[tuple[str, str]]:
    """Pair a name seen only on notices with a known service for which the same address quotes the same price."""

    def quotes(vendor: str) -> set[tuple[object, ...]]:
        direct = [item for item in vendors[vendor] if item.source.sender and not item.finding.via]
        return {(item.source.sender, p) for item in direct for p in (item.finding.price, item.finding.old_price) if p}

    known = {quote: vendor for vendor in sorted(vendors) if service(vendor) for quote in quotes(vendor)}
    for vendor in (v for v in vendors if not service(v) and all(i.kind is not Kind.CHARGE for i in vendors[v])):
        yield from ((vendor, known[quote]) for quote in quotes(vendor) if quote in known)


def _contracting_names(vendors: dict[str, list[Evidence]]) -> Iterator[tuple[str, str]]:
    """Pair a name seen only on contracts ("Acme Software") with the bills' ("Acme"). Two that both bill are two."""
    for name, evidence in vendors.items():
        short = TRADE_WORDS.sub("", name)
        if short != name and short in vendors and all(item.kind is Kind.CONTRACT for item in evidence):
            yield name, short


def _collectors(vendors: dict[str, list[Evidence]]) -> dict[str, str]:
    """Map a firm that only bills to the vendor of a contract with no bills: by its number, or its exact fee."""
    kinds = {vendor: {item.kind for item in evidence} for vendor, evidence in vendors.items()}
    unbilled = (vendor for vendor in sorted(vendors) if Kind.CHARGE not in kinds[vendor])
    found = {}
    for contract in (item for vendor in unbilled for item in vendors[vendor] if item.kind is Kind.CONTRACT):
        billers = [vendor for vendor in sorted(vendors) if Kind.CONTRACT not in kinds[vendor]]
        matching = [vendor for vendor in billers if _collects_for(in_order(vendors[vendor]), contract)]
        if len(matching) == 1 and contract.vendor in vendors:
            found[matching[0]] = contract.vendor
    return found


def _collects_for(evidence: list[Evidence], contract: Evidence) -> bool:
    terms, bills = contract.finding, [item for item in evidence if item.kind is Kind.CHARGE]
    if terms.account and len(terms.account) > 3 and any(bill.finding.account == terms.account for bill in bills):
        return True
    if len(bills) < 2 or service(bills[0].vendor) or not terms.price:
        return False
    begins = (bills[0].day - (terms.start or contract.day)).days
    return 0 <= begins <= MAX_DAYS_TO_FIRST_BILL and all(bill.finding.price == terms.price for bill in bills[:3])
