"""Turn a file's bytes into findings, and those into a source to store."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from subsentry.extraction import PARSER_VERSION
from subsentry.extraction.extractor import Extractor, Reason
from subsentry.extraction.rules.extractor import RuleExtractor
from subsentry.extraction.screening import screen
from subsentry.extraction.validator import validate
from subsentry.importers.lists import read_list
from subsentry.model import Channel, Envelope, Finding, Kind, Phrase, Settings, Source, TryAgain, _
from subsentry.reading import Preview, open_file
from subsentry.reading.document import Document, Unreadable

MAX_HEADER_LENGTH = 300


@dataclass(frozen=True, slots=True)
class Reading:
    """A document with its findings, or the reason that it has none."""

    document: Document
    findings: Sequence[Finding] = ()
    reason: Reason | None = None
    problems: Sequence[Phrase] = ()

    @property
    def billing_like(self) -> bool:
        return self.reason is not Reason.NOT_BILLING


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
            name=document.name.replace("\\", "/").rpartition("/")[2][:MAX_HEADER_LENGTH],
            sender=document.sender and document.sender[:MAX_HEADER_LENGTH],
            subject=document.subject and document.subject[:MAX_HEADER_LENGTH],
            date=document.date,
            forwarded=document.forwarded,
            label=document.label,
            envelope=self.envelope,
        )


def readings_of(
    data: bytes, name: str, settings: Settings, extractor: Extractor | None = None, *, quick: bool = False
) -> list[Reading]:
    """Take one file through the pipeline: parse, screen, extract, validate.

    With `quick`, mail that screening refuses is not laid out, and so has only its subject. Raises `Unreadable`, also
    for a fault of our own: one strange mail must not end a scan of ten years.
    """
    try:
        if listing := read_list(data, name, settings):
            findings, problems = _valid(listing.findings), listing.document.problems
            return [Reading(listing.document, findings, None if findings or problems else Reason.NOT_BILLING, problems)]
        extractor = extractor or RuleExtractor(settings.home_currency)
        return [_reading(preview, settings, extractor, quick) for preview in open_file(data, name)]
    except (TryAgain, Unreadable):
        raise
    except Exception as error:
        cause = _("Subsentry failed on it ({error}). Please report this.", error=type(error).__name__)
        raise Unreadable(cause) from error


def _reading(preview: Preview, settings: Settings, extractor: Extractor, quick: bool) -> Reading:
    if reason := screen(preview, settings.billing_words):
        return Reading(preview.head if quick else preview.lay_out(), reason=reason)
    document = preview.lay_out()
    if document.own:
        return Reading(document, reason=Reason.NOT_BILLING)
    extraction = extractor.extract(document)
    findings = _valid(extraction.findings)
    # A locked attachment only matters where it may have held what we came for.
    complete = findings and all(finding.price for finding in findings)
    return Reading(document, findings, extraction.reason, () if complete else document.problems)


def _valid(findings: Sequence[Finding]) -> list[Finding]:
    return list(filter(None, map(validate, findings)))


def within_lookback(reading: Reading, settings: Settings, today: date) -> bool:
    start = settings.lookback_start(today)
    days = [(finding.date or reading.document.date or today, finding) for finding in reading.findings]
    return any(day >= start or _still_matters(finding, day, today) for day, finding in days)


def _still_matters(finding: Finding, day: date, today: date) -> bool:
    """Whether an old finding counts: it is paid up, an entry, a contract, or a cancellation, which may end one."""
    if finding.kind in (Kind.CONTRACT, Kind.CANCELLATION, Kind.ENTRY):
        return True
    covered = finding.period is not None and (today - day).days <= finding.period.days + 1
    return covered or (finding.next_date is not None and finding.next_date >= today)
