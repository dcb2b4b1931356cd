"""Whether a payment with no next date is for a subscription, is a one-off, or does not say."""

from subsentry.extraction.labels import labelled
from subsentry.extraction.page import Page
from subsentry.extraction.passage import Passage, Place, Quoted
from subsentry.extraction.prices import Prices
from subsentry.model.period import Period


def recurrence(page: Page, prices: Prices, period: Quoted[Period] | None) -> Quoted[bool] | None:
    mentions = _mentions(page, prices)
    goods = [p for p in page.down_to(Place.BODY) if p.states("topic.one_off") and _is_prominent(p)]
    if not goods:
        if period:
            return Quoted(True, period.words)
        return Quoted(True, mentions[0].quote()) if mentions else None
    # Shops advertise their memberships on every order, so beside goods a mention has to be the reader's own.
    own = [p for p in mentions if p.place is Place.SUBJECT or _is_item(p) or (p.says("name.owner") and not p.amounts)]
    for passage in own:
        if passage.place is Place.SUBJECT or passage.periods or passage.states("event.paid"):
            return Quoted(True, passage.quote())
    return None if own else Quoted(False, goods[0].quote())


def _mentions(page: Page, prices: Prices) -> list[Passage]:
    """Below the total come adverts and small print."""
    last = max((c.passage.index for c in labelled(prices.all, "paid", "total")), default=len(page.passages))
    return [
        passage
        for passage in page.down_to(Place.BODY)
        if passage.index <= last or passage.place is Place.OPENING
        if passage.states("topic.subscription") or passage.says("topic.proration")
        if not passage.says("event.offer") and not prices.is_afterthought(passage)
    ]


def _is_item(passage: Passage) -> bool:
    """`Annual membership`, as a line of the bill."""
    return passage.is_heading and bool(passage.periods) and not passage.text.endswith((".", "!", "?"))


def _is_prominent(passage: Passage) -> bool:
    return passage.is_heading or passage.place is Place.OPENING
