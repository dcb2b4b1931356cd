"""Finds invoice and account numbers, plans and seats. The ledger matches on these, so a doubtful one is left out."""

import re
from itertools import takewhile

from subsentry.extraction.rules.page.captions import is_generic, texts_after
from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Passage, Place, Quoted
from subsentry.text.domains import brand_of
from subsentry.text.meanings import Event, Meaning, Name, Price

MAX_PLAN_LENGTH = 60
MAX_LETTERS_BETWEEN = 8
_NUMBER = re.compile(r"[A-Za-z0-9][A-Za-z0-9_./-]{2,39}(?![\w@*•])(?!\s\d)")
_NOT_A_NUMBER = re.compile(r"(?:\d+[.,]\d\d|\d\d?[/.-]20\d\d|20\d\d)(?![\w/-])(?!\.\w)")  # 9.99, 03/2026, 2026
_DOMAIN = re.compile(r"(?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,24}(?![\w@])", re.IGNORECASE)
_BRACKETS = re.compile(r"\([^()]*\)")
_COUNT_BEFORE = re.compile(r"(?<![\d.,])(\d{1,5})(?: \D{1,12} \d{1,5})? ?$")  # "12", or "3 of your 12"
_PLAN_END = re.compile(r"\s[-–—|·]\s|[,;:]|\.\s|\s[x×]\s?\d|\s\d")


def invoice_number(page: Page) -> Quoted[str] | None:
    return _number(page, Name.INVOICE) or _number(page, Name.RECEIPT)


def account(page: Page) -> Quoted[str] | None:
    lines = [(passage, _DOMAIN.match(text), is_field) for passage, text, is_field in texts_after(page, Name.DOMAIN)]
    named = {domain[0].lower() for _, domain, _ in lines if domain}
    for passage, domain, is_field in lines:
        if domain and (is_field or (passage.is_heading and len(named) == 1)):
            return Quoted(domain[0].lower(), passage.quote())
    return _renewing_domain(page) or _number(page, Name.ACCOUNT)


def _renewing_domain(page: Page) -> Quoted[str] | None:
    """Find the one domain name that a sentence says will renew, as in `otter.example is set to auto-renew`."""
    found = {
        match[0].lower(): passage.quote()
        for passage in page.saying(Event.RENEWAL)
        for match in _DOMAIN.finditer(passage.text)
        if passage.text[: match.start()][-1:] in ("", " ") and _starts_a_renewal(passage, match.end())
        if match[0].islower() and brand_of(match[0]) not in (page.document.sender or "")
    }
    return Quoted(*next(iter(found.items()))) if len(found) == 1 else None


def _starts_a_renewal(passage: Passage, position: int) -> bool:
    return any(0 <= hit.start - position <= MAX_LETTERS_BETWEEN for hit in passage.find(Event.RENEWAL))


def plan(page: Page) -> Quoted[str] | None:
    for passage, text, is_field in texts_after(page, Name.PLAN):
        if is_field and not passage.says(Event.OFFER) and (name := plan_name(page, text)):
            return Quoted(name, passage.quote())
    return None


def plan_name(page: Page, text: str) -> str | None:
    """Return a plan's name without the dates, amounts and quantities that would make it another plan next month."""
    passage = page.passage_of(_BRACKETS.sub("", text).strip())
    words = _PLAN_END.split(passage.text[: min((start for start, _ in passage.value_spans), default=None)])[0].split()
    name = " ".join(takewhile(lambda word: not _is_month(page, word), words)).strip(" -–—.(")
    if not name or len(name) > MAX_PLAN_LENGTH or name[0].isdigit() or name[0].islower() or not _is_name(page, name):
        return None
    return name


def _is_name(page: Page, name: str) -> bool:
    """Whether it can name a plan. `Premium` can, though it would not name a vendor."""
    passage = page.passage_of(name)
    is_label = passage.says(Price.AMOUNT, Price.TOTAL, Price.PRICE)
    return not is_label and (passage.says(Name.TIER) or not is_generic(page, name))


def _is_month(page: Page, word: str) -> bool:
    return bool(page.passage_of(f"1 {word} 2000").dates)


def seats(page: Page, meaning: Meaning) -> Quoted[int] | None:
    for passage in page.down_to(Place.BODY):
        for hit in passage.find(meaning):
            count = _COUNT_BEFORE.search(passage.text[: hit.start]) if hit.follows else None
            if count and not passage.says(Event.OFFER, Price.OTHER):
                return Quoted(int(count[1]), passage.quote(hit.start))
    for passage, text, is_field in texts_after(page, meaning):
        if is_field and text.isdecimal() and len(text) <= 5:
            return Quoted(int(text), passage.quote())
    return None


def _number(page: Page, meaning: Meaning) -> Quoted[str] | None:
    for passage, text, _ in texts_after(page, meaning):
        match = _NUMBER.match(text.lstrip("#"))
        number = match[0].rstrip("./-") if match else ""
        if sum(map(str.isdigit, number)) >= 2 and not _is_date_or_amount(page, text):
            return Quoted(number, passage.quote())
    return None


def _is_date_or_amount(page: Page, text: str) -> bool:
    passage = page.passage_of(text)
    first_word = len(text.split()[0].rstrip(".,"))
    whole = (start == 0 and end >= first_word for start, end in passage.value_spans)
    return any(whole) or bool(_NOT_A_NUMBER.match(text))
