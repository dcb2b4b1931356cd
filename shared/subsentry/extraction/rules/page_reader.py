"""Reads the values that each kind of mail has from a page, and checks them against each other."""

from dataclasses import replace
from datetime import date
from functools import cached_property

from subsentry.extraction.rules.events.cues import Cues
from subsentry.extraction.rules.facts import Facts
from subsentry.extraction.rules.fields.billing_day import billing_day
from subsentry.extraction.rules.fields.dates import ONE_DAY, Dates
from subsentry.extraction.rules.fields.offers import offer_in
from subsentry.extraction.rules.fields.periods import Periods
from subsentry.extraction.rules.fields.prices import Prices, period_beside
from subsentry.extraction.rules.fields.recurrence import recurrence
from subsentry.extraction.rules.fields.terms import Terms, auto_renewal
from subsentry.extraction.rules.page.labels import Candidate, first, labelled
from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import MAX_HEADING_LENGTH, Passage, Place, Quoted
from subsentry.model import MONTH, YEAR, Kind, Money, Period
from subsentry.text.meanings import Day, Event, Hint, Name, Price, Tone, Topic


class PageReader:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.cues = Cues(page)
        self.prices = Prices(page)
        self._stated_total = self.prices.stated_total()
        self.total = self._stated_total.value if self._stated_total else None

    # Most pages are refused before any of these is needed.

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.page)

    @cached_property
    def periods(self) -> Periods:
        return Periods(self.page, self.prices, self.dates)

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.page, self.dates, self.periods)

    @cached_property
    def _sent(self) -> Quoted[date] | None:
        return self.dates.sent()

    @property
    def _today(self) -> date | None:
        return self._sent.value if self._sent else None

    @property
    def has_total(self) -> bool:
        return self.total is not None

    @property
    def lists_a_total(self) -> bool:
        """Whether the total stands as a field, and is not mentioned in passing."""
        return self._stated_total is not None and len(self._stated_total.words) <= MAX_HEADING_LENGTH

    def refuses(self) -> bool:
        return self.cues.refuse(self.total)

    def facts(self) -> Facts | None:
        """Return the facts of the likeliest kind that the values bear out, or None if the page reports no event."""
        return next(filter(None, map(self._facts_of, self._kinds())), None)

    def read_as(self, kind: Quoted[Kind]) -> Facts:
        """Read the values that a mail of this kind would have."""
        read = {
            Kind.CHARGE: self._charge,
            Kind.RENEWAL_NOTICE: self._renewal_notice,
            Kind.TRIAL: self._trial,
            Kind.PRICE_CHANGE: self._price_change,
            Kind.CANCELLATION: self._cancellation,
            Kind.REFUND: self._refund,
            Kind.PAYMENT_FAILED: self._failure,
            Kind.CONTRACT: self._contract,
        }[kind.value]
        facts = read(Facts(kind, date=self._sent, auto_renews=auto_renewal(self.page)))
        if kind.value not in (Kind.CANCELLATION, Kind.REFUND):
            facts = self._with_billing_day(facts)
        return self._with_last_day(self._with_offer(replace(facts, recurring=self._recurring(kind, facts))))

    def _with_billing_day(self, facts: Facts) -> Facts:
        """Make it monthly if it is collected on a day of each month. A yearly premium then has instalments."""
        found = billing_day(self.page)
        if found is None:
            return facts
        facts = replace(facts, billing_day=found.day, period=Quoted(MONTH, found.day.words))
        monthly = (c for c in self.prices.all if c.passage is found.passage or period_beside(c) == MONTH)
        price = first([c for c in monthly if facts.price and 0 < 6 * c.value.amount < facts.price.value.amount])
        return replace(facts, price=price, term=facts.term or Quoted(YEAR, price.words)) if price else facts

    def _with_offer(self, facts: Facts) -> Facts:
        """Add the price that follows an introductory one, in a mail that begins a plan or is paid at that price."""
        kind, start = facts.kind.value, facts.start or facts.date
        is_beginning = kind is Kind.RENEWAL_NOTICE and facts.next_date and facts.next_date.value == self._today
        if start is None or not (kind in (Kind.CHARGE, Kind.CONTRACT) or is_beginning):
            return facts
        offer = offer_in(self.prices, self.dates, self.periods, start.value)
        if offer is None or (self.total and self.total.amount and self.total != offer.price.value and not facts.signup):
            return facts
        price = facts.price if self.total and self.total.amount else offer.price
        return replace(facts, price=price, next_price=offer.then, next_price_from=offer.ends)

    def _with_last_day(self, facts: Facts) -> Facts:
        """End a plan with its last instalment, or with the lifetime purchase that replaces it."""
        no_more = self.page.stating(Topic.NO_MORE) if facts.kind.value is Kind.CHARGE and not facts.next_date else None
        if not (no_more and facts.date) or not (facts.final or self.page.stating(Topic.LIFETIME)):
            return facts
        facts = replace(facts, ends_on=Quoted(facts.date.value, no_more.words))
        return facts if facts.final else replace(facts, recurring=Quoted(False, no_more.words))

    def _facts_of(self, kind: Quoted[Kind]) -> Facts | None:
        facts = self.read_as(kind)
        if kind.value is Kind.RENEWAL_NOTICE and not facts.next_date and facts.price and self._begins_today():
            return self.read_as(Quoted(Kind.CHARGE, kind.words))
        if facts.recurring and not facts.recurring.value:
            return replace(facts, period=None) if kind.value is Kind.CHARGE and facts.price else None
        is_own = self.total is not None or self.cues.is_personal(kind.value)
        return facts if is_own and self._holds(kind.value, facts) else None

    def _begins_today(self) -> bool:
        is_welcome = self.cues.in_subject(Event.SIGNUP) and not self.page.saying(Topic.TRIAL)
        days = labelled(self.dates.written, Day.PAID, Day.START)
        return any(c.value == self._today for c in days) or (is_welcome and not self.dates.written)

    def _holds(self, kind: Kind, facts: Facts) -> bool:
        """Whether the values bear the kind out. A cue alone may be a turn of phrase."""
        cues, price, day = self.cues, facts.price, facts.next_date
        match kind:
            case Kind.CHARGE:
                return self._is_charge(facts)
            case Kind.RENEWAL_NOTICE:
                return bool(day or cues.in_subject(Event.RENEWAL) or (price and cues.suggests(Event.RENEWAL)))
            case Kind.TRIAL:
                return bool(day or cues.in_subject(Event.TRIAL) or self._is_own_trial(facts))
            case Kind.PRICE_CHANGE:
                return self._is_price_change(facts)
            case Kind.REFUND:
                return bool(price or (facts.recurring and cues.strength(Event.REFUND)))
            case Kind.CANCELLATION if not cues.strength(Event.CANCELLATION):
                return bool(day or self.page.stating(Topic.SUBSCRIPTION))
            case Kind.PAYMENT_FAILED if not cues.strength(Event.FAILURE):
                return bool(price or facts.recurring)
        return True

    def _is_price_change(self, facts: Facts) -> bool:
        signs = sum(map(bool, (facts.price, facts.old_price, facts.period, facts.next_date)))
        if not self.cues.strength(Event.PRICE_CHANGE):
            return bool(facts.price and facts.old_price and signs > 2)
        titled = self.cues.in_subject(Event.PRICE_CHANGE)
        is_particular = facts.price or facts.next_date or self.page.saying(Tone.YOURS) or titled
        return bool(signs > 2 or (signs and titled) or (is_particular and self.page.stating(Topic.SUBSCRIPTION)))

    def _is_own_trial(self, facts: Facts) -> bool:
        """Whether a trial with no end, and not in the subject, is more than talk: that takes a price or a `your`."""
        top = self.page.down_to(Place.OPENING)
        addressed = any(p.says(Topic.TRIAL) and p.says(Name.OWNER, Tone.PERSONAL) for p in top)
        return bool(facts.price or addressed) and not self.cues.strength(Event.OFFER)

    def _is_charge(self, facts: Facts) -> bool:
        cues, price = self.cues, facts.price
        if cues.leads(Event.ISSUED) or (cues.leads(Event.PAID) and facts.recurring):
            return True
        if self.total or facts.due or cues.leads(Event.PAID) or cues.in_subject(Event.BILL):
            return bool(price or facts.next_date)
        if cues.suggests(Event.PAID) and price and facts.recurring and facts.recurring.value:
            return True
        # A welcome mail may only be quoting the price list.
        subscribed = facts.auto_renews or self.page.stating(Topic.SUBSCRIPTION)
        is_plan = facts.next_date or (price and facts.period and subscribed)
        return bool(is_plan and (cues.leads(Event.SIGNUP) or cues.strength(Event.PAID)))

    def _kinds(self) -> list[Quoted[Kind]]:
        if self._is_contract():
            return [self.cues.quote(Kind.CONTRACT, Event.CONTRACT)]
        kinds = self.cues.kinds(self.total)
        paid = self.prices.total()
        costs_nothing = not (paid and paid.value.amount) if self.total or self.cues.strength(Event.PAID) else True
        if kinds and kinds[0].value is Kind.CHARGE and costs_nothing:
            return [self._trial_signed_up() or kinds[0], *kinds[1:2]]
        if not kinds and self._stated_total and self.lists_a_total:
            return [Quoted(Kind.CHARGE, self._stated_total.words)]
        # The refund of an order is not a receipt for it, so a kind that is said outright gets no second guess.
        return kinds[:1] if any(map(self.cues.leads, (Event.REFUND, Event.FAILURE, Event.CANCELLATION))) else kinds[:2]

    def _trial_signed_up(self) -> Quoted[Kind] | None:
        """Find a trial among the terms of an order or a new subscription that costs nothing today."""
        if self.cues.strength(Event.TRIAL_OVER) or not (self.prices.total() or self.cues.strength(Event.SIGNUP)):
            return None
        stated = (p for p in self.page.down_to(Place.BODY) if p.states(Topic.TRIAL))
        # In a confirmation, a field such as "Trial: free for 2 weeks" is no offer.
        is_confirmed = self.cues.in_subject(Event.SIGNUP)
        terms = (p for p in stated if not p.says(Event.OFFER) or (is_confirmed and ":" in p.text))
        return next((Quoted(Kind.TRIAL, passage.quote()) for passage in terms), None)

    def _is_contract(self) -> bool:
        """Whether it is a contract. Its clauses mention payments, failures and cancelling, but its title does not."""
        cues = self.cues
        others = (Event.PAID, Event.FAILURE, Event.CANCELLATION, Event.REFUND, Event.PRICE_CHANGE, Event.TRIAL)
        if cues.in_subject(*others):
            return False
        if not cues.heads(Event.CONTRACT) and self.total and (cues.leads(Event.BILL) or cues.leads(Event.PAID)):
            return False
        return bool(cues.strength(Event.CONTRACT)) and self.terms.count() >= (1 if cues.heads(Event.CONTRACT) else 2)

    def _charge(self, facts: Facts) -> Facts:
        price, charged = self.prices.total(self._told(facts)), self.dates.charged()
        later = charged.value + ONE_DAY if charged else None
        announced = self.prices.announced()
        if price is None and (self.cues.strength(Event.SIGNUP) or self.cues.in_subject(Event.PAID)):
            price = announced
        paid = (
            self.cues.in_subject(Event.PAID)
            or self.page.stating(Topic.EARLY)
            or any(c.value.amount and _says_paid(c) for c in labelled(self.prices.all, Price.PAID))
        )
        if price and (credit := self.prices.credit(price.value)):
            price = Quoted(price.value.times(0), credit)
        facts = self._priced(facts, price)
        period = facts.period or self.dates.period_paid_for(charged)
        is_first = self.cues.strength(Event.SIGNUP) or self.page.stating(Topic.PRORATION)
        if is_first and price and period and not announced:
            announced = self.prices.full_rate(price.value, period.value)
        stated = self.dates.ahead(later, Day.NEXT) or self._paid_until(later)
        renews = stated or self.dates.one_period_on(charged, period)
        return replace(
            facts,
            period=None if self.dates.are_only_prorated() else self.periods.confirmed_by(charged, renews) or period,
            date=charged,
            next_date=renews,
            next_price=announced if announced and price and announced.value != price.value else None,
            due=None if paid else self.dates.due(later, renews),
            start=self.dates.ahead(later, Day.DUE)
            if self.cues.strength(Event.PAID) and self.page.stating(Topic.EARLY)
            else None,
            term_end=self.terms.stated_end(later),
            signup=self.page.stating(Event.SIGNUP, Place.OPENING),
            final=self.page.stating(Topic.FINAL),
            notice=self.terms.notice,
        )

    def _paid_until(self, later: date | None) -> Quoted[date] | None:
        for cycle in self.dates.cycles():
            start, period = cycle.value
            if later is None or period.after(start) > later:
                return Quoted(period.after(start), cycle.words)
        if not (self.page.stating(Topic.SUBSCRIPTION) or auto_renewal(self.page)):
            return None
        return self.dates.after_last_day(later) or self.dates.ahead(later, Day.END)

    def _renewal_notice(self, facts: Facts) -> Facts:
        day = self.dates.ahead(self._today, Day.NEXT, Day.END, Day.TERM_END, Day.DUE, Day.START, Day.TRIAL_END)
        day = day or self._unlabelled_day(Kind.RENEWAL_NOTICE) or self._paid_until(self._today)
        facts = self._priced(facts, self.prices.coming(self._told(facts)))
        day, notice = self.terms.with_deadline(day, self._today)
        ends = self.dates.ahead(self._today, Day.TERM_END)
        term_end = day if day and ends and ends.value == day.value and facts.auto_renews else None
        return replace(facts, next_date=day, notice=notice, term=self._longer_term(facts.period), term_end=term_end)

    def _longer_term(self, period: Quoted[Period] | None) -> Quoted[Period] | None:
        """Return the term if it is longer than the billing period, as for a yearly plan that is paid monthly."""
        term = self.terms.term
        return term if term and period and term.value.days > period.value.days else None

    def _unlabelled_day(self, kind: Kind) -> Quoted[date] | None:
        return self.dates.only_one_ahead(self._today) or self.dates.told_in(self._today, self.cues.passages_of(kind))

    def _trial(self, facts: Facts) -> Facts:
        facts = self._priced(facts, self.prices.after_trial(self._told(facts)))
        return replace(facts, next_date=self._trial_end())

    def _trial_end(self) -> Quoted[date] | None:
        dates, today = self.dates, self._today
        stated = dates.ahead(today, Day.TRIAL_END, Day.NEXT, Day.END, Day.LAST_DAY) or dates.trial_range_end()
        if stated := stated or self._unlabelled_day(Kind.TRIAL) or dates.ahead(today, Day.DEADLINE):
            return stated
        length = self.periods.trial()
        # A reminder names the trial's length too, but was not sent on its first day.
        begins_now = self.page.stating(Topic.BEGINNING, Place.OPENING)
        start = first(labelled(dates.written, Day.START)) or (self._sent if begins_now else None)
        return Quoted(length.value.after(start.value), length.words) if length and start else None

    def _price_change(self, facts: Facts) -> Facts:
        day = self.dates.ahead(self._today, Day.START, Day.NEXT) or self._unlabelled_day(Kind.PRICE_CHANGE)
        facts = self._priced(facts, self.prices.new(self._told(facts)))
        return replace(facts, old_price=self.prices.old(), next_date=day, term=self._longer_term(facts.period))

    def _cancellation(self, facts: Facts) -> Facts:
        day = self.dates.ahead(self._today, Day.END, Day.TERM_END, Day.LAST_DAY, Day.TRIAL_END, Day.START)
        day = day or self._unlabelled_day(Kind.CANCELLATION)
        return replace(facts, next_date=day, period=self.periods.billing(None), auto_renews=None)

    def _refund(self, facts: Facts) -> Facts:
        return replace(
            facts,
            price=self.prices.refunded(self.cues.passage_of(Kind.REFUND)),
            period=self.periods.billing(None),
            date=self.dates.refunded(),
            final=self.page.stating(Event.CANCELLATION, Place.OPENING),
        )

    def _failure(self, facts: Facts) -> Facts:
        facts = self._priced(
            facts, self.prices.total(self.cues.passage_of(Kind.PAYMENT_FAILED)) or self.prices.coming()
        )
        return replace(facts, date=self.dates.attempted(self.cues.passages_of(Kind.PAYMENT_FAILED)))

    def _contract(self, facts: Facts) -> Facts:
        price, terms = self.prices.fee(), self.terms
        renewal, notice = terms.with_deadline(terms.renewal(), self._today)
        return replace(
            facts,
            price=self.prices.with_tax(price) if price else None,
            period=self.periods.of_fee(price.value if price else None),
            start=terms.start(),
            first_term=terms.first_term,
            term=terms.term,
            notice=notice,
            next_date=renewal,
            auto_renews=auto_renewal(self.page) or (Quoted(True, terms.term.words) if terms.term else None),
        )

    def _priced(self, facts: Facts, price: Quoted[Money] | None) -> Facts:
        """Add a price and its period to the facts. `$2 a month, billed annually` is not what a renewal costs."""
        period = self.periods.billing(price.value if price else None)
        if price and period and price.value != self.total:
            rates = {period_beside(c) for c in self.prices.all if c.value == price.value}
            if None not in rates and period.value not in rates:
                price = self.prices.for_period(period.value, price.value, rates)
        return replace(facts, price=price, period=period)

    def _recurring(self, kind: Quoted[Kind], facts: Facts) -> Quoted[bool] | None:
        if kind.value is Kind.PAYMENT_FAILED and (at_stake := self._plan_at_stake()):
            return at_stake
        if kind.value in (Kind.CHARGE, Kind.REFUND, Kind.PAYMENT_FAILED):
            schedule = facts.next_date or (facts.period and facts.due) or next(iter(self.dates.cycles()), None)
            return Quoted(True, schedule.words) if schedule else recurrence(self.page, self.prices, facts.period)
        if kind.value is Kind.CANCELLATION and self.page.stating(Topic.ONE_OFF, Place.OPENING):
            return self.page.stating(Topic.SUBSCRIPTION) or Quoted(False, kind.words)
        return Quoted(True, kind.words)

    def _plan_at_stake(self) -> Quoted[bool] | None:
        """Find the reader's subscription in a failed payment's threat, which is worded as a condition."""
        threats = (p for p in self.page.saying(Topic.SUBSCRIPTION) if p.place >= Place.BODY and p.says(Tone.YOURS))
        return next((Quoted(True, passage.quote()) for passage in threats if not passage.says(Event.OFFER)), None)

    def _told(self, facts: Facts) -> Passage | None:
        """Return the priced passage that reports the event: by the cues, else the one that its kind was read from."""
        quoted = (p for p in self.page.passages if p.amounts and p.quote() == facts.kind.words)
        return self.cues.passage_of(facts.kind.value) or next(quoted, None)


def _says_paid(amount: Candidate[Money]) -> bool:
    """Whether its label is in the past tense. In Chinese, Japanese and Korean one label serves for bills too."""
    words = amount.caption or amount.passage
    return words.says(Hint.PAID) or words.locale.language not in ("ja", "ko", "zh")
