"""The values that each kind of mail has, checked against each other."""

from datetime import date
from functools import cached_property
from typing import Any

from subsentry.extraction.dates import ONE_DAY, Dates
from subsentry.extraction.kinds import Cues
from subsentry.extraction.labels import first, labelled
from subsentry.extraction.page import Page
from subsentry.extraction.passage import LONGEST_HEADING, Place, Quoted
from subsentry.extraction.periods import Periods
from subsentry.extraction.prices import Prices, period_beside
from subsentry.extraction.recurrence import recurrence
from subsentry.extraction.terms import Terms, auto_renewal
from subsentry.model.finding import Kind
from subsentry.model.money import Money
from subsentry.model.period import Period

Facts = dict[str, Quoted[Any] | None]
"""By the name of a finding's field."""


class PageReader:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.cues = Cues(page)
        self.prices = Prices(page)
        self._stated_total = self.prices.stated_total()
        self._total = self._stated_total.value if self._stated_total else None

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
        return self._total is not None

    @property
    def lists_a_total(self) -> bool:
        """As a field, and not in passing."""
        return self._stated_total is not None and len(self._stated_total.words) <= LONGEST_HEADING

    def refuses(self) -> bool:
        return self.cues.refuse(self._total)

    def facts(self) -> Facts | None:
        """Of the likeliest kind that the values bear out. Nothing when the page reports no event."""
        return next(filter(None, map(self._facts_of, self._kinds())), None)

    def _facts_of(self, kind: Quoted[Kind]) -> Facts | None:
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
        facts: Facts = {"kind": kind, "date": self._sent, "auto_renews": auto_renewal(self.page)}
        facts |= read()
        recurring = facts["recurring"] = self._recurring(kind, facts)
        if recurring and not recurring.value:
            return facts | {"period": None} if kind.value is Kind.CHARGE and facts["price"] else None
        is_own = self._total is not None or self.cues.is_personal(kind.value)
        return facts if is_own and self._holds(kind.value, facts) else None

    def _holds(self, kind: Kind, facts: Facts) -> bool:
        """A cue alone may be a turn of phrase: the values have to bear it out."""
        cues, price, day = self.cues, facts.get("price"), facts.get("next_date")
        match kind:
            case Kind.CHARGE:
                return self._is_charge(facts)
            case Kind.RENEWAL_NOTICE:
                return bool(day or cues.in_subject("renewal") or (price and cues.suggests("renewal")))
            case Kind.TRIAL:
                return bool(day or cues.in_subject("trial") or self._is_own_trial(facts))
            case Kind.PRICE_CHANGE:
                return self._is_price_change(facts)
            case Kind.REFUND:
                return bool(price or (facts["recurring"] and cues.strength("refund")))
            case Kind.CANCELLATION if not cues.strength("cancellation"):
                return bool(day or self.page.stating("topic.subscription"))
            case Kind.PAYMENT_FAILED if not cues.strength("failure"):
                return bool(price or facts["recurring"])
        return True

    def _is_price_change(self, facts: Facts) -> bool:
        signs = sum(bool(facts[name]) for name in ("price", "old_price", "period", "next_date"))
        if not self.cues.strength("price_change"):
            return bool(facts["price"] and facts["old_price"] and signs > 2)
        return bool(
            signs > 2 or (signs and self.cues.in_subject("price_change")) or self.page.stating("topic.subscription")
        )

    def _is_own_trial(self, facts: Facts) -> bool:
        """With no end and no word of it in the subject, it takes a price or a `your` to be more than talk."""
        addressed = any(
            p.says("topic.trial") and p.says("name.owner", "tone.personal") for p in self.page.down_to(Place.OPENING)
        )
        return bool(facts["price"] or addressed) and not self.cues.strength("offer")

    def _is_charge(self, facts: Facts) -> bool:
        cues, price = self.cues, facts["price"]
        if cues.leads("issued") or (cues.leads("paid") and facts["recurring"]):
            return True
        if self._total or cues.leads("paid") or cues.in_subject("bill"):
            return bool(price or facts["next_date"])
        if cues.suggests("paid") and price and facts["recurring"] and facts["recurring"].value:
            return True
        # A welcome mail may only be quoting the price list.
        subscribed = facts["auto_renews"] or self.page.stating("topic.subscription")
        is_plan = facts["next_date"] or (price and facts["period"] and subscribed)
        return bool(is_plan and (cues.leads("signup") or cues.strength("paid")))

    def _kinds(self) -> list[Quoted[Kind]]:
        if self._is_contract():
            return [self.cues.quote(Kind.CONTRACT, "contract")]
        kinds = self.cues.kinds(self._total)
        paid = self.prices.total()
        costs_nothing = not (paid and paid.value.amount) if self._total or self.cues.strength("paid") else True
        if kinds and kinds[0].value is Kind.CHARGE and costs_nothing:
            return [self._trial_signed_up() or kinds[0], *kinds[1:2]]
        if not kinds and self._stated_total and self.lists_a_total:
            return [Quoted(Kind.CHARGE, self._stated_total.words)]
        # The refund of an order is not a receipt for it, so a kind that is said outright gets no second guess.
        return (
            kinds[:1]
            if self.cues.leads("refund") or self.cues.leads("failure") or self.cues.leads("cancellation")
            else kinds[:2]
        )

    def _trial_signed_up(self) -> Quoted[Kind] | None:
        """An order or a new subscription that costs nothing today, and has a trial among its terms."""
        if self.cues.strength("trial_over") or not (self.prices.total() or self.cues.strength("signup")):
            return None
        terms = (p for p in self.page.down_to(Place.BODY) if p.states("topic.trial") and not p.says("event.offer"))
        return next((Quoted(Kind.TRIAL, passage.quote()) for passage in terms), None)

    def _is_contract(self) -> bool:
        """A contract's clauses speak of payments, failures and cancelling, but it is not headed by them."""
        cues = self.cues
        if cues.in_subject("paid", "failure", "cancellation", "refund", "price_change", "trial"):
            return False
        if not cues.heads("contract") and self._total and (cues.leads("bill") or cues.leads("paid")):
            return False
        return bool(cues.strength("contract")) and self.terms.count() >= (1 if cues.heads("contract") else 2)

    def _charge(self) -> Facts:
        price, charged = self.prices.total(self.cues.passage_of(Kind.CHARGE)), self.dates.charged()
        later = charged.value + ONE_DAY if charged else None
        announced = self.prices.announced()
        if price is None and (self.cues.strength("signup") or self.cues.in_subject("paid")):
            price = announced
        unpaid = not self.cues.in_subject("paid") and not any(c.value.amount for c in labelled(self.prices.all, "paid"))
        priced = self._priced(price)
        period = priced["period"] or self.dates.period_paid_for(charged)
        renews = self.dates.ahead(later, "next") or self._paid_until(later) or self.dates.one_period_on(charged, period)
        return priced | {
            "period": None if self.dates.are_only_prorated() else self.periods.confirmed_by(charged, renews) or period,
            "date": charged,
            "next_date": renews,
            "next_price": announced if announced and price and announced.value != price.value else None,
            "due": self.dates.ahead(later, "due") if unpaid else None,
            "signup": self.page.stating("event.signup", Place.OPENING),
            "final": self.page.stating("topic.final"),
            "notice": self.terms.notice,
        }

    def _paid_until(self, later: date | None) -> Quoted[date] | None:
        for cycle in self.dates.cycles():
            start, period = cycle.value
            if later is None or period.after(start) > later:
                return Quoted(period.after(start), cycle.words)
        if not (self.page.stating("topic.subscription") or auto_renewal(self.page)):
            return None
        return self.dates.after_last_day(later) or self.dates.ahead(later, "end")

    def _renewal_notice(self) -> Facts:
        day = self.dates.ahead(self._today, "next", "end", "due", "start", "trial_end") or self._unlabelled_day(
            Kind.RENEWAL_NOTICE
        )
        priced = self._priced(self.prices.coming(self.cues.passage_of(Kind.RENEWAL_NOTICE)))
        return priced | {"next_date": day, "notice": self.terms.notice, "term": self._longer_term(priced)}

    def _longer_term(self, priced: Facts) -> Quoted[Period] | None:
        """A yearly plan that is paid monthly renews for a term."""
        term, period = self.terms.term, priced["period"]
        return term if term and period and term.value.days > period.value.days else None

    def _unlabelled_day(self, kind: Kind) -> Quoted[date] | None:
        return self.dates.only_one_ahead(self._today) or self.dates.told_in(self._today, self.cues.passages_of(kind))

    def _trial(self) -> Facts:
        return self._priced(self.prices.after_trial(self.cues.passage_of(Kind.TRIAL))) | {
            "next_date": self._trial_end()
        }

    def _trial_end(self) -> Quoted[date] | None:
        stated = self.dates.ahead(self._today, "trial_end", "next", "end", "last_day") or self.dates.trial_range_end()
        if stated := stated or self._unlabelled_day(Kind.TRIAL) or self.dates.ahead(self._today, "deadline"):
            return stated
        length = self.periods.trial()
        # A reminder names the trial's length too, but was not sent on its first day.
        begins_now = self.page.stating("topic.beginning", Place.OPENING)
        start = first(labelled(self.dates.written, "start")) or (self._sent if begins_now else None)
        return Quoted(length.value.after(start.value), length.words) if length and start else None

    def _price_change(self) -> Facts:
        day = self.dates.ahead(self._today, "start", "next") or self._unlabelled_day(Kind.PRICE_CHANGE)
        priced = self._priced(self.prices.new(self.cues.passage_of(Kind.PRICE_CHANGE)))
        return priced | {"old_price": self.prices.old(), "next_date": day, "term": self._longer_term(priced)}

    def _cancellation(self) -> Facts:
        day = self.dates.ahead(self._today, "end", "last_day", "trial_end", "start")
        return {"next_date": day or self._unlabelled_day(Kind.CANCELLATION), "auto_renews": None}

    def _refund(self) -> Facts:
        return {
            "price": self.prices.refunded(self.cues.passage_of(Kind.REFUND)),
            "date": self.dates.refunded(),
            "final": self.page.stating("event.cancellation", Place.OPENING),
        }

    def _failure(self) -> Facts:
        return self._priced(self.prices.total(self.cues.passage_of(Kind.PAYMENT_FAILED)) or self.prices.coming())

    def _contract(self) -> Facts:
        price, terms = self.prices.fee(), self.terms
        return {
            "price": self.prices.with_tax(price) if price else None,
            "period": self.periods.of_fee(price.value if price else None),
            "start": terms.start(),
            "first_term": terms.first_term,
            "term": terms.term,
            "notice": terms.notice,
            "next_date": terms.renewal(),
            "auto_renews": auto_renewal(self.page) or (terms.term and Quoted(True, terms.term.words)),
        }

    def _priced(self, price: Quoted[Money] | None) -> Facts:
        """A price with its period. `$2 a month, billed annually` is not what a renewal costs."""
        period = self.periods.billing(price.value if price else None)
        if price and period and price.value != self._total:
            rates = {period_beside(c) for c in self.prices.all if c.value == price.value}
            if None not in rates and period.value not in rates:
                price = self.prices.for_period(period.value, price.value, rates)
        return {"price": price, "period": period}

    def _recurring(self, kind: Quoted[Kind], facts: Facts) -> Quoted[bool] | None:
        if kind.value in (Kind.CHARGE, Kind.REFUND, Kind.PAYMENT_FAILED):
            schedule = facts.get("next_date") or next(iter(self.dates.cycles()), None)
            return Quoted(True, schedule.words) if schedule else recurrence(self.page, self.prices, facts.get("period"))
        if kind.value is Kind.CANCELLATION and self.page.stating("topic.one_off", Place.OPENING):
            return self.page.stating("topic.subscription") or Quoted(False, kind.words)
        return Quoted(True, kind.words)
