"""Classifies a mail by weighted cues."""

import re

from subsentry.extraction.rules.events.hints import events_in_outline, hinted_events
from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Passage, Place, Quoted
from subsentry.model import Kind, Money
from subsentry.text.meanings import Day, Event, Hint, Name, Price, Relative, Renews, Sender, Tone, Topic

PLACE_WEIGHTS = {Place.SUBJECT: 3.0, Place.OPENING: 2.0, Place.BODY: 1.0, Place.FOOTER: 0.0}
MAX_NOTICE_PASSAGES = 40
REPEAT_WEIGHT = 0.25
"""What a cue adds for being repeated in a second passage."""
HINT_WEIGHT = 0.6
"""What a hint weighs beside a listed phrase."""

# Receipts mention the next renewal, and failures restate the receipt, so the rarer event weighs more.
EVENTS = {
    Event.FAILURE: (Kind.PAYMENT_FAILED, 2.0),
    Event.CANCELLATION: (Kind.CANCELLATION, 2.0),
    Event.REFUND: (Kind.REFUND, 1.9),
    Event.PRICE_CHANGE: (Kind.PRICE_CHANGE, 1.8),
    Event.TRIAL: (Kind.TRIAL, 1.8),
    Event.PAID: (Kind.CHARGE, 1.5),
    Event.ISSUED: (Kind.CHARGE, 1.1),
    Event.RENEWAL: (Kind.RENEWAL_NOTICE, 1.0),
    Event.BILL: (Kind.CHARGE, 0.95),
    Event.SIGNUP: (Kind.CHARGE, 0.8),
}

TITLES = (Event.BILL, Event.SIGNUP)
"""These name a kind of mail, and adverts use them too. The other events tell that something happened."""
HAPPENINGS = tuple(event for event in EVENTS if event not in TITLES)
PERSONAL = (Event.FAILURE, Event.CANCELLATION, Event.PRICE_CHANGE)
"""Articles tell of these too, but of other people's."""
MAX_TITLE_LENGTH = 32
_ADVERT_MARK = re.compile(r"[(<\[【](?:AD|ADV|PR|广告|廣告|広告|광고)[)>\]】]|^ADV:")


class Cues:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._passages: dict[Event, list[Passage]] = {}
        self._hinted: dict[Event, list[Passage]] = {}
        reach = Place.BODY if len(page.passages) <= MAX_NOTICE_PASSAGES else Place.OPENING
        for passage in page.down_to(Place.BODY):
            for event in {hit.meaning for hit in passage.hits if isinstance(hit.meaning, Event)}:
                if _counts(passage, event):
                    self._passages.setdefault(event, []).append(passage)
            for event in hinted_events(passage) if passage.place >= reach else ():
                self._hinted.setdefault(event, []).append(passage)
        for event, passage in () if self.strength(Event.UNRELATED) else events_in_outline(page.down_to(reach)):
            self._hinted.setdefault(event, [passage])

    def strength(self, event: Event) -> float:
        return _weight(self._passages.get(event, []))

    def leads(self, event: Event) -> bool:
        """Whether the event is in the subject or the opening lines."""
        return self.strength(event) >= PLACE_WEIGHTS[Place.OPENING]

    def in_subject(self, *events: Event) -> bool:
        return any(self.strength(event) >= PLACE_WEIGHTS[Place.SUBJECT] for event in events)

    def suggests(self, event: Event) -> bool:
        """Whether the subject or the opening lines state the event, or hint at it."""
        return self.leads(event) or _weight(self._hinted.get(event, [])) >= PLACE_WEIGHTS[Place.OPENING]

    def heads(self, event: Event) -> bool:
        """Whether the event is in the subject, or in the title of an attachment."""
        return any(p.index <= 2 and p.is_heading for p in self._passages.get(event, []))

    def quote(self, kind: Kind, event: Event) -> Quoted[Kind]:
        return Quoted(kind, (self._passages.get(event) or self._hinted[event])[0].quote())

    def rules_out(self, total: Money | None) -> bool:
        """Whether it is plainly about something else, such as income, a card statement or somebody else's plan."""
        own = max(map(self.strength, HAPPENINGS))
        if self._page.saying(Tone.ELSEWHERE) or self._is_about_something_else(total, own):
            return True
        if any(passage.place >= Place.OPENING for passage in self._page.saying(Topic.CARD_STATEMENT)):
            return True
        if self._is_a_request() or self._is_between_people():
            return True
        return bool(_ADVERT_MARK.search(self._page.subject.text)) or self._is_about_someone_else()

    def _is_between_people(self) -> bool:
        page = self._page
        is_peer = page.stating(Topic.PEER, Place.OPENING) or page.passage_of(page.document.sender_name or "").says(
            Topic.PEER
        )
        return bool(is_peer) and not (
            page.stating(Topic.SUBSCRIPTION) or any(p.periods for p in page.down_to(Place.OPENING))
        )

    def _is_a_request(self) -> bool:
        """Whether a customer wrote it, as in "please cancel my". A vendor may quote that, below its own words."""
        asked = [
            passage.index
            for passage in self._page.saying(Tone.REQUEST)
            if passage.place >= Place.OPENING and passage.states(Tone.REQUEST)
        ]
        told = (p.index for event in HAPPENINGS for p in self._passages.get(event, []) if p.says(Tone.YOURS))
        return bool(asked) and not self._page.document.is_reply and asked[0] <= min(told, default=asked[0])

    def _is_about_someone_else(self) -> bool:
        """Whether every trial that it tells of is a third person's, as in a note about a referral."""
        trials = [passage for passage in self._page.saying(Topic.TRIAL) if passage.place >= Place.BODY]
        return bool(trials) and not self.strength(Event.PAID) and all(p.says(Tone.OTHERS) for p in trials)

    def refuse(self, total: Money | None) -> bool:
        """Whether it looks like a promotion or a newsletter."""
        own = max(map(self.strength, HAPPENINGS))
        if total and (self.strength(Event.PAID) or self.suggests(Event.PAID) or self.in_subject(Event.BILL)):
            return False
        if self._dates_the_readers_trial() or any(map(_bills_the_readers_card, self._page.saying(Hint.CARD))):
            return False
        if self._is_pitch():
            return True
        if self.in_subject(Event.OFFER):
            welcomes = self.in_subject(Event.SIGNUP) and self._page.stating(Renews.AUTOMATIC)
            return not (welcomes or self.in_subject(Event.TRIAL, Event.RENEWAL, Event.PRICE_CHANGE, Event.FAILURE))
        names_a_card = any(passage.says(Hint.CARD) for passage in self._page.down_to(Place.BODY))
        if names_a_card and not self.leads(Event.OFFER) and not self._is_newsletter():
            return False
        if self._is_mass_mail():
            return True
        hinted = [_weight(told) for event, told in self._hinted.items() if event not in (Event.PAID, Event.RENEWAL)]
        return self.strength(Event.OFFER) > max([own, *hinted]) and not self.in_subject(*TITLES)

    def _dates_the_readers_trial(self) -> bool:
        """Whether it opens on "your trial", and has a field with the day that it is billed, as no advert has."""
        page = self._page
        opens = any(
            p.says(Topic.TRIAL) and p.says(Tone.YOURS) and not p.says(Event.OFFER) for p in page.down_to(Place.OPENING)
        )
        return opens and any(
            p.is_heading and p.dates for label in (Day.NEXT, Day.TRIAL_END) for p in page.saying(label)
        )

    def _is_pitch(self) -> bool:
        """Whether it has a sales pitch, or invites to a trial, and no event in the subject outweighs that."""
        told = self.in_subject(*HAPPENINGS)
        invitations = [p for p in self._page.saying(Topic.TRIAL) if p.says(Tone.INVITING) and not _is_dated(p)]
        is_running = any(_is_dated(passage) for passage in self._page.saying(Topic.TRIAL))
        pitches = [*self._page.saying(Tone.PITCH), *(() if is_running or self.strength(Event.PAID) else invitations)]
        return not told and any(passage.place >= Place.BODY for passage in pitches)

    def _is_about_something_else(self, total: Money | None, own: float) -> bool:
        if self.leads(Event.INCOMING) and not self.strength(Event.REFUND):
            return True
        is_talk = self._page.document.is_reply and not self._page.document.attachments and not total
        if is_talk and not any(map(self.suggests, (Event.CANCELLATION, Event.REFUND, Event.TRIAL))):
            return True  # People talk of bills in replies. Vendors' staff confirm only these in one.
        if self._page.subject.text.endswith("?") and not own and not total:
            return True
        if self.in_subject(Event.UNRELATED):
            notice = self.in_subject(Event.RENEWAL, Event.TRIAL, Event.PRICE_CHANGE, Event.REFUND)
            repriced = self.leads(Event.PRICE_CHANGE) and self.passage_of(Kind.PRICE_CHANGE)
            return not (notice or repriced or (total and self.in_subject(Event.BILL) and own))
        return self.leads(Event.UNRELATED) and not own and not (total and self.in_subject(Event.BILL))

    def passage_of(self, kind: Kind) -> Passage | None:
        """Return the passage that reports this kind of event with an amount, preferring a dated or personal one."""
        priced = [p for p in self.passages_of(kind) if any(amount.value.amount for amount in p.amounts)]
        return next((p for p in priced if p.dates or p.says(Tone.YOURS)), next(iter(priced), None))

    def is_personal(self, kind: Kind) -> bool:
        """Whether the mail is about this reader's account. A hint is too little on its own to show that."""
        events = [event for event, (own, _) in EVENTS.items() if own is kind]
        if any(map(self._passages.get, events)) or not any(map(self._hinted.get, events)):
            return True
        known = (Hint.CARD, Name.ACCOUNT, Name.INVOICE, Day.PAID, Day.TRIAL_END, Day.NEXT, Price.OLD)
        titled = kind is not Kind.TRIAL and self._page.subject in self.passages_of(kind)
        return titled or any(map(self._page.saying, known)) or any(p.says(Tone.YOURS) for p in self.passages_of(kind))

    def passages_of(self, kind: Kind) -> list[Passage]:
        """Return the passages that report this kind of event, listed phrases before hints."""
        events = [event for event, (own, _) in EVENTS.items() if own is kind and event != Event.BILL]
        return [p for found in (self._passages, self._hinted) for event in events for p in found.get(event, [])]

    def _is_newsletter(self) -> bool:
        """Whether it is mail to a list that has no card number, and does not open by addressing its reader."""
        page = self._page
        has_number = any(p.says(Hint.CARD) and re.search(r"\d{4}", p.text) for p in page.passages)
        addressed = any(map(_is_the_readers_own, page.down_to(Place.OPENING)[:4]))
        return page.document.bulk and not has_number and not addressed

    def _is_mass_mail(self) -> bool:
        """Whether it is an advert or newsletter: worded like a notice, but bulk mail that knows nothing of you."""
        page = self._page
        if not (page.document.bulk or any(passage.says(Tone.MARKETING) for passage in page.passages)):
            return False
        if self.leads(Event.CONTRACT) and not self.leads(Event.OFFER):
            return False
        mailbox = page.passage_of((page.document.sender or "").partition("@")[0])
        if page.saying(Tone.EDITORIAL) or (mailbox.says(Sender.BROADCAST) and not _is_the_readers_own(page.subject)):
            return True
        told = [p for event in HAPPENINGS for p in self._passages.get(event, [])]
        if self.strength(Event.OFFER):
            return not any(p.place is Place.SUBJECT or (p.place is Place.OPENING and _is_particular(p)) for p in told)
        # Adverts explain what a trial would lead to, but with no day or sum that is the reader's.
        # Most notices have an Unsubscribe link too. One that tells of its event twice, or to its reader, is no advert.
        if any(self.strength(event) > PLACE_WEIGHTS[Place.SUBJECT] for event in HAPPENINGS if event in PERSONAL):
            return False
        notices = [p for event in PERSONAL for p in self._passages.get(event, []) if p.place is Place.OPENING]
        if any(p.says(Topic.SUBSCRIPTION) and p.says(Tone.YOURS) for p in notices):
            return False
        told = [p for p in told if p.place is Place.SUBJECT or _is_particular(p) or p.amounts]
        told += [p for passages in self._hinted.values() for p in passages if _is_particular(p) or p.amounts]
        bills = [p for event in TITLES for p in self._passages.get(event, []) if p.place is Place.SUBJECT]
        soon = [p for p in self._passages.get(Event.TRIAL, []) if p.place is Place.OPENING and _is_dated(p)]
        return not soon and not any(map(_is_the_readers_own, told + bills))

    def kinds(self, total: Money | None) -> list[Quoted[Kind]]:
        """Rank the possible kinds, likeliest first. The labelled `total` tells a receipt from a trial or reminder."""
        scores = self._scores()
        paid = bool(total and total.amount)
        if self.in_subject(Event.TRIAL_OVER) or (self.strength(Event.TRIAL_OVER) and not self.in_subject(Event.TRIAL)):
            scores[Event.TRIAL] = 0
        if total and not total.amount and scores[Event.TRIAL]:
            return [self.quote(Kind.TRIAL, Event.TRIAL)]
        if paid and (self.leads(Event.PAID) or self.in_subject(Event.BILL)):
            for event in (Event.TRIAL, Event.PRICE_CHANGE):
                scores[event] *= self.in_subject(event)
        if scores[Event.FAILURE] and not self.leads(Event.PAID):
            scores[Event.BILL] = 0  # A failed payment's mail is titled like a bill, and restates it.
        if self.in_subject(Event.SIGNUP) and not self.in_subject(Event.CANCELLATION):
            scores[Event.CANCELLATION] = 0  # A welcome explains how to cancel.
        if scores[Event.SIGNUP] and scores[Event.TRIAL]:
            scores[Event.SIGNUP] = 0
        is_titled_bill = self.heads(Event.BILL) or (self.leads(Event.BILL) and not self.leads(Event.RENEWAL))
        charged = self.strength(Event.PAID) or (self.suggests(Event.PAID) and not self.leads(Event.RENEWAL))
        if not self.in_subject(Event.RENEWAL) and (charged or scores[Event.SIGNUP] or (paid and is_titled_bill)):
            scores[Event.RENEWAL] = 0
        if scores[Event.FAILURE] and self.leads(Event.CANCELLATION):
            scores[Event.FAILURE] = 0  # The last retry has failed, and the plan is over.
        ranked = sorted(filter(scores.get, scores), key=lambda event: -scores[event])
        return [self.quote(EVENTS[event][0], event) for event in ranked]

    def _scores(self) -> dict[Event, float]:
        is_brief_notice = len(self._page.passages) <= MAX_NOTICE_PASSAGES and self._page.stating(Topic.SUBSCRIPTION)
        return {
            event: weight * max(self.strength(event), HINT_WEIGHT * _weight(self._hinted.get(event, [])))
            # Deep in a long mail, or in one about something else, these words are small print.
            if is_brief_notice or self.suggests(event) or event in (Event.PAID, Event.BILL, Event.TRIAL)
            else 0
            for event, (_, weight) in EVENTS.items()
        }


def _weight(passages: list[Passage]) -> float:
    weights = [PLACE_WEIGHTS[passage.place] for passage in passages[:2]]
    return sum(weights[:1]) + REPEAT_WEIGHT * sum(weights[1:])


def _is_dated(passage: Passage) -> bool:
    return bool(passage.dates or passage.says(Relative.TOMORROW) or (passage.lengths and passage.says(Relative.AHEAD)))


def _bills_the_readers_card(passage: Passage) -> bool:
    """Whether it has a sum, a coming day and a card's last digits, as no advert has."""
    is_coming = any(map(passage.is_ahead, passage.dates))
    return bool(is_coming and passage.amounts and re.search(r"(?i)(?:[•*x.] ?|ending (?:in )?)\d{4}\b", passage.text))


def _is_particular(passage: Passage) -> bool:
    has_begun = passage.says(Event.TRIAL) and passage.says(Topic.BEGINNING) and not passage.says(Event.OFFER)
    return _is_dated(passage) or ((has_begun or passage.says(Hint.CARD)) and passage.says(Tone.YOURS))


def _is_the_readers_own(passage: Passage) -> bool:
    """Whether it says "your", unlike news of other people's plans. Languages with no such word always pass."""
    return passage.says(Tone.YOURS) or passage.locale.language in ("ja", "ko", "zh")


def _counts(passage: Passage, event: Event) -> bool:
    if event in (Event.BILL, Event.UNRELATED, Event.INCOMING):
        return passage.is_heading or passage.place is Place.OPENING
    if event == Event.OFFER:
        return True
    if event == Event.RENEWAL:  # "Unless you cancel, it renews" counts. "Memberships renew automatically." does not.
        return not passage.text.endswith(".") or passage.says(Tone.YOURS, Tone.PERSONAL) or _is_dated(passage)
    if event == Event.TRIAL and passage.says(Event.OFFER) and passage.place is not Place.SUBJECT:
        return False
    if event in PERSONAL and not _is_to_reader(passage):
        return False
    return passage.states(event) or (event == Event.TRIAL and bool(passage.dates))


def _is_to_reader(passage: Passage) -> bool:
    is_title = passage.place is Place.SUBJECT or (len(passage.text) <= MAX_TITLE_LENGTH and "," not in passage.text)
    is_sentence = passage.says(Topic.SUBSCRIPTION) and passage.text.count(",") < 2
    return is_title or is_sentence or passage.says(Tone.PERSONAL, Name.OWNER) or bool(passage.amounts)
