"""Findings with their days, in an order that does not depend on how they arrived."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from subsentry.catalogue.services import find_service
from subsentry.model import Channel, Finding, Kind, Source
from subsentry.model.bounds import bounded, is_plausible
from subsentry.text.names import vendor_key

# A mail can be dated tomorrow, where its sender lives.
CLOCK_SKEW = timedelta(days=2)
MAX_POSTING_DAYS = 5
MAX_DEBIT_DELAY = timedelta(days=45)


@dataclass(frozen=True, slots=True)
class Posting:
    """What is known of a charge that is a line of a bank statement."""

    covered_until: date
    receipt: str | None = None
    """The document that reports the same payment."""
    due: date | None = None
    """Its billing day, which the bank's day may be up to five days after."""


@dataclass(frozen=True, slots=True)
class Evidence:
    finding: Finding
    source: Source
    day: date
    doubtful: bool = False
    """It may belong to another row of the same vendor."""
    collected: bool = False
    """It comes from the firm that collects a contract's payments."""
    posting: Posting | None = None

    @property
    def kind(self) -> Kind:
        return self.finding.kind

    @property
    def vendor(self) -> str:
        return vendor_of(self.finding)

    @property
    def typed(self) -> bool:
        return self.source.channel is Channel.TYPED or self.kind is Kind.ENTRY

    @property
    def listed(self) -> bool:
        """Whether it is a line of an imported list."""
        return self.kind is Kind.ENTRY and self.source.channel is not Channel.TYPED

    @property
    def order(self) -> tuple[date, float, str, str, str]:
        """The sort key: by day, and within a day what the user typed last, in the order that it was typed."""
        typed_at = self.source.first_seen.timestamp() if self.typed else 0.0
        return self.day, typed_at, self.source.id, self.finding.plan or "", str(self.finding.price)


def vendor_of(finding: Finding) -> str:
    return finding.catalogue_id or vendor_named(finding.service)


@lru_cache(maxsize=4096)
def vendor_named(name: str) -> str:
    """Look a name up again, as the catalogue may have gained it since the finding was stored."""
    known = find_service(name)
    return known.id if known else vendor_key(name)


def in_order(evidence: Iterable[Evidence]) -> list[Evidence]:
    return sorted(evidence, key=lambda item: item.order)


def evidence_in(sources: Iterable[Source], today: date) -> Iterator[Evidence]:
    """Yield every finding that is not from the future, with its day."""
    first_seen: dict[object, date] = {}
    for source in sorted({source.id: source for source in sources}.values(), key=lambda source: source.seen_on):
        seen_on = first_seen.setdefault(_file_identity(source), source.seen_on)
        sent = source.date if source.date and is_plausible(source.date) else None
        for finding in map(bounded, source.findings):  # A restored export can hold anything.
            day = finding.date or sent or _undated(finding, seen_on)
            if sent and day > sent + MAX_DEBIT_DELAY:
                day = sent
            if min(day, sent or day) <= today + CLOCK_SKEW:
                yield Evidence(finding, source, day)


def _file_identity(source: Source) -> object:
    """Identify the file behind a source. An Outlook file is converted, so its id can differ between releases."""
    is_outlook = (source.name or "").lower().endswith(".msg")
    return (source.name, source.sender, source.subject) if is_outlook else source.id


def _undated(finding: Finding, seen_on: date) -> date:
    """Pick a day for an undated finding. A contract is as old as its terms, not its scan, so bills outrank it."""
    return min(finding.start, seen_on) if finding.kind is Kind.CONTRACT and finding.start else seen_on
