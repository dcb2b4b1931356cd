"""Reads Patreon's receipt, which takes one payment for several creators."""

from dataclasses import replace
from decimal import Decimal

from subsentry.extraction.rules.facts import Facts
from subsentry.extraction.rules.fields.prices import period_beside
from subsentry.extraction.rules.page.captions import is_generic
from subsentry.extraction.rules.page.passage import Passage, Quoted
from subsentry.extraction.rules.page_reader import PageReader
from subsentry.text.meanings import Topic


def read_patreon(reader: PageReader, facts: Facts) -> list[Facts]:
    """Split a receipt by creator, each named above a rate. Unless the rates add up to the total, keep it whole."""
    pledges: list[Facts] = []
    pledged = Decimal(0)
    for rate in reader.prices.all:
        period, creator = period_beside(rate), _creator_above(rate.passage)
        is_title = creator and creator.is_heading and not creator.text.endswith(".")
        if period and creator and is_title and not is_generic(reader.page, creator.text):
            name, words = Quoted(creator.text, creator.quote()), rate.quoted.words
            pledges.append(replace(facts, service=name, price=rate.quoted, period=Quoted(period, words)))
            pledged += rate.value.amount
    total = facts.price
    if len(pledges) == 1 and total:
        return [replace(pledges[0], price=total)]
    adds_up = pledges and total and total.value.amount == pledged
    return pledges if adds_up else [replace(facts, service=_only_creator(reader) or facts.service)]


def _only_creator(reader: PageReader) -> Quoted[str] | None:
    """Find the creator on a bill with one line, which opens with the creator and goes on with the tier."""
    tiers = [c.passage.before[0] for c in reader.prices.all if c.passage.column and c.label is None]
    creators = {tier.before[0] for tier in tiers if tier.says(Topic.SUBSCRIPTION) and tier.before[1:]}
    creator = creators.pop() if len(creators) == 1 else None
    return Quoted(creator.text, creator.quote()) if creator else None


def _creator_above(rate: Passage) -> Passage | None:
    """Return the passage above a rate, skipping the tier's name if that stands between it and the creator."""
    above = next(iter(rate.before), None)
    if above and not above.text.endswith(".") and "tier" in above.text.lower():
        return next(iter(above.before), None)
    return above
