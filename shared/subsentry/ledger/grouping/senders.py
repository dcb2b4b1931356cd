"""Whose word counts. Only a row's own senders may cancel, postpone or reprice it, or say how to cancel it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from subsentry.catalogue.platforms import find_platform
from subsentry.catalogue.services import services_at
from subsentry.ledger.grouping.evidence import Evidence
from subsentry.model import Kind
from subsentry.text.domains import brand_of, domain_of
from subsentry.text.names import vendor_key


class Origin(NamedTuple):
    """Who a mail is from, as far as can be told."""

    sender: str
    """A registrable domain, or a whole address at a domain that anyone can have one at."""
    failed_dmarc: bool
    is_someone_elses: bool
    """A forward of mail that was sent to another person."""

    @property
    def is_plain(self) -> bool:
        return not (self.failed_dmarc or self.is_someone_elses)


def own_and_foreign(
    vendor: str, evidence: Sequence[Evidence], confirmed: Collection[str]
) -> tuple[list[Evidence], list[Evidence]]:
    """Split a vendor's evidence by whether its sender is the row's own. `confirmed` are documents vouched for."""
    senders = {(item.source.sender, item.source.failed_dmarc, item.source.recipient) for item in evidence}
    if len(senders) == 1:
        return list(evidence), []
    addressees = _addressees(evidence)
    by_origin: dict[Origin, list[Evidence]] = defaultdict(list)
    for item in evidence:
        if item.source.sender and not item.typed:
            by_origin[_origin(item, addressees)].append(item)
    own = _own_origins(vendor, by_origin, evidence, confirmed)
    foreign = {id(i) for origin in by_origin.keys() - own for i in by_origin[origin] if not _stands(i, confirmed)}
    return [item for item in evidence if id(item) not in foreign], [item for item in evidence if id(item) in foreign]


def claims_to_be_the_vendor(item: Evidence) -> bool:
    """Whether foreign mail deserves a question. A friend's does not, nor does the user's own."""
    source = item.source
    return bool(brand_of(source.sender)) and source.sender != source.recipient


def without_contacts(item: Evidence) -> Evidence:
    return replace(item, finding=replace(item.finding, cancel_url=None, contact=None))


def _stands(item: Evidence, confirmed: Collection[str]) -> bool:
    return item.source.id in confirmed or (item.kind is Kind.CANCELLATION and not item.source.vetted)


def _addressees(evidence: Sequence[Evidence]) -> set[str]:
    """Return the addresses that the vendor writes to. Where all its mail was forwarded, that of the first."""
    addressed = [(item.source.forwarded, to) for item in evidence if (to := item.source.recipient)]
    return {to for forwarded, to in addressed if not forwarded} or {to for _forwarded, to in addressed[:1]}


def _origin(item: Evidence, addressees: set[str]) -> Origin:
    source = item.source
    sender = domain_of(source.sender) if brand_of(source.sender) else source.sender or ""
    is_someone_elses = source.forwarded and source.recipient is not None and source.recipient not in addressees
    return Origin(sender, source.failed_dmarc, is_someone_elses)


def _own_origins(
    vendor: str, by_origin: dict[Origin, list[Evidence]], evidence: Sequence[Evidence], confirmed: Collection[str]
) -> set[Origin]:
    """Return the catalogue's senders, platforms, those vouched for, the founder, and any that quote its account."""
    plain = {origin: mail for origin, mail in by_origin.items() if origin.is_plain}
    listed = {origin for origin in plain if any(known.id == vendor for known in services_at(origin.sender))}
    own = listed | {
        origin
        for origin, mail in plain.items()
        if any(item.collected or item.source.id in confirmed or _is_a_platforms(item) for item in mail)
    }
    trusted = [item for item in evidence if item.typed or not item.source.sender]
    trusted += [item for origin in own for item in by_origin[origin]]
    others = {origin: mail for origin, mail in (plain or by_origin).items() if origin not in own}
    if founder := _founder(others, trusted, has_listed=bool(listed)):
        own.add(founder)
        trusted += by_origin[founder]
    accounts = {item.finding.account for item in trusted if item.finding.account and "." not in item.finding.account}
    return own | {origin for origin, mail in plain.items() if any(item.finding.account in accounts for item in mail)}


def _is_a_platforms(item: Evidence) -> bool:
    """Whether it comes from a platform's own address. Anyone can use a platform's name."""
    platform = find_platform(item.source.sender) if item.finding.via else None
    return platform is not None and platform.name == item.finding.via and platform.wrote(item.source.sender, None)


def _founder(others: dict[Origin, list[Evidence]], trusted: Sequence[Evidence], has_listed: bool) -> Origin | None:
    """Return the sender who began the row. A mail's date is easily forged, so its name and its receipts count more."""
    began = min((item.day for item in trusted), default=None)

    def charges(origin: Origin) -> int:
        return min(3, sum(item.kind is Kind.CHARGE for item in others[origin]))

    def is_namesake(origin: Origin) -> bool:
        brand = vendor_key(brand_of(origin.sender))
        return (
            len(brand) > 1
            and "@" not in origin.sender
            and vendor_key(others[origin][0].finding.service).startswith(brand)
        )

    def may_be(origin: Origin) -> bool:
        is_first = began is None or (others[origin][0].day <= began and (charges(origin) > 1 or not has_listed))
        opens = any(item.kind not in (Kind.CANCELLATION, Kind.REFUND) for item in others[origin])
        return (is_first and (opens or began is None)) or (is_namesake(origin) and not has_listed)

    def rank(origin: Origin) -> tuple[bool, bool, int, int]:
        return is_namesake(origin), "@" not in origin.sender, charges(origin), -others[origin][0].day.toordinal()

    return max(sorted(filter(may_be, others)), key=rank, default=None)
