"""Events that a passage only suggests, for mail whose wording no listed phrase foresees."""

from collections.abc import Iterator, Sequence

from subsentry.extraction.passage import Passage, Place


def hinted_events(passage: Passage) -> Iterator[str]:
    """Each takes two signs in one passage, such as a word for failing and a word for a payment."""
    if passage.says("event.offer") or not passage.hits:
        return
    is_title = passage.place is Place.SUBJECT
    is_addressed = is_title or passage.says("name.owner", "tone.personal")
    tests = {
        "failure": passage.states("hint.failed") and passage.says("hint.payment") and is_addressed,
        "refund": passage.states("hint.refund") and (is_title or bool(passage.amounts)),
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
    retry, trial, renewal = saying("hint.retry"), saying("topic.trial"), saying("hint.renew")
    if retry and saying("hint.payment") and any(passage.states("hint.failed") for passage in top):
        yield "failure", retry
    if coming and (topic := saying("price.price")) and _has_old_and_new_price(top):
        yield "price_change", topic
    if trial and coming and saying("date.trial_end", "topic.beginning") and not saying("event.trial_over"):
        yield "trial", trial
    # In a table, the date's label is in another passage. In a sentence it would have been found already.
    listed = any(
        _looks_ahead(passage) and not passage.text.endswith((".", ":")) and passage.is_heading for passage in top
    )
    if renewal and listed and saying("topic.subscription", "renewal.automatic"):
        yield "renewal", renewal


def _has_old_and_new_price(top: Sequence[Passage]) -> bool:
    old = [p.amounts[0].value for p in top if p.amounts and p.says("price.old") and p.says("tone.yours")]
    later = [p.amounts[0].value for p in top if p.amounts and _looks_ahead(p) and not p.says("topic.trial")]
    return bool(old and later and old[0].amount and later[0].dearer_than(old[0]))


def _is_cancelled(passage: Passage, is_title: bool) -> bool:
    if is_title:
        return passage.states("hint.cancelled") or passage.states("hint.leaving")
    return passage.states("hint.cancelled") and passage.says("topic.subscription", "topic.trial", "hint.payment")


def _changes_a_price(passage: Passage, is_title: bool) -> bool:
    two_prices = len({amount.value for amount in passage.amounts}) > 1 and passage.says("price.old", "change.old")
    if not passage.states("hint.change"):
        return two_prices and _looks_ahead(passage) and not passage.says("topic.trial")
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
    if passage.says("event.renewal") or (passage.dates and all(map(passage.is_ahead, passage.dates))):
        return False
    return has_money or (passage.says("hint.payment") and not passage.amounts)


def _looks_ahead(passage: Passage) -> bool:
    return any(map(passage.is_ahead, passage.dates))
