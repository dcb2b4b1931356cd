"""Reads a document's body and attachments, and puts its findings together."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from subsentry.catalogue.platforms import Platform, find_platform
from subsentry.catalogue.services import Service, find_service
from subsentry.extraction.extractor import Extraction, Reason
from subsentry.extraction.rules.facts import Facts
from subsentry.extraction.rules.fields import references
from subsentry.extraction.rules.page.layout import Page, lay_out
from subsentry.extraction.rules.page.passage import Quoted
from subsentry.extraction.rules.page_reader import PageReader
from subsentry.extraction.rules.stores.apple import read_apple
from subsentry.extraction.rules.stores.google_play import read_google_play
from subsentry.extraction.rules.stores.patreon import read_patreon
from subsentry.extraction.rules.vendor import contacts
from subsentry.extraction.rules.vendor.names import is_hearsay, is_passed_on, third_party, vendor_of
from subsentry.extraction.rules.vendor.senders import is_a_person
from subsentry.model import Finding, Kind
from subsentry.reading.document import Document
from subsentry.text.meanings import Name, Tone
from subsentry.text.names import without_legal_form

LAYOUTS: dict[str | None, Callable[[PageReader, Facts], list[Facts]]] = {
    "apple": read_apple,
    "google_play": read_google_play,
    "patreon": read_patreon,
}
_TAGLINE = re.compile(r":\s|\s[-–—|]\s")


@dataclass(frozen=True, slots=True)
class RuleExtractor:
    home_currency: str | None = None

    def extract(self, document: Document) -> Extraction:
        """Read one finding for each subscription that the document reports on."""
        body = PageReader(lay_out(document, document.rows, self.home_currency))
        if body.refuses():
            return Extraction(reason=Reason.OTHER_TOPIC)
        attached = (PageReader(lay_out(document, each.rows, self.home_currency)) for each in document.attachments)
        reader, facts = _best_reading(body, attached)
        if not facts:
            return Extraction(reason=Reason.NOT_UNDERSTOOD)
        via, facts = _with_vendor(facts, body.page, reader.page)
        if not via and not reader.lists_a_total and _is_only_talk(reader, facts):
            return Extraction(reason=Reason.OTHER_TOPIC)
        layout = LAYOUTS.get(via.layout if via else None)
        items = layout(reader, facts) if layout else [facts]
        findings = tuple(finding for item in items if (finding := _finding(item, via, reader.page.language)))
        return Extraction(findings, None if findings else Reason.NOT_UNDERSTOOD)


def _best_reading(body: PageReader, attachments: Iterable[PageReader]) -> tuple[PageReader, Facts | None]:
    """Combine the facts of the body and the attachments, and return them with the page that leads."""
    reader, facts = body, _read(body)
    for attached in attachments:
        more = None if attached.refuses() else _read(attached)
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
    facts = replace(facts, service=resold or vendor_of(page, via, kind))
    if document.failed_dmarc or is_passed_on(page, kind):
        return via, facts
    # A platform's address does not reach the vendor.
    contact = None if via and via.wrote(document.sender, document.sender_name) else contacts.contact(body)
    return via, replace(facts, cancel_url=contacts.cancel_url(body), contact=contact)


def _is_only_talk(reader: PageReader, facts: Facts) -> bool:
    """Whether it is a third party's news of a known service, or a person writing of somebody else's bill."""
    page, name = reader.page, facts.service.value if facts.service else ""
    if known := find_service(name):
        return is_hearsay(page, known)
    told = reader.cues.passages_of(facts.kind.value)
    is_addressed = any(passage.says(Tone.YOURS) and passage.amounts for passage in told)
    return name == page.document.sender_name and is_a_person(page) and not is_addressed


def _read(reader: PageReader) -> Facts | None:
    facts, page = reader.facts(), reader.page
    return facts and replace(
        facts,
        plan=references.plan(page),
        account=references.account(page),
        invoice=references.invoice_number(page),
        seats=references.seats(page, Name.SEATS),
        unused_seats=references.seats(page, Name.UNUSED_SEATS),
    )


def _replaces(attached: Facts, body: Facts | None) -> bool:
    """Whether an attachment's facts replace the covering note's. General terms, which have no date, never do."""
    if attached.kind.value is Kind.CONTRACT:
        return bool(attached.next_date or attached.start) and (body is None or not body.invoice)
    return body is None


def _finding(facts: Facts, via: Platform | None, language: str) -> Finding | None:
    named = facts.service
    if named is None:
        return None
    name = without_legal_form(_TAGLINE.split(named.value, maxsplit=1)[0].strip("®©")) or named.value
    known = _catalogued(name, facts.plan.value if facts.plan else None) or find_service(named.value)
    read = replace(facts, service=Quoted(known.name if known and name.isascii() else name, named.words)).known
    return Finding(
        **{field: quoted.value for field, quoted in read.items()},
        catalogue_id=known.id if known else None,
        via=via.name if via else None,
        language=language,
        quotes={field: quoted.words for field, quoted in read.items()},
    )


def _catalogued(name: str, plan: str | None) -> Service | None:
    """Look a service up by plan (`YouTube Premium`), by name, or without its maker (`Claude by Anthropic`)."""
    by_plan = find_service(plan) if plan and plan.startswith(name) else None
    return by_plan or find_service(name) or find_service(name.partition(" by ")[0])
