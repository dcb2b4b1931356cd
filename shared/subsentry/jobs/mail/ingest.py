"""Turn a file's bytes into findings, and those into a source to store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from subsentry.extraction import PARSER_VERSION
from subsentry.extraction.extractor import Extraction, Extractor, Reason
from subsentry.extraction.rules.extractor import RuleExtractor
from subsentry.extraction.screening import screen
from subsentry.extraction.validator import validate
from subsentry.importers.importer import import_file
from subsentry.importers.lists.importer import Listing
from subsentry.importers.statements.lines import Export
from subsentry.importers.statements.printed import WHAT_TO_EXPORT, is_printed_statement
from subsentry.importers.statements.selection import worth_keeping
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
    Statement,
    TryAgain,
    _,
    lacks_its_date,
)
from subsentry.reading import Preview, open_file
from subsentry.reading.document import Document, Unreadable
from subsentry.reading.formats.tables import table_suffix
from subsentry.text.domains import brand_of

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
    export: Export | None = None
    """Set for a bank statement, which is never stored whole."""

    @property
    def unsure(self) -> bool:
        return self.doubt is not None or any(map(lacks_its_date, self.findings))

    @property
    def billing_like(self) -> bool:
        return self.reason not in (Reason.NOT_BILLING, Reason.OWN, Reason.STATEMENT)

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
            name=_file_name(document),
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

    def statement(self, document: Document, export: Export, settings: Settings) -> Statement:
        debits = tuple(worth_keeping(export.payments, settings.lookback_start(self.day)))
        first, last = min(export.days), min(max(export.days), self.day)
        return Statement(document.id, _file_name(document), export.account, first, last, self.at, self.day, debits)


def _file_name(document: Document) -> str:
    return document.name.replace("\\", "/").rpartition("/")[2][:MAX_HEADER_LENGTH]


def readings_of(
    data: bytes, name: str, settings: Settings, extractor: Extractor | None = None, *, quick: bool = False
) -> list[Reading]:
    """Take one file through the pipeline: parse, screen, extract, validate.

    With `quick`, mail that screening refuses is not laid out, and so has only its subject. Raises `Unreadable`, also
    for a fault of our own: one strange mail must not end a scan of ten years.
    """
    try:
        if imported := import_file(data, name, settings):
            return [_imported(imported, Document(data, table_suffix(data, name) or "", name))]
        extractor = extractor or RuleExtractor(settings.home_currency)
        readings = (_reading(preview, settings, extractor, quick) for preview in open_file(data, name))
        return [each for reading in readings for each in _attached_statements(reading, settings) or [reading]]
    except (TryAgain, Unreadable):
        raise
    except Exception as error:
        cause = _("Subsentry failed on it ({error}). Please report this.", error=type(error).__name__)
        raise Unreadable(cause) from error


def _imported(imported: Listing | Export, document: Document) -> Reading:
    if isinstance(imported, Export):
        return Reading(document, reason=Reason.STATEMENT, problems=imported.problems, export=imported)
    findings, problems = _valid(imported.findings), tuple(imported.problems)
    return Reading(document, findings, None if findings or problems else Reason.NOT_BILLING, problems)


def _attached_statements(reading: Reading, settings: Settings) -> list[Reading]:
    """Read the statements in a mail that says nothing itself. A stranger's must not count, so the user must send it."""
    document, found = reading.document, []
    if reading.findings or not document.files:
        return []
    is_by_hand = document.forwarded or not brand_of(document.sender) or document.sender == document.recipient
    for name, data in document.files if is_by_hand else ():
        try:
            if isinstance(export := import_file(data, name, settings), Export):
                found.append(_imported(export, Document(data, "", name)))
        except Unreadable as error:
            problem = _("{name}: {cause}", name=name, cause=error.cause)
            found.append(Reading(document, reason=Reason.STATEMENT, problems=[problem]))
    return found


def _reading(preview: Preview, settings: Settings, extractor: Extractor, quick: bool) -> Reading:
    head = preview.head
    if head.suffix != ".eml" and is_printed_statement(head.rows):
        return Reading(head, reason=Reason.STATEMENT, problems=[WHAT_TO_EXPORT])
    if reason := screen(preview, settings.billing_words):
        problems = [NO_PICTURES] if reason is Reason.PICTURE else []
        return Reading(preview.head if quick else preview.lay_out(), reason=reason, problems=problems)
    document = preview.lay_out()
    if document.own:
        return Reading(document, reason=Reason.OWN)
    reading = Reading(document).with_extraction(extractor.extract(document))
    if not reading.findings and any(is_printed_statement(each.rows) for each in document.attachments):
        return Reading(document, reason=Reason.STATEMENT, problems=[WHAT_TO_EXPORT] if document.forwarded else [])
    return reading


def _valid(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple(filter(None, map(validate, findings)))


def within_lookback(reading: Reading, settings: Settings, today: date) -> bool:
    findings = (*reading.findings, *(reading.doubt.guesses if reading.doubt else ()))
    days = [(finding.date or reading.document.date or today, finding) for finding in findings]
    return any(day >= settings.lookback_start(today) or _still_matters(finding, day, today) for day, finding in days)


def _still_matters(finding: Finding, day: date, today: date) -> bool:
    """Whether an old finding counts: it is paid up, an entry, a contract, or a cancellation, which may end one."""
    if finding.kind in (Kind.CONTRACT, Kind.CANCELLATION, Kind.ENTRY):
        return True
    covered = finding.period is not None and (today - day).days <= finding.period.days + 1
    return covered or (finding.next_date is not None and finding.next_date >= today)
