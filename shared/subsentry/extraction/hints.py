"""Events that a passage only suggests, for mail whose wording no listed phrase foresees."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import permutations

from subsentry.extraction.passage import Passage, Place

LARGEST_RISE = Decimal("1.6")
MOST_AMOUNTS = 12


def hinted_events(passage: Passage) -> Iterator[str]:
    """Each takes two signs in one passage, such as a word for failing and a word for a payment."""
    if passage.says("event.offer") or not passage.hits:
        return
    is_title = passage.place is Place.SUBJECT
    is_addressed = is_title or passage.says("name.owner", "tone.personal")
    tests = {
        "failure": passage.states("hint.failed") and passage.says("hint.payment") and is_addressed,
        "refund": passage.states("hint.refund")
        and (is_title or bool(passage.amounts))
        and not passage.says("hint.failed"),
        "cancellation": _is_cancelled(passage, is_title),
        "price_change": _changes_a_price(passage, is_title),
        "trial": _is_own_trial(passage) and is_addressed,
        "paid": (passage.states("hint.paid") or _names_the_card(passage)) and _is_past_payment(passage),
        "renewal": passage.says("hint.renew") and (is_title or _looks_ahead(passage)),
    }
    yield from (event for event, holds in tests.items() if holds)


def events_in_outline(top: Sequence[Passage]) -> Iterator[tuple[str, Passage]]:
    """The weakest evidence: signs that stand in different passages of a short mail."""

    def saying(*meanings: str) -> Passage | None:
        return next((p for p in top if p.says(*meanings) and not p.says("event.offer")), None)

    coming = any(map(_looks_ahead, top))
    # In a table, a date's label is in another passage. In a sentence it would have been found already.
    listed = any(_looks_ahead(p) and p.is_heading and not p.text.endswith((".", ":")) for p in top)
    failed = saying("hint.payment") and any(passage.states("hint.failed") for passage in top)
    dearer = (
        _has_two_prices(top)
        and saying("hint.change", "price.old")
        and not top[0].says("hint.renew")
        and not saying("topic.trial")
    )
    in_trial = (top[0].says("topic.trial") or saying("date.trial_end", "topic.beginning")) and not saying(
        "event.trial_over"
    )
    outlines = {
        "failure": failed and saying("hint.retry"),
        "price_change": coming and dearer and saying("price.price"),
        "trial": coming and in_trial and saying("topic.trial"),
        "renewal": listed and saying("topic.subscription", "renewal.automatic") and saying("hint.renew"),
        "paid": any(p.amounts for p in top) and saying("topic.subscription") and _dated_payment(top),
    }
    yield from ((event, passage) for event, passage in outlines.items() if isinstance(passage, Passage))


def _has_two_prices(top: Sequence[Passage]) -> bool:
    """Close together, near in size, and one of them called old or new."""
    amounts = [
        (passage, amount.value) for passage in top if not passage.says("price.part") for amount in passage.amounts
    ][:MOST_AMOUNTS]
    named = any(passage.says("price.old", "price.new", "change.old") for passage in top)
    return named and any(
        abs(a.index - b.index) <= 1 and new.dearer_than(old) and new.amount <= old.amount * LARGEST_RISE
        for (a, old), (b, new) in permutations(amounts, 2)
    )


def _dated_payment(top: Sequence[Passage]) -> Passage | None:
    """A field such as `Transaction date`, which only a receipt has."""
    return next(
        (p for p in top if p.is_heading and p.says("date.paid") and not p.says("date.next", "date.other")), None
    )


def _is_cancelled(passage: Passage, is_title: bool) -> bool:
    if is_title:
        return passage.states("hint.cancelled") or passage.states("hint.leaving")
    if passage.states("hint.leaving") and passage.place is Place.OPENING and passage.says("topic.subscription"):
        return passage.says("tone.personal") and passage.says("tone.yours") and not passage.says("event.renewal")
    return passage.states("hint.cancelled") and passage.says("topic.subscription", "topic.trial", "hint.payment")


def _changes_a_price(passage: Passage, is_title: bool) -> bool:
    two_prices = len({amount.value for amount in passage.amounts}) > 1 and passage.says("price.old", "change.old")
    two_prices = two_prices and not passage.says("price.part")
    if not passage.states("hint.change"):
        return two_prices and _looks_ahead(passage) and not passage.says("topic.trial", "event.renewal")
    if is_title:
        return passage.says("price.price")
    return two_prices or (_looks_ahead(passage) and (bool(passage.amounts) or passage.says("price.price")))


def _is_own_trial(passage: Passage) -> bool:
    if not passage.states("topic.trial") or passage.says("event.trial_over"):
        return False
    return _looks_ahead(passage) or passage.says("topic.beginning", "date.trial_end", "date.end")


def _names_the_card(passage: Passage) -> bool:
    return passage.states("hint.card") and bool(passage.amounts and passage.dates) and not passage.says("hint.failed")


def _is_past_payment(passage: Passage) -> bool:
    has_money = any(amount.value.amount for amount in passage.amounts)
    if passage.periods and not (passage.dates or passage.says("tone.yours", "tone.personal")):
        return False  # "$190, billed yearly" is a price list's.
    if passage.says("event.renewal") or (passage.dates and all(map(passage.is_ahead, passage.dates))):
        return False
    return has_money or (not passage.amounts and (passage.says("hint.payment") or passage.place is Place.SUBJECT))


def _looks_ahead(passage: Passage) -> bool:
    return any(map(passage.is_ahead, passage.dates))
