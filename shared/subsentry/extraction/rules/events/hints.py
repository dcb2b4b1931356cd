"""Finds events that a passage only suggests, for mail whose wording no listed phrase foresees."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import permutations

from subsentry.extraction.rules.page.passage import Passage, Place
from subsentry.text.meanings import Change, Day, Event, Hint, Meaning, Name, Price, Renews, Tone, Topic

MAX_RISE_FACTOR = Decimal("1.6")
MAX_AMOUNTS = 12


def hinted_events(passage: Passage) -> Iterator[Event]:
    """Yield the events that have two signs in the passage, such as a word for failing and a word for a payment."""
    if passage.says(Event.OFFER) or not passage.hits:
        return
    is_title = passage.place is Place.SUBJECT
    is_addressed = is_title or passage.says(Name.OWNER, Tone.PERSONAL)
    is_refund = passage.states(Hint.REFUND) and not passage.says(Hint.FAILED)
    tests = {
        Event.FAILURE: passage.states(Hint.FAILED) and passage.says(Hint.PAYMENT) and is_addressed,
        Event.REFUND: is_refund and (is_title or bool(passage.amounts)),
        Event.CANCELLATION: _is_cancelled(passage, is_title),
        Event.PRICE_CHANGE: _changes_a_price(passage, is_title),
        Event.TRIAL: _is_own_trial(passage) and is_addressed,
        Event.PAID: (passage.states(Hint.PAID) or _names_the_card(passage)) and _is_past_payment(passage),
        Event.RENEWAL: passage.says(Hint.RENEW) and (is_title or _looks_ahead(passage)),
    }
    yield from (event for event, holds in tests.items() if holds)


def events_in_outline(top: Sequence[Passage]) -> Iterator[tuple[Event, Passage]]:
    """Yield the events whose signs are spread over the passages of a short mail. This is the weakest evidence."""

    def saying(*meanings: Meaning) -> Passage | None:
        return next((p for p in top if p.says(*meanings) and not p.says(Event.OFFER)), None)

    # In a table, a date's label is in another passage. In a sentence it would have been found already.
    listed = (p for p in top if p.is_heading and not p.text.endswith((".", ":")))
    renews = saying(Topic.SUBSCRIPTION, Renews.AUTOMATIC) and saying(Hint.RENEW)
    failed = saying(Hint.PAYMENT) and any(passage.states(Hint.FAILED) for passage in top)
    repriced = _has_two_prices(top) and saying(Hint.CHANGE, Price.OLD)
    dearer = repriced and not top[0].says(Hint.RENEW) and not saying(Topic.TRIAL)
    in_trial = (top[0].says(Topic.TRIAL) or saying(Day.TRIAL_END, Topic.BEGINNING)) and not saying(Event.TRIAL_OVER)
    outlines = {
        Event.FAILURE: failed and saying(Hint.RETRY),
        Event.PRICE_CHANGE: dearer and any(map(_looks_ahead, top)) and saying(Price.PRICE),
        Event.TRIAL: in_trial and any(map(_looks_ahead, top)) and saying(Topic.TRIAL),
        Event.RENEWAL: renews if renews and any(map(_looks_ahead, listed)) else None,
        Event.PAID: saying(Topic.SUBSCRIPTION) and any(p.amounts for p in top) and _dated_payment(top),
    }
    yield from ((event, passage) for event, passage in outlines.items() if isinstance(passage, Passage))


def _has_two_prices(top: Sequence[Passage]) -> bool:
    """Whether two amounts stand close together and are near in size, and a price is called old or new."""
    if not any(passage.says(Price.OLD, Price.NEW, Change.OLD) for passage in top):
        return False
    amounts = [(p, amount.value) for p in top if not p.says(Price.PART) for amount in p.amounts][:MAX_AMOUNTS]
    return any(
        abs(a.index - b.index) <= 1 and new.dearer_than(old) and new.amount <= old.amount * MAX_RISE_FACTOR
        for (a, old), (b, new) in permutations(amounts, 2)
    )


def _dated_payment(top: Sequence[Passage]) -> Passage | None:
    """Find a field such as `Transaction date`, which only a receipt has."""
    return next((p for p in top if p.is_heading and p.says(Day.PAID) and not p.says(Day.NEXT, Day.OTHER)), None)


def _is_cancelled(passage: Passage, is_title: bool) -> bool:
    if is_title:
        return passage.states(Hint.CANCELLED) or passage.states(Hint.LEAVING)
    if passage.states(Hint.LEAVING) and passage.place is Place.OPENING and passage.says(Topic.SUBSCRIPTION):
        return passage.says(Tone.PERSONAL) and passage.says(Tone.YOURS) and not passage.says(Event.RENEWAL)
    return passage.states(Hint.CANCELLED) and passage.says(Topic.SUBSCRIPTION, Topic.TRIAL, Hint.PAYMENT)


def _changes_a_price(passage: Passage, is_title: bool) -> bool:
    two_prices = passage.says(Price.OLD, Change.OLD) and not passage.says(Price.PART)
    two_prices = two_prices and len({amount.value for amount in passage.amounts}) > 1
    if not passage.states(Hint.CHANGE):
        return two_prices and _looks_ahead(passage) and not passage.says(Topic.TRIAL, Event.RENEWAL)
    if is_title:
        return passage.says(Price.PRICE)
    return two_prices or (_looks_ahead(passage) and (bool(passage.amounts) or passage.says(Price.PRICE)))


def _is_own_trial(passage: Passage) -> bool:
    if not passage.states(Topic.TRIAL) or passage.says(Event.TRIAL_OVER):
        return False
    return _looks_ahead(passage) or passage.says(Topic.BEGINNING, Day.TRIAL_END, Day.END)


def _names_the_card(passage: Passage) -> bool:
    return passage.states(Hint.CARD) and bool(passage.amounts and passage.dates) and not passage.says(Hint.FAILED)


def _is_past_payment(passage: Passage) -> bool:
    has_money = any(amount.value.amount for amount in passage.amounts)
    if passage.periods and not (passage.dates or passage.says(Tone.YOURS, Tone.PERSONAL)):
        return False  # "$190, billed yearly" is a price list's.
    if passage.says(Event.RENEWAL) or (passage.dates and all(map(passage.is_ahead, passage.dates))):
        return False
    return has_money or (not passage.amounts and (passage.says(Hint.PAYMENT) or passage.place is Place.SUBJECT))


def _looks_ahead(passage: Passage) -> bool:
    return any(map(passage.is_ahead, passage.dates))
