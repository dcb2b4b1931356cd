"""Findings with their days, in an order that does not depend on how they arrived."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache

from subsentry.language.names import vendor_key
from subsentry.model.finding import Finding, Kind
from subsentry.model.period import Period
from subsentry.model.source import Channel, Source

EARLIEST, LATEST = date(1990, 1, 1), date(2100, 1, 1)
LONGEST_PERIOD = Period(30, "Y")
# A mail can be dated tomorrow, where its sender lives.
CLOCK_SKEW = timedelta(days=2)
FURTHEST_DEBIT = timedelta(days=45)


name_key = lru_cache(maxsize=4096)(vendor_key)


@dataclass(frozen=True, slots=True)
class Evidence:
    finding: Finding
    source: Source
    day: date
    doubtful: bool = False
    """It may belong to another row of the same vendor."""

    @property
    def kind(self) -> Kind:
        return self.finding.kind

    @property
    def vendor(self) -> str:
        return self.finding.catalogue_id or name_key(self.finding.service)

    @property
    def typed(self) -> bool:
        return self.source.channel is Channel.TYPED or self.kind is Kind.ENTRY

    @property
    def listed(self) -> bool:
        """A line of an imported list."""
        return self.kind is Kind.ENTRY and self.source.channel is not Channel.TYPED

    @property
    def order(self) -> tuple[date, float, str, str, str]:
        """By day. Within a day, what the user typed comes last, in the order that it was typed."""
        typed_at = self.source.first_seen.timestamp() if self.typed else 0.0
        return self.day, typed_at, self.source.id, self.finding.plan or "", str(self.finding.price)


def in_order(evidence: Iterable[Evidence]) -> list[Evidence]:
    return sorted(evidence, key=lambda item: item.order)


def evidence_in(sources: Iterable[Source], today: date) -> Iterator[Evidence]:
    for source in {source.id: source for source in sources}.values():
        for finding in map(_plausible, source.findings):
            sent = source.date if source.date and EARLIEST <= source.date <= LATEST else None
            day = finding.date or sent or _undated(finding, source)
            if sent and day > sent + FURTHEST_DEBIT:
                day = sent
            if min(day, sent or day) <= today + CLOCK_SKEW:
                yield Evidence(finding, source, day)


def _undated(finding: Finding, source: Source) -> date:
    """A contract is as old as its terms, not as its scan, so its bills outrank it."""
    return min(finding.start, source.seen_on) if finding.kind is Kind.CONTRACT and finding.start else source.seen_on


def _plausible(finding: Finding) -> Finding:
    """One absurd value must not stop the arithmetic for every other row."""
    absurd = (
        [
            name
            for name in ("date", "next_date", "due", "start")
            if (day := getattr(finding, name)) and not EARLIEST <= day <= LATEST
        ]
        + [
            name
            for name in ("period", "term", "first_term", "notice")
            if (period := getattr(finding, name)) and period.days > LONGEST_PERIOD.days
        ]
        + [
            name
            for name in ("price", "old_price", "next_price")
            if (price := getattr(finding, name)) and not (price.amount.is_finite() and abs(price.amount) < 10**12)
        ]
    )
    return replace(finding, **dict.fromkeys(absurd)) if absurd else finding  # type: ignore[arg-type]
