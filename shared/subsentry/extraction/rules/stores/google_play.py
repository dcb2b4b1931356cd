"""Reads Google Play's mail, whose sentences name the legal seller and whose item line names the app."""

import re
from dataclasses import replace

from subsentry.extraction.rules.facts import Facts
from subsentry.extraction.rules.fields.references import plan_name
from subsentry.extraction.rules.page.captions import is_generic, names
from subsentry.extraction.rules.page.passage import Passage, Place, Quoted
from subsentry.extraction.rules.page_reader import PageReader
from subsentry.model import Kind
from subsentry.text.meanings import Event, Name, Topic

_BRACKETED = re.compile(r"\(((?:[^()]|\([^()]*\))+)\)")  # one level of brackets may stand inside
_SELLER = re.compile(r"(?:by|von|par|de|di|door|por) ")


def read_google_play(reader: PageReader, facts: Facts) -> list[Facts]:
    page, kind = reader.page, facts.kind
    # Its small print speaks of subscriptions on every receipt.
    above = page.passages[: max((price.passage.index for price in reader.prices.all), default=0) + 1]
    is_plan = facts.period or facts.next_date or any(passage.says(Topic.SUBSCRIPTION) for passage in above)
    if kind.value is Kind.CHARGE and not (facts.recurring and is_plan):
        facts = replace(facts, recurring=Quoted(False, kind.words), auto_renews=None)
    for passage in _item_lines(reader):
        brackets = [
            match
            for match in _BRACKETED.finditer(passage.text)
            if match.start() and not _SELLER.match(match[1]) and not is_generic(page, match[1])
        ]
        if brackets:
            plan = plan_name(page, passage.text[: brackets[-1].start()])
            app = Quoted(brackets[-1][1], passage.quote())
            return [replace(facts, service=app, plan=Quoted(plan, passage.quote()) if plan else None)]
    product = next(names(page, Name.PRODUCT, page.down_to(Place.BODY)), None)
    return [replace(facts, service=product) if product and "Google Play" not in product.value else facts]


def _item_lines(reader: PageReader) -> list[Passage]:
    """Return the passages that may hold `Plan (App) (by Seller)`: beside the first price outside a sentence."""
    priced = [c.passage for c in reader.prices.all if not c.passage.says(Event.RENEWAL, Event.TRIAL)]
    listed = [passage for passage in priced if passage.is_heading] or priced
    return [line for passage in listed[:1] for line in (*reversed(passage.before), passage)]
