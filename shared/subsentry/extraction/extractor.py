"""Reads a document's body and attachments, and puts its findings together."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from subsentry.extraction import contacts, references
from subsentry.extraction.apple import read_apple
from subsentry.extraction.bounds import bounded
from subsentry.extraction.facts import Facts, PageReader
from subsentry.extraction.go_betweens import GoBetween, go_between_of
from subsentry.extraction.google_play import read_google_play
from subsentry.extraction.page import Page, lay_out
from subsentry.extraction.passage import Quoted
from subsentry.extraction.patreon import read_patreon
from subsentry.extraction.screening import is_dismissed, looks_like_billing
from subsentry.extraction.senders import is_a_person
from subsentry.extraction.vendors import is_hearsay, is_passed_on, third_party, vendor_of
from subsentry.language.catalogue import Service, find_service
from subsentry.language.names import without_legal_form
from subsentry.model.finding import Finding, Kind
from subsentry.reading.document import Document

LAYOUTS: dict[str | None, Callable[[PageReader, Facts], list[Facts]]] = {
    "apple": read_apple,
    "google_play": read_google_play,
    "patreon": read_patreon,
}
_TAGLINE = re.compile(r":\s|\s[-–—|]\s")


def extract(document: Document, home_currency: str | None = None, extra_words: Sequence[str] = ()) -> list[Finding]:
    """One finding for each subscription that the document reports on."""
    if document.own or not looks_like_billing(document, extra_words) or is_dismissed(document):
        return []
    body = PageReader(lay_out(document, document.rows or document.plain_rows, home_currency))
    if body.refuses():
        return []
    reader, facts = body, _read(body)
    for attachment in document.attachments:
        attached = PageReader(lay_out(document, attachment.rows, home_currency))
        more = None if attached.refuses() else _read(attached)
        if more and _replaces(more, facts):
            reader, facts = attached, more
        elif more and facts:
            # A covering note's passing mention of money does not outrank the invoice's own total.
            facts = (
                _completed(more, facts)
                if attached.has_total and not body.has_total and _value(more, "kind") is _value(facts, "kind")
                else _completed(facts, more)
            )
    if not facts:
        return []
    via, resold = go_between_of(body.page), None
    if via and via.layout == "marketplace":
        resold = third_party(reader.page, via)
        via = via if resold else None
    facts |= {"service": resold or vendor_of(reader.page, via, _value(facts, "kind"))}
    facts |= {} if is_passed_on(reader.page, _value(facts, "kind")) else _contacts(body.page, via)
    if not via and not reader.lists_a_total and _is_only_talk(reader, facts):
        return []
    layout = LAYOUTS.get(via.layout if via else None)
    items = layout(reader, facts) if layout else [facts]
    return [finding for item in items if (finding := _finding(item, via, reader.page.language))]


def _is_only_talk(reader: PageReader, facts: Facts) -> bool:
    """News of a well-known service from somebody else, or a person who writes of a bill that is not the reader's."""
    page, name = reader.page, _value(facts, "service") or ""
    if known := find_service(name):
        return is_hearsay(page, known)
    told = reader.cues.passages_of(_value(facts, "kind"))
    is_addressed = any(passage.says("tone.yours") and passage.amounts for passage in told)
    return name == page.document.sender_name and is_a_person(page) and not is_addressed


def _read(reader: PageReader) -> Facts | None:
    facts, page = reader.facts(), reader.page
    return facts and facts | {
        "plan": references.plan(page),
        "account": references.account(page),
        "invoice": references.invoice_number(page),
        "seats": references.seats(page, "name.seats"),
        "unused_seats": references.seats(page, "name.unused_seats"),
    }


def _value(facts: Facts, field: str) -> Any:
    quoted = facts.get(field)
    return quoted.value if quoted else None


def _replaces(attached: Facts, body: Facts | None) -> bool:
    """An attachment stands in for a covering note. General terms, which have no date, never do."""
    if _value(attached, "kind") is Kind.CONTRACT:
        return bool(attached["next_date"] or attached["start"]) and (body is None or not body.get("invoice"))
    return body is None


def _completed(body: Facts, attached: Facts) -> Facts:
    if _value(body, "kind") is not _value(attached, "kind"):
        return body
    known = {field: quoted for field, quoted in body.items() if quoted}
    return attached | known


def _contacts(page: Page, via: GoBetween | None) -> Facts:
    """A go-between's address does not reach the vendor."""
    if page.document.failed_dmarc:
        return {}
    from_via = via is not None and via.wrote(page.document)
    return {"cancel_url": contacts.cancel_url(page), "contact": None if from_via else contacts.contact(page)}


def _finding(facts: Facts, via: GoBetween | None, language: str) -> Finding | None:
    named = facts["service"]
    if named is None:
        return None
    name = without_legal_form(_TAGLINE.split(named.value, maxsplit=1)[0].strip("®©")) or named.value
    known = _catalogued(name, _value(facts, "plan")) or find_service(named.value)
    facts = facts | {"service": Quoted(known.name if known and name.isascii() else name, named.words)}
    read = {field: quoted for field, quoted in facts.items() if quoted}
    finding = Finding(
        **{field: quoted.value for field, quoted in read.items()},
        catalogue_id=known.id if known else None,
        via=via.name if via else None,
        language=language,
        quotes={field: quoted.words for field, quoted in read.items()},
    )
    return bounded(finding)


def _catalogued(name: str, plan: str | None) -> Service | None:
    """A store lists `YouTube` with the plan `YouTube Premium`, and `Claude by Anthropic` with its maker."""
    by_plan = find_service(plan) if plan and plan.startswith(name) else None
    return by_plan or find_service(name) or find_service(name.partition(" by ")[0])
