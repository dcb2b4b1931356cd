"""Guesses what a page is about from the shape of its values, for mail whose wording no listed phrase foresees.

A bill shows itself by whom it addresses and what it holds: the reader's own plan or card, beside a sum and a day.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from subsentry.extraction.rules.events.cues import HAPPENINGS
from subsentry.extraction.rules.events.hints import MAX_RISE_FACTOR
from subsentry.extraction.rules.facts import Facts
from subsentry.extraction.rules.fields.prices import is_advert
from subsentry.extraction.rules.page.passage import Passage, Place, Quoted
from subsentry.extraction.rules.page_reader import PageReader
from subsentry.model import Kind
from subsentry.text.meanings import Day, Event, Hint, Name, Price, Relative, Renews, Sender, Tone, Topic

MAX_PASSAGES = 60
PLAN_WORDS = (Topic.SUBSCRIPTION, Topic.TRIAL, Renews.AUTOMATIC, Hint.RENEW)
ACCOUNT_SIGNS = (Hint.CARD, Name.ACCOUNT, Name.INVOICE, Name.RECEIPT, Day.PAID, Price.OLD)


@dataclass(frozen=True, slots=True)
class Guess:
    facts: Facts
    is_sure: bool
    """It has every value that its kind needs, on a page that is plainly about the reader's own account."""


def guess_at(reader: PageReader, *, is_advert_like: bool) -> Guess | None:
    """Return the best guess, or None if the page does not speak to the reader of a plan or a coming payment."""
    page = reader.page
    passages = [p for p in page.down_to(Place.BODY)[:MAX_PASSAGES] if not p.says(Event.OFFER, Tone.MARKETING)]
    priced = [c.passage for c in reader.prices.all if c.value.amount and c.passage in passages and not is_advert(c)]
    own = [p for p in passages if _is_about_own_plan(p)]
    has_account = any(p.says(*ACCOUNT_SIGNS) or (p.says(Day.DUE) and p.dates) for p in passages)
    # Mail to a list knows no card, account or day of the reader's, and only talks of prices.
    is_for_all = page.document.bulk or bool(page.saying(Tone.MARKETING))
    # However a welcome is worded, it gives a rate and says that the plan renews itself.
    if not is_for_all and any(p.periods for p in priced) and page.saying(Tone.YOURS):
        own += [p for p in passages if p.states(Renews.AUTOMATIC)]
    is_known = has_account and not page.passage_of((page.document.sender or "").partition("@")[0]).says(
        Sender.BROADCAST
    )
    if is_for_all and not is_known and not _dated(passages) and not any(p.says(Topic.TRIAL) for p in own):
        return None
    if not (own or (priced and has_account and any(p.periods or p.says(*PLAN_WORDS) for p in passages))):
        return None
    if is_advert_like and not _may_be_a_notice(reader, own, priced):
        return None
    for kind, passage in _kinds(reader, passages, priced, own):
        facts = reader.read_as(Quoted(kind, passage.quote()))
        if facts.recurring and not facts.recurring.value and not own:
            return None
        if _is_telling(facts, passage):
            facts = replace(facts, recurring=Quoted(True, facts.kind.words))
            is_personal = passage.says(Tone.YOURS) and bool(own) if is_advert_like else bool(has_account or own)
            return Guess(facts, is_personal and not reader.cues.leads(Event.OFFER) and _is_complete(facts))
    return None


def _may_be_a_notice(reader: PageReader, own: Sequence[Passage], priced: Sequence[Passage]) -> bool:
    """Whether mail that looks like an advert or a newsletter still has a sum or a day for the reader's own plan."""
    if reader.cues.leads(Event.OFFER) or reader.page.saying(Tone.EDITORIAL) or reader.page.saying(Tone.PITCH):
        return False
    if any(passage.says(Topic.TRIAL) for passage in reader.page.saying(Tone.INVITING)):
        return False
    top = [passage for passage in own if passage.place >= Place.OPENING or passage in priced]
    top += [passage for passage in reader.page.saying(Name.ACCOUNT) if passage.has_digits and priced]
    return bool(top and (priced or _dated(reader.page.down_to(Place.BODY))))


def _is_about_own_plan(passage: Passage) -> bool:
    names_a_plan = any(passage.states(meaning) for meaning in PLAN_WORDS)
    bills_a_card = (
        passage.says(Hint.CARD)
        and bool(passage.amounts)
        and bool(passage.periods or _dated([passage]) or passage.says(*PLAN_WORDS))
    )
    # Chinese, Japanese and Korean leave "your" out.
    is_yours = passage.says(Tone.YOURS) or (passage.locale.language in ("ja", "ko", "zh") and _reports(passage))
    return (names_a_plan and is_yours) or bills_a_card


def _reports(passage: Passage) -> bool:
    return bool(passage.amounts or passage.dates) or passage.says(*HAPPENINGS, Hint.CANCELLED)


def _dated(passages: Sequence[Passage]) -> list[Passage]:
    return [passage for passage in passages if any(map(passage.is_ahead, passage.dates))]


def _kinds(
    reader: PageReader, passages: Sequence[Passage], priced: Sequence[Passage], own: Sequence[Passage]
) -> Iterator[tuple[Kind, Passage]]:
    """Yield each kind that the page may be, the rarest first, with the passage that tells of it."""
    top = [p for p in passages if p.place >= Place.OPENING]
    coming = _dated(passages)
    signs = {
        Kind.PAYMENT_FAILED: [p for p in top if p.states(Hint.FAILED) and p.says(Hint.PAYMENT)],
        Kind.CANCELLATION: [p for p in top if p.states(Hint.CANCELLED) or p.states(Event.CANCELLATION)],
        Kind.TRIAL: [] if reader.cues.strength(Event.TRIAL_OVER) else [p for p in passages if p.says(Topic.TRIAL)],
        Kind.PRICE_CHANGE: [p for p in priced if _dated([p, *p.before[:1]]) and _has_a_lower_price(p, priced)],
        Kind.CHARGE: [p for p in priced if not _dated([p]) and _tells_of_a_debit(p)],
        Kind.RENEWAL_NOTICE: [p for p in (*priced, *own) if p in coming]
        + [p for p in own if (p.says(Hint.RENEW) and not p.amounts) or p.says(Price.COMING)],
    }
    if not coming and any(day.value == p.locale.today for p in passages if p.says(Day.START) for day in p.dates):
        signs[Kind.CHARGE] += priced[:1]
    yield from ((kind, found[0]) for kind, found in signs.items() if found)
    yield from ((Kind.RENEWAL_NOTICE if coming or p.says(Tone.FUTURE) else Kind.CHARGE, p) for p in priced[:1] if own)


def _has_a_lower_price(passage: Passage, priced: Sequence[Passage]) -> bool:
    """Whether a slightly lower price stands in the passage or just before it."""
    new = max((found.value for found in passage.amounts), key=lambda price: price.amount)
    near = (found.value for p in priced if 0 <= passage.index - p.index <= 4 for found in p.amounts)
    return any(new.dearer_than(old) and new.amount <= old.amount * MAX_RISE_FACTOR for old in near)


def _tells_of_a_debit(passage: Passage) -> bool:
    is_past = passage.states(Hint.PAID) or any(p.says(Day.PAID) for p in passage.before)
    on_card = passage.says(Hint.CARD) and (bool(passage.dates) or passage.says(Relative.TODAY))
    return (is_past or on_card) and not passage.says(Price.COMING, Event.RENEWAL, Tone.FUTURE)


def _is_telling(facts: Facts, passage: Passage) -> bool:
    """Whether there is enough to be worth a question."""
    if facts.kind.value in (Kind.TRIAL, Kind.CANCELLATION, Kind.PAYMENT_FAILED):
        return bool(facts.price or facts.next_date or passage.says(Tone.YOURS))
    return bool(facts.price or facts.next_date)


def _is_complete(facts: Facts) -> bool:
    match facts.kind.value:
        case Kind.CHARGE:
            return bool(facts.price and facts.period)
        case Kind.TRIAL | Kind.PRICE_CHANGE | Kind.RENEWAL_NOTICE:
            return bool(facts.price and facts.period and facts.next_date)
    return False  # A guess alone must never end a plan.
