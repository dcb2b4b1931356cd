"""Patreon's receipt, which takes one payment for several creators."""

from decimal import Decimal

from subsentry.extraction.captions import is_generic
from subsentry.extraction.facts import Facts, PageReader
from subsentry.extraction.passage import Passage, Quoted
from subsentry.extraction.prices import period_beside


def read_patreon(reader: PageReader, facts: Facts) -> list[Facts]:
    """Each creator's name stands above a rate. Unless the rates add up to the total, it stays one charge."""
    pledges: list[Facts] = []
    pledged = Decimal(0)
    for rate in reader.prices.all:
        period, creator = period_beside(rate), _creator_above(rate.passage)
        if (
            period
            and creator
            and creator.is_heading
            and not creator.text.endswith(".")
            and not is_generic(reader.page, creator.text)
        ):
            name, words = Quoted(creator.text, creator.quote()), rate.quoted.words
            pledges.append(facts | {"service": name, "price": rate.quoted, "period": Quoted(period, words)})
            pledged += rate.value.amount
    total = facts.get("price")
    if len(pledges) == 1 and total:
        return [pledges[0] | {"price": total}]
    return pledges if pledges and total and total.value.amount == pledged else [facts | _only_creator(reader)]


def _only_creator(reader: PageReader) -> Facts:
    """A bill with one line, which opens with the creator and goes on with the tier."""
    tiers = [c.passage.before[0] for c in reader.prices.all if c.passage.column and c.label is None]
    creators = {tier.before[0] for tier in tiers if tier.says("topic.subscription") and tier.before[1:]}
    creator = creators.pop() if len(creators) == 1 else None
    return {"service": Quoted(creator.text, creator.quote())} if creator else {}


def _creator_above(rate: Passage) -> Passage | None:
    """The tier's name may stand between the two."""
    above = next(iter(rate.before), None)
    return (
        next(iter(above.before), None)
        if above and not above.text.endswith(".") and "tier" in above.text.lower()
        else above
    )
