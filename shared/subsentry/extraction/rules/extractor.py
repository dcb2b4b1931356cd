"""Reads a document's body and attachments, and puts its findings together."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from subsentry.catalogue.categories import guess_category
from subsentry.catalogue.platforms import Platform, find_platform
from subsentry.catalogue.services import find_service, services_at
from subsentry.extraction.extractor import Extraction, Reason
from subsentry.extraction.rules.facts import Facts
from subsentry.extraction.rules.fields import references
from subsentry.extraction.rules.guess import guess_at
from subsentry.extraction.rules.page.layout import Page, lay_out
from subsentry.extraction.rules.page.passage import Place, Quoted
from subsentry.extraction.rules.page_reader import PageReader
from subsentry.extraction.rules.stores.apple import read_apple
from subsentry.extraction.rules.stores.google_play import read_google_play
from subsentry.extraction.rules.stores.patreon import read_patreon
from subsentry.extraction.rules.vendor import contacts
from subsentry.extraction.rules.vendor.names import is_hearsay, is_passed_on, third_party, vendor_of
from subsentry.extraction.rules.vendor.senders import is_a_person
from subsentry.extraction.validator import named
from subsentry.model import Doubt, Finding, Kind
from subsentry.reading.document import Document
from subsentry.text.domains import brand_of
from subsentry.text.meanings import Event, Name, Tone

LAYOUTS: dict[str | None, Callable[[PageReader, Facts], list[Facts]]] = {
    "apple": read_apple,
    "google_play": read_google_play,
    "patreon": read_patreon,
}


@dataclass(frozen=True, slots=True)
class RuleExtractor:
    home_currency: str | None = None

    def extract(self, document: Document) -> Extraction:
        """Read one finding for each subscription that the document reports on, or else guess at one."""
        body = PageReader(lay_out(document, document.rows, self.home_currency))
        if body.cues.rules_out(body.total):
            return Extraction(reason=Reason.OTHER_TOPIC)
        if body.refuses():
            return _guessed(body, Reason.PROMOTION)
        attached = (PageReader(lay_out(document, each.rows, self.home_currency)) for each in document.attachments)
        reader, facts = _best_reading(body, attached)
        if not facts:
            return _guessed(body, Reason.NOT_UNDERSTOOD)
        if reader is body:
            facts = _second_look(body, facts)
        via, facts = _with_vendor(facts, body.page, reader.page)
        if not via and not reader.lists_a_total and _is_only_talk(reader, facts):
            return Extraction(reason=Reason.OTHER_TOPIC)
        findings = _findings(facts, via, reader)
        return Extraction(findings) if findings else _guessed(body, Reason.NOT_UNDERSTOOD)


def finding_from(facts: Facts, page: Page) -> Finding | None:
    """Make a finding of another reader's facts. The platform, references, links and addresses are read by the rules."""
    via, facts = _with_vendor(facts.completed_by(_with_references(facts, page)), page, page)
    return named(_finding(facts, via, page.language)) if facts.service else None


def _second_look(reader: PageReader, facts: Facts) -> Facts:
    """Prefer a sure guess at a price rise to a bill or a reminder that has no total: rises are told gently."""
    if facts.kind.value not in (Kind.CHARGE, Kind.RENEWAL_NOTICE) or reader.total or reader.cues.strength(Event.PAID):
        return facts
    guess = None if reader.cues.suggests(Event.RENEWAL) else guess_at(reader, is_advert_like=False)
    is_rise = guess and guess.is_sure and guess.facts.kind.value is Kind.PRICE_CHANGE
    return _with_references(guess.facts, reader.page) if guess and is_rise else facts


def _guessed(reader: PageReader, reason: Reason) -> Extraction:
    """Read a page on which no listed phrase settled anything. Unless its values are telling, it is only unsure."""
    guess = guess_at(reader, is_advert_like=reason is Reason.PROMOTION)
    if guess is None:
        return Extraction(reason=reason)
    via, facts = _with_vendor(_with_references(guess.facts, reader.page), reader.page, reader.page)
    if not via and _is_only_talk(reader, facts):
        return Extraction(reason=Reason.OTHER_TOPIC)
    if guess.is_sure and (findings := _findings(facts, via, reader)):
        return Extraction(findings)
    document = reader.page.document
    name = facts.service or Quoted(document.sender_name or document.sender or document.subject or document.name, "")
    finding = named(_finding(replace(facts, service=name), via, reader.page.language))
    return Extraction((), Reason.NOT_UNDERSTOOD, Doubt.about([finding]))


def _best_reading(body: PageReader, attachments: Iterable[PageReader]) -> tuple[PageReader, Facts | None]:
    """Combine the facts of the body and the attachments, and return them with the page that leads."""
    reader, facts = body, _read(body)
    for attached in attachments:
        more = None if attached.cues.rules_out(attached.total) or attached.refuses() else _read(attached)
        if more and _replaces(more, facts):
            reader, facts = attached, more
        elif more and facts:
            # A covering note's passing mention of money does not outrank the invoice's own total.
            outranks = attached.has_total and not body.has_total and more.kind.value is facts.kind.value
            facts = more.completed_by(facts) if outranks else facts.completed_by(more)
    return reader, facts


def _with_vendor(facts: Facts, body: Page, page: Page) -> tuple[Platform | None, Facts]:
    """Find the platform, and add the service's name and the ways to reach its vendor."""
    document, kind = body.document, facts.kind.value
    via = find_platform(document.sender, document.sender_name, " ".join(passage.text for passage in body.passages))
    resold = None
    if via and via.layout == "marketplace":
        resold = third_party(page, via)
        via = via if resold else None
    facts = replace(facts, service=facts.service or resold or vendor_of(page, via, kind))
    if (
        via
        and facts.service
        and via.is_called(facts.service.value)
        and facts.recurring is None
        and not find_service(via.name)
    ):
        facts = replace(
            facts, recurring=Quoted(False, facts.service.words)
        )  # A wallet that names no seller paid a person.
    if document.failed_dmarc or is_passed_on(page, kind):
        return via, facts
    # A platform's address does not reach the vendor.
    contact = None if via and via.wrote(document.sender, document.sender_name) else contacts.contact(body)
    return via, replace(facts, cancel_url=contacts.cancel_url(body), contact=contact)


def _is_only_talk(reader: PageReader, facts: Facts) -> bool:
    """Whether it is a third party's news of a known service, or a person writing of somebody else's bill."""
    page, name = reader.page, facts.service.value if facts.service else ""
    document = page.document
    if known := find_service(name):
        is_private = document.sender and not (brand_of(document.sender) or document.forwarded or document.attachments)
        return is_hearsay(page, known) or bool(is_private and not services_at(document.sender or ""))
    # A teacher or a landlord may bill in their own name, but gives no trials.
    told = reader.cues.passages_of(facts.kind.value) if facts.kind.value is not Kind.TRIAL else ()
    is_addressed = any(
        passage.says(Tone.YOURS) and passage.amounts and not passage.text.endswith("?") for passage in told
    )
    return name == document.sender_name and is_a_person(page) and not is_addressed


def _read(reader: PageReader) -> Facts | None:
    facts = reader.facts()
    return facts and _with_references(facts, reader.page)


def _with_references(facts: Facts, page: Page) -> Facts:
    return replace(
        facts,
        plan=references.plan(page),
        account=references.account(page),
        invoice=references.invoice_number(page),
        seats=references.seats(page, Name.SEATS),
        unused_seats=references.seats(page, Name.UNUSED_SEATS),
        category=_category(page),
    )


def _category(page: Page) -> Quoted[str] | None:
    title = f"{page.document.sender_name or ''} {page.subject.text}"
    category = guess_category(title, " ".join(passage.text for passage in page.down_to(Place.BODY)[1:]))
    return Quoted(category, page.subject.quote()) if category else None


def _replaces(attached: Facts, body: Facts | None) -> bool:
    """Whether an attachment's facts replace the covering note's. General terms, which have no date, never do."""
    if attached.kind.value is Kind.CONTRACT:
        return bool(attached.next_date or attached.start) and (body is None or not body.invoice)
    return body is None


def _findings(facts: Facts, via: Platform | None, reader: PageReader) -> tuple[Finding, ...]:
    layout = LAYOUTS.get(via.layout if via else None)
    items = layout(reader, facts) if layout else [facts]
    return tuple(named(_finding(item, via, reader.page.language)) for item in items if item.service)


def _finding(facts: Facts, via: Platform | None, language: str) -> Finding:
    values = {field: quoted.value for field, quoted in facts.known.items()}
    quotes = {field: quoted.words for field, quoted in facts.known.items()}
    return Finding(**values, via=via.name if via else None, language=language, quotes=quotes)
