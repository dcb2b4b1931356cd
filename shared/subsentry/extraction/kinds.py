"""What kind of mail it is, from weighted cues."""

import re

from subsentry.extraction.hints import events_in_outline, hinted_events
from subsentry.extraction.page import Page
from subsentry.extraction.passage import Passage, Place, Quoted
from subsentry.model.finding import Kind
from subsentry.model.money import Money

PLACE_WEIGHTS = {Place.SUBJECT: 3.0, Place.OPENING: 2.0, Place.BODY: 1.0, Place.FOOTER: 0.0}
BRIEF = 40
"""The most passages that a notice has."""
FURTHER_CUES = 0.25
"""What a cue adds for being repeated in a second passage."""
HINT = 0.6
"""What a hint weighs beside a listed phrase."""

# Receipts mention the next renewal, and failures restate the receipt, so the rarer event weighs more.
EVENTS = {
    "failure": (Kind.PAYMENT_FAILED, 2.0),
    "cancellation": (Kind.CANCELLATION, 2.0),
    "refund": (Kind.REFUND, 1.9),
    "price_change": (Kind.PRICE_CHANGE, 1.8),
    "trial": (Kind.TRIAL, 1.8),
    "paid": (Kind.CHARGE, 1.5),
    "issued": (Kind.CHARGE, 1.1),
    "renewal": (Kind.RENEWAL_NOTICE, 1.0),
    "bill": (Kind.CHARGE, 0.95),
    "signup": (Kind.CHARGE, 0.8),
}

TITLES = ("bill", "signup")
"""These name a kind of mail, and adverts use them too. The other events tell that something happened."""
HAPPENINGS = tuple(event for event in EVENTS if event not in TITLES)
PERSONAL = ("failure", "cancellation", "price_change")
"""Articles tell of these too, but of other people's."""
LONGEST_TITLE = 32
_ADVERT_MARK = re.compile(r"[(<\[【](?:AD|ADV|PR|广告|廣告|広告|광고)[)>\]】]|^ADV:")


class Cues:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._passages: dict[str, list[Passage]] = {}
        self._hinted: dict[str, list[Passage]] = {}
        reach = Place.BODY if len(page.passages) <= BRIEF else Place.OPENING
        for passage in page.down_to(Place.BODY):
            for event in {hit.key for hit in passage.hits if hit.table == "event"}:
                if _counts(passage, event):
                    self._passages.setdefault(event, []).append(passage)
            for event in hinted_events(passage) if passage.place >= reach else ():
                self._hinted.setdefault(event, []).append(passage)
        for event, passage in () if self.strength("unrelated") else events_in_outline(page.down_to(reach)):
            self._hinted.setdefault(event, [passage])

    def strength(self, event: str) -> float:
        return _weight(self._passages.get(event, []))

    def leads(self, event: str) -> bool:
        """It is in the subject or the opening lines."""
        return self.strength(event) >= PLACE_WEIGHTS[Place.OPENING]

    def in_subject(self, *events: str) -> bool:
        return any(self.strength(event) >= PLACE_WEIGHTS[Place.SUBJECT] for event in events)

    def suggests(self, event: str) -> bool:
        """The subject or the opening lines say it, or hint at it."""
        return self.leads(event) or _weight(self._hinted.get(event, [])) >= PLACE_WEIGHTS[Place.OPENING]

    def heads(self, event: str) -> bool:
        """It is in the subject, or in the title of an attachment."""
        return any(p.index <= 2 and p.is_heading for p in self._passages.get(event, []))

    def quote(self, kind: Kind, event: str) -> Quoted[Kind]:
        return Quoted(kind, (self._passages.get(event) or self._hinted[event])[0].quote())

    def refuse(self, total: Money | None) -> bool:
        """Whether it is a promotion or other mail that only talks of money."""
        own = max(map(self.strength, HAPPENINGS))
        if self._page.saying("tone.elsewhere") or self._is_about_something_else(total, own):
            return True
        if total and (self.strength("paid") or self.suggests("paid") or self.in_subject("bill")):
            return False
        if self._is_pitch():
            return True
        if self.in_subject("offer"):
            return not self.in_subject("trial", "renewal", "price_change", "failure")
        if any(passage.says("hint.card") for passage in self._page.down_to(Place.BODY)) and not self.leads("offer"):
            return False
        if self._is_mass_mail():
            return True
        hinted = max(
            (_weight(told) for event, told in self._hinted.items() if event not in ("paid", "renewal")), default=0
        )
        return self.strength("offer") > max(own, hinted) and not self.in_subject(*TITLES)

    def _is_pitch(self) -> bool:
        """Only the subject can outweigh words for strangers, and nothing the mark that the law puts on adverts."""
        if _ADVERT_MARK.search(self._page.subject.text):
            return True
        told = self.in_subject(*HAPPENINGS)
        return not told and any(passage.place >= Place.BODY for passage in self._page.saying("tone.pitch"))

    def _is_about_something_else(self, total: Money | None, own: float) -> bool:
        if self.leads("incoming") and not self.strength("refund"):
            return True
        is_talk = self._page.document.is_reply and not self._page.document.attachments and not total
        if is_talk and not any(map(self.suggests, ("cancellation", "refund", "trial"))):
            return True  # People talk of bills in replies. Vendors' staff confirm only these in one.
        if self._page.subject.text.endswith("?") and not own and not total:
            return True
        if self.in_subject("unrelated"):
            notice = self.in_subject("renewal", "trial", "price_change", "refund")
            repriced = self.leads("price_change") and self.passage_of(Kind.PRICE_CHANGE)
            return not (notice or repriced or (total and self.in_subject("bill") and own))
        return self.leads("unrelated") and not own and not (total and self.in_subject("bill"))

    def passage_of(self, kind: Kind) -> Passage | None:
        """The first line of the body that tells of this kind of event with an amount."""
        priced = [p for p in self.passages_of(kind) if any(amount.value.amount for amount in p.amounts)]
        return next((p for p in priced if p.dates or p.says("tone.yours")), next(iter(priced), None))

    def is_personal(self, kind: Kind) -> bool:
        """A hint is too little on its own: something must show that the mail is about this reader's account."""
        events = [event for event, (own, _) in EVENTS.items() if own is kind]
        if any(map(self._passages.get, events)) or not any(map(self._hinted.get, events)):
            return True
        known = ("hint.card", "name.account", "name.invoice", "date.paid", "date.trial_end", "date.next", "price.old")
        titled = kind is not Kind.TRIAL and self._page.subject in self.passages_of(kind)
        return titled or any(map(self._page.saying, known)) or any(p.says("tone.yours") for p in self.passages_of(kind))

    def passages_of(self, kind: Kind) -> list[Passage]:
        """Where the mail tells of this kind of event, the listed phrases first."""
        events = [event for event, (own, _) in EVENTS.items() if own is kind and event != "bill"]
        return [p for found in (self._passages, self._hinted) for event in events for p in found.get(event, [])]

    def _is_mass_mail(self) -> bool:
        """Adverts and newsletters use a notice's words, but they can be unsubscribed from, and know nothing of you."""
        page = self._page
        if not (page.document.bulk or any(passage.says("tone.marketing") for passage in page.passages)):
            return False
        if self.leads("contract") and not self.leads("offer"):
            return False
        mailbox = page.passage_of((page.document.sender or "").partition("@")[0])
        if page.saying("tone.editorial") or (
            mailbox.says("sender.broadcast") and not _is_the_readers_own(page.subject)
        ):
            return True
        told = [p for event in HAPPENINGS for p in self._passages.get(event, [])]
        if self.strength("offer"):
            return not any(p.place is Place.SUBJECT or (p.place is Place.OPENING and _is_particular(p)) for p in told)
        # Adverts explain what a trial would lead to, but with no day or sum that is the reader's.
        told = [p for p in told if p.place is Place.SUBJECT or _is_particular(p) or p.amounts]
        told += [p for passages in self._hinted.values() for p in passages if _is_particular(p) or p.amounts]
        bills = [p for event in TITLES for p in self._passages.get(event, []) if p.place is Place.SUBJECT]
        return not any(map(_is_the_readers_own, told + bills))

    def kinds(self, total: Money | None) -> list[Quoted[Kind]]:
        """The likeliest first. `total` is the labelled total, which tells a receipt from a trial or a reminder."""
        scores = self._scores()
        paid = bool(total and total.amount)
        if self.in_subject("trial_over") or (self.strength("trial_over") and not self.in_subject("trial")):
            scores["trial"] = 0
        if total and not total.amount and scores["trial"]:
            return [self.quote(Kind.TRIAL, "trial")]
        if paid and (self.leads("paid") or self.in_subject("bill")):
            for event in ("trial", "price_change"):
                scores[event] *= self.in_subject(event)
        if scores["failure"] and not self.leads("paid"):
            scores["bill"] = 0  # A failed payment's mail is titled like a bill, and restates it.
        if scores["signup"] and scores["trial"]:
            scores["signup"] = 0
        is_titled_bill = self.heads("bill") or (self.leads("bill") and not self.leads("renewal"))
        charged = self.strength("paid") or (self.suggests("paid") and not self.leads("renewal"))
        if not self.in_subject("renewal") and (charged or scores["signup"] or (paid and is_titled_bill)):
            scores["renewal"] = 0
        ranked = sorted(filter(scores.get, scores), key=lambda event: -scores[event])
        return [self.quote(EVENTS[event][0], event) for event in ranked]

    def _scores(self) -> dict[str, float]:
        is_brief_notice = len(self._page.passages) <= BRIEF and self._page.stating("topic.subscription")
        return {
            event: weight * max(self.strength(event), HINT * _weight(self._hinted.get(event, [])))
            # Deep in a long mail, or in one about something else, these words are small print.
            if is_brief_notice or self.suggests(event) or event in ("paid", "bill", "trial")
            else 0
            for event, (_, weight) in EVENTS.items()
        }


def _weight(passages: list[Passage]) -> float:
    weights = [PLACE_WEIGHTS[passage.place] for passage in passages[:2]]
    return sum(weights[:1]) + FURTHER_CUES * sum(weights[1:])


def _is_dated(passage: Passage) -> bool:
    return bool(
        passage.dates or passage.says("relative.tomorrow") or (passage.lengths and passage.says("relative.ahead"))
    )


def _is_particular(passage: Passage) -> bool:
    has_begun = passage.says("event.trial") and passage.says("topic.beginning") and not passage.says("event.offer")
    return _is_dated(passage) or ((has_begun or passage.says("hint.card")) and passage.says("tone.yours"))


def _is_the_readers_own(passage: Passage) -> bool:
    """A newsletter tells of other people's prices and renewals. Languages with no word for "your" get the benefit."""
    return passage.says("tone.yours") or passage.locale.language in ("ja", "ko", "zh")


def _counts(passage: Passage, event: str) -> bool:
    if event in ("bill", "unrelated", "incoming"):
        return passage.is_heading or passage.place is Place.OPENING
    if event == "offer":
        return True
    if event == "renewal":  # "Unless you cancel, it renews" is still one. "Memberships renew automatically." is not.
        return not passage.text.endswith(".") or passage.says("tone.yours", "tone.personal") or _is_dated(passage)
    if event == "trial" and passage.says("event.offer") and passage.place is not Place.SUBJECT:
        return False
    if event in PERSONAL and not _is_to_reader(passage):
        return False
    return passage.states(f"event.{event}") or (event == "trial" and bool(passage.dates))


def _is_to_reader(passage: Passage) -> bool:
    is_title = passage.place is Place.SUBJECT or (len(passage.text) <= LONGEST_TITLE and "," not in passage.text)
    is_sentence = passage.says("topic.subscription") and passage.text.count(",") < 2
    return is_title or is_sentence or passage.says("tone.personal", "name.owner") or bool(passage.amounts)
