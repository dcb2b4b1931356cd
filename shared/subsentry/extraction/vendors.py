"""Whose product the page is about."""

import re
from collections.abc import Iterator
from itertools import chain

from subsentry.extraction.captions import is_generic, leading_name, names, texts_after
from subsentry.extraction.go_betweens import GoBetween
from subsentry.extraction.page import Page
from subsentry.extraction.passage import Passage, Place, Quoted
from subsentry.extraction.senders import brand_of, display_name, domain_of
from subsentry.language.catalogue import mentioned_in, services_at
from subsentry.language.names import vendor_key, without_legal_form

_SUBJECT_TAG = re.compile(r"[\[【]([^\]】]{2,40})[\]】]")


def vendor_of(page: Page, via: GoBetween | None) -> Quoted[str] | None:
    if via and via.sent(page.document.sender):
        return _behind(page, via)
    if not brand_of(page.document.sender):
        return next(chain(_parties(page), _letterhead(page), _named(page), _sender(page)), None)
    return next(chain(_catalogued(page), _sender(page), _named(page), _domain(page)), None)


def _behind(page: Page, via: GoBetween) -> Quoted[str]:
    """A go-between that names nobody else is selling something of its own."""
    own = (Quoted(name, p.quote()) for p in page.down_to(Place.OPENING) for name in via.own if name in p.text)
    found = chain(own, _sender(page), _named(page), _letterhead(page))
    return next((name for name in found if not via.is_called(name.value)), Quoted(via.name, f"From: {via.name}"))


def _catalogued(page: Page) -> Iterator[Quoted[str]]:
    """One domain may sell many products, so the mail has to name the one it means."""
    sold_here = {service.id for service in services_at(domain_of(page.document.sender))}
    if not sold_here:
        return
    for passage in (page.subject, page.passage_of(display_name(page)), *page.down_to(Place.OPENING)[1:]):
        if not passage.says("event.offer"):
            yield from (Quoted(s.name, passage.quote()) for s in mentioned_in(passage.text) if s.id in sold_here)


def _sender(page: Page) -> Iterator[Quoted[str]]:
    name = display_name(page)
    if not name:
        return
    # An employee's name is on neither the domain nor the subject, and the company's is.
    key, brand = vendor_key(name), vendor_key(brand_of(page.document.sender))
    if brand not in key and key not in brand and key not in vendor_key(page.subject.text):
        yield from _spelled_in(page.down_to(Place.OPENING), brand)
    yield Quoted(name, f"From: {page.document.sender_name}")


def _named(page: Page) -> Iterator[Quoted[str]]:
    top, body = page.down_to(Place.OPENING), page.down_to(Place.BODY)
    yield from names(page, "name.merchant", top)
    if (tag := _SUBJECT_TAG.match(page.subject.text)) and not is_generic(page, tag[1]):
        yield Quoted(tag[1], page.subject.quote())
    yield from names(page, "name.product", top)
    yield from names(page, "name.merchant", body)
    yield from names(page, "name.product", body)


def _domain(page: Page) -> Iterator[Quoted[str]]:
    brand = brand_of(page.document.sender)
    yield from _spelled_in(page.down_to(Place.FOOTER), vendor_key(brand))
    yield Quoted(brand.replace("-", " ").title(), f"From: {page.document.sender}")


def _spelled_in(passages: list[Passage], brand: str) -> Iterator[Quoted[str]]:
    """The domain's name as the text writes it: `Harbor Notes` for `harbornotes`."""
    pattern = re.compile(rf"(?<![@./\w]){'[ -]?'.join(map(re.escape, brand))}(?!\w)", re.IGNORECASE)
    for passage in passages:
        if brand and (match := pattern.search(passage.text)) and not match[0].islower():
            yield Quoted(match[0], passage.quote())


def _parties(page: Page) -> Iterator[Quoted[str]]:
    """Of the two sides in `between A and B`, the first that is not called the customer."""
    for passage, text, _ in texts_after(page, "name.party"):
        rest = page.passage_of(text)
        seconds = [hit for hit in rest.find("name.second_party") if leading_name(text[hit.end :].strip())]
        sides = [text[: seconds[0].start], text[seconds[0].end :]] if seconds else [text]
        for side in sides:
            name = leading_name(side.strip())
            if name and not page.passage_of(side).says("name.customer") and not is_generic(page, name):
                yield Quoted(name, passage.quote())


def _letterhead(page: Page) -> Iterator[Quoted[str]]:
    """For a file: the first company that is not the addressee, else a known service, else the top line."""
    lines = [p for p in page.passages[1:] if not any(n.says("name.customer") for n in (p, *p.before[:1], p.above or p))]
    for passage in lines:
        name = leading_name(passage.text.removeprefix("©").lstrip(" 0123456789"))
        if name and without_legal_form(name) != name:
            yield Quoted(name, passage.quote())
    top = [passage for passage in lines if passage.place >= Place.OPENING]
    yield from (Quoted(s.name, p.quote()) for p in (page.subject, *top) for s in mentioned_in(p.text))
    yield from _named(page)
    for passage in top[:3]:
        if leading_name(passage.text) == passage.text and not is_generic(page, passage.text):
            yield Quoted(passage.text, passage.quote())
