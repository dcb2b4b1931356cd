"""Turn a file's bytes into findings, and those into a source to store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from subsentry.extraction import PARSER_VERSION
from subsentry.extraction.extractor import Extraction, Extractor, Reason
from subsentry.extraction.rules.extractor import RuleExtractor
from subsentry.extraction.screening import screen
from subsentry.extraction.validator import validate
from subsentry.importers.lists import read_list
from subsentry.model import (
    Channel,
    Doubt,
    Envelope,
    Finding,
    Kind,
    Phrase,
    Reader,
    Settings,
    Source,
    TryAgain,
    _,
    lacks_its_date,
)
from subsentry.reading import Preview, open_file
from subsentry.reading.document import Document, Unreadable

MAX_HEADER_LENGTH = 300
NO_PICTURES = _(
    "Only a language model can read a picture. Send the mail or the PDF, or copy the picture's text and paste it."
)


@dataclass(frozen=True, slots=True)
class Reading:
    """A document with its findings, or the reason that it has none."""

    document: Document
    findings: tuple[Finding, ...] = ()
    reason: Reason | None = None
    problems: Sequence[Phrase] = ()
    doubt: Doubt | None = None
    read_by: Reader = Reader.RULES

    @property
    def unsure(self) -> bool:
        return self.doubt is not None or any(map(lacks_its_date, self.findings))

    @property
    def billing_like(self) -> bool:
        return self.reason not in (Reason.NOT_BILLING, Reason.OWN)

    @property
    def dismissed(self) -> bool:
        return self.reason in (Reason.OWN, Reason.OTHER_TOPIC, Reason.PROMOTION)

    def with_extraction(self, extraction: Extraction) -> "Reading":
        """Return the document with an extractor's result, validated."""
        findings, doubt = _valid(extraction.findings), extraction.doubt
        guesses = _valid(doubt.guesses) if doubt else ()
        doubt = replace(doubt, guesses=guesses) if doubt and guesses else None
        # A locked attachment only matters where it may have held what we came for.
        complete = findings and all(finding.price for finding in findings)
        problems = () if complete else self.document.problems
        return replace(self, findings=findings, reason=extraction.reason, problems=problems, doubt=doubt)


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
            findings=reading.findings,
            parser=PARSER_VERSION,
            name=document.name.replace("\\", "/").rpartition("/")[2][:MAX_HEADER_LENGTH],
            sender=document.sender and document.sender[:MAX_HEADER_LENGTH],
            subject=document.subject and document.subject[:MAX_HEADER_LENGTH],
            date=document.date,
            forwarded=document.forwarded,
            label=document.label,
            envelope=self.envelope,
            recipient=document.recipient and document.recipient[:MAX_HEADER_LENGTH],
            recipient_name=document.recipient_name and document.recipient_name[:MAX_HEADER_LENGTH],
            spoofed=document.failed_dmarc,
            vetted=True,
            doubt=reading.doubt,
            dismissed=reading.dismissed,
            read_by=reading.read_by,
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
        problems = [NO_PICTURES] if reason is Reason.PICTURE else []
        return Reading(preview.head if quick else preview.lay_out(), reason=reason, problems=problems)
    document = preview.lay_out()
    if document.own:
        return Reading(document, reason=Reason.OWN)
    return Reading(document).with_extraction(extractor.extract(document))


def _valid(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple(filter(None, map(validate, findings)))


def within_lookback(reading: Reading, settings: Settings, today: date) -> bool:
    start = settings.lookback_start(today)
    findings = (*reading.findings, *(reading.doubt.guesses if reading.doubt else ()))
    days = [(finding.date or reading.document.date or today, finding) for finding in findings]
    return any(day >= start or _still_matters(finding, day, today) for day, finding in days)


def _still_matters(finding: Finding, day: date, today: date) -> bool:
    """Whether an old finding counts: it is paid up, an entry, a contract, or a cancellation, which may end one."""
    if finding.kind in (Kind.CONTRACT, Kind.CANCELLATION, Kind.ENTRY):
        return True
    covered = finding.period is not None and (today - day).days <= finding.period.days + 1
    return covered or (finding.next_date is not None and finding.next_date >= today)
