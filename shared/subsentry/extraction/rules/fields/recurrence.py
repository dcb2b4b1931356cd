"""Decides whether a payment with no next date is for a subscription, is a one-off, or does not say."""

from subsentry.catalogue.services import mentioned_in
from subsentry.extraction.rules.fields.prices import Prices
from subsentry.extraction.rules.page.labels import labelled
from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Passage, Place, Quoted
from subsentry.model import Period
from subsentry.text.meanings import Event, Name, Price, Topic


def recurrence(page: Page, prices: Prices, period: Quoted[Period] | None) -> Quoted[bool] | None:
    mentions = _mentions(page, prices)
    prominent = (p for p in page.down_to(Place.BODY) if p.is_heading or p.place is Place.OPENING)
    goods = [p for p in prominent if p.states(Topic.ONE_OFF)]
    if not goods:
        if period:
            return Quoted(True, period.words)
        if mentions:
            return Quoted(True, mentions[0].quote())
        is_an_order = page.subject.says(Topic.ORDER) and not mentioned_in(
            f"{page.document.sender_name} {page.subject.text}"
        )
        return Quoted(False, page.subject.quote()) if is_an_order else None
    # Shops advertise their memberships on every order, so beside goods a mention has to be the reader's own.
    own = [p for p in mentions if p.place is Place.SUBJECT or _is_item(p) or (p.says(Name.OWNER) and not p.amounts)]
    for passage in own:
        if passage.place is Place.SUBJECT or passage.periods or passage.states(Event.PAID):
            return Quoted(True, passage.quote())
    return None if own else Quoted(False, goods[0].quote())


def _mentions(page: Page, prices: Prices) -> list[Passage]:
    """Return the passages that mention a subscription, less the adverts and small print below the total."""
    last = max((c.passage.index for c in labelled(prices.all, Price.PAID, Price.TOTAL)), default=len(page.passages))
    return [
        passage
        for passage in page.down_to(Place.BODY)
        if passage.index <= last or passage.place is Place.OPENING
        if passage.states(Topic.SUBSCRIPTION) or passage.says(Topic.PRORATION)
        if not passage.says(Event.OFFER) and not prices.is_afterthought(passage)
    ]


def _is_item(passage: Passage) -> bool:
    """Whether it is a line of the bill with a period, such as `Annual membership`."""
    return passage.is_heading and bool(passage.periods) and not passage.text.endswith((".", "!", "?"))
