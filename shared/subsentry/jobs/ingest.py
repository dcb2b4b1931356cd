"""From bytes to stored findings."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from subsentry.extraction import PARSER_VERSION, extract, looks_like_billing
from subsentry.extraction.lists import read_list
from subsentry.model.finding import Finding, Kind
from subsentry.model.phrase import Phrase, _
from subsentry.model.settings import Settings
from subsentry.model.source import Channel, Envelope, Source
from subsentry.reading import read
from subsentry.reading.document import Document, Unreadable

LONGEST_HEADER = 300


@dataclass(frozen=True, slots=True)
class Reading:
    document: Document
    findings: Sequence[Finding]
    billing_like: bool
    problems: Sequence[Phrase] = ()


@dataclass(frozen=True, slots=True)
class Arrival:
    """How and when documents came in."""

    channel: Channel
    at: datetime
    day: date
    envelope: Envelope | None = None

    def source(self, reading: Reading) -> Source:
        document = reading.document
        return Source(
            id=document.id,
            suffix=document.suffix,
            channel=self.channel,
            first_seen=self.at,
            seen_on=self.day,
            findings=tuple(reading.findings),
            parser=PARSER_VERSION,
            name=document.name.replace("\\", "/").rpartition("/")[2][:LONGEST_HEADER],
            sender=document.sender and document.sender[:LONGEST_HEADER],
            subject=document.subject and document.subject[:LONGEST_HEADER],
            date=document.date,
            forwarded=document.forwarded,
            label=document.label,
            envelope=self.envelope,
        )


def readings_of(data: bytes, name: str, settings: Settings) -> list[Reading]:
    """Raises `Unreadable`, also for a fault of our own: one strange mail must not end a scan of ten years."""
    try:
        if listing := read_list(data, name, settings):
            problems = listing.document.problems
            return [Reading(listing.document, listing.findings, bool(listing.findings or problems), problems)]
        return [_reading(document, settings) for document in read(data, name)]
    except Unreadable:
        raise
    except Exception as error:
        cause = _("Subsentry failed on it ({error}). Please report this.", error=type(error).__name__)
        raise Unreadable(cause) from error


def _reading(document: Document, settings: Settings) -> Reading:
    if not looks_like_billing(document, settings.billing_words):
        return Reading(document, (), billing_like=False)
    findings = extract(document, settings.home_currency, settings.billing_words)
    # A locked attachment only matters where it may have held what we came for.
    complete = findings and all(finding.price for finding in findings)
    return Reading(document, findings, True, () if complete else document.problems)


def within_lookback(reading: Reading, settings: Settings, today: date) -> bool:
    start = settings.lookback_start(today)
    days = [(finding.date or reading.document.date or today, finding) for finding in reading.findings]
    return any(day >= start or _still_matters(finding, day, today) for day, finding in days)


def _still_matters(finding: Finding, day: date, today: date) -> bool:
    """Old mail counts while it is paid up. An old cancellation counts too, as it may end an old contract."""
    if finding.kind in (Kind.CONTRACT, Kind.CANCELLATION, Kind.ENTRY):
        return True
    covered = finding.period is not None and (today - day).days <= finding.period.days + 1
    return covered or (finding.next_date is not None and finding.next_date >= today)
