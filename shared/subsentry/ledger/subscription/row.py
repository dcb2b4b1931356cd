"""Works one row's evidence and decisions into a subscription as of today."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from itertools import takewhile

from subsentry.catalogue.categories import BILLS
from subsentry.catalogue.services import service
from subsentry.ledger.grouping.cadence import Grid, observed_period, slip
from subsentry.ledger.grouping.evidence import Evidence
from subsentry.ledger.grouping.history import History
from subsentry.ledger.grouping.references import reference_to
from subsentry.ledger.subscription.billing import billing_at, billing_of
from subsentry.ledger.subscription.choices import Choices
from subsentry.ledger.subscription.contracts import binding_in, contract_of, term_end, term_schedule
from subsentry.ledger.subscription.endings import ending_of, last_day_of
from subsentry.ledger.subscription.prices import Pricing, pricing_of
from subsentry.ledger.subscription.schedule import (
    Schedule,
    billing_schedule,
    by_billing_day,
    renewal_from,
    stated_dates,
)
from subsentry.ledger.subscription.silence import LAPSE_WITH_NO_PERIOD, is_quiet, lapses_on, unpaid_since
from subsentry.ledger.subscription.trials import trial_of
from subsentry.model import (
    DAY,
    STORES,
    YEAR,
    Basis,
    Charge,
    Decision,
    Field,
    Kind,
    Period,
    Renewal,
    State,
    Subscription,
    Verb,
    _,
)


class Row:
    def __init__(
        self, history: History, choices: Choices, today: date, platforms: Mapping[str, date] | None = None
    ) -> None:
        """`platforms` has the day of the last receipt from each platform that mails every charge."""
        self.history, self.choices, self.today = history, choices, today
        self.billing = billing_of(history, choices.fixed(Field.PERIOD, Period))
        self.binding = binding_in(history, self.billing.period)
        self.dates = stated_dates(history, self.billing, choices, self.binding)
        by_day = by_billing_day(history, self.billing, self.dates, today)
        self.bills = by_day or billing_schedule(self.dates, self.billing, today)

        self.contract = contract_of(self.binding, choices)
        self.term_end = term_end(self.contract, choices) if self.contract else None
        self.terms = term_schedule(self.contract, self.term_end, today) if self.contract and self.term_end else None

        self.pricing = pricing_of(history, self.billing, choices, self.bills.next(today), today)
        self.via = self._via()
        self.notice = self._notice()
        self.ending = ending_of(history, self.billing, choices, self.notice, self._bound_until)
        self._trial = trial_of(history, self.billing, choices)
        self.trial = self._trial.trial if self._trial else None
        self._unpaid_trial = self._trial if self._trial and not self._trial.paid else None
        self._unpaid_since = None if choices.last(Verb.PAYING) else unpaid_since(history, self.billing.period)
        self._ends_on = last_day_of(history, choices)
        self._quiet = self.auto_renews is not False and is_quiet(
            history, self.billing, (platforms or {}).get(self.via or "")
        )

    def _via(self) -> str | None:
        """Return the platform that bills it now. A receipt from the vendor itself means that there is none."""
        last = self.billing.payments[-1] if self.billing.payments else None
        since = (n.finding.via for n in reversed(self.history.notices) if last is None or n.day > last.day)
        return next(filter(None, since), last.finding.via if last else None)

    def _notice(self) -> Period | None:
        if self.choices.fix(Field.NOTICE):
            return self.choices.fixed(Field.NOTICE, Period)
        return self.history.newest(lambda finding: finding.notice) or (DAY if self.via == "Apple" else None)

    def _plan(self) -> str | None:
        """Return the latest plan name. One from an earlier spell with this vendor says nothing of today's plan."""
        evidence = self.history.evidence
        recent = takewhile(lambda item: item.day >= LAPSE_WITH_NO_PERIOD.before(evidence[-1].day), reversed(evidence))
        return next((item.finding.plan for item in recent if item.finding.plan), None)

    def subscription(self) -> Subscription:
        history, billing, state = self.history, self.billing, self.state
        renewal, pricing = self._renewal(), self.pricing
        keep = self._keep if self._keep and not _has_risen_since(self._keep, pricing) else None
        snooze = self.choices.last(Verb.SNOOZE)
        named = history.parts[0] if history.parts else history
        known = service(named.vendor) or service(history.newest(lambda finding: finding.catalogue_id) or "")
        category = known.category if known else history.newest(lambda finding: finding.category)
        trusted = [item.finding for item in history.evidence if not item.source.failed_dmarc]
        upcoming = self._upcoming() if state in (State.TRIAL, State.ACTIVE) else ()
        names = (item.source.recipient_name for item in reversed(history.evidence))
        return Subscription(
            reference=reference_to(history),
            service=self.choices.fixed(Field.NAME, str) or _service_name(named),
            state=state,
            renewal=renewal,
            source=self._best_evidence().source,
            sources=tuple({item.source.id: item.source for item in history.evidence}.values()),
            last_evidence=history.evidence[-1].day,
            catalogue_id=known.id if known else None,
            plan=self._plan(),
            via=self.via,
            account=history.newest(lambda finding: finding.account),
            price=pricing.price,
            usage=pricing.usage,
            rise=pricing.rise,
            period=billing.period,
            charges=tuple(payment.as_charge() for payment in billing.payments),
            refunds=tuple(Charge(r.day, r.finding.price, r.source, refund=True) for r in history.of_kind(Kind.REFUND)),
            upcoming=upcoming,
            bill=self._bill(upcoming[0]) if self.terms and upcoming and upcoming[0] != renewal.next else None,
            contract=self.contract is not None,
            in_term=self.terms is not None,
            term=self._present_term(),
            renews_for=self.terms.grid.period if self.terms and self.terms.grid else None,
            notice=self.notice,
            auto_renews=False if state is State.CANCELLED else self.auto_renews,
            trial=self.trial,
            lapsed_on=self._lapsed_on if state in (State.ACTIVE, State.LAPSED) else None,
            unpaid_since=self._unpaid_since if state is State.LAPSED else None,
            is_bill=category in BILLS
            and all(item.posting for item in history.evidence)
            and not self.choices.last(Verb.PAYING),
            cancelled_on=self.ending.last.day if self.ending.last and self.ending.stands else None,
            runs_until=self.ending.effective,
            cancellation_to_confirm=self.ending.to_confirm,
            recharge=self.ending.recharge,
            failed_on=self._failed_on(),
            unused_seats=self._unused_seats(),
            wanted=verdict.verb is Verb.WANT if (verdict := self.choices.last(Verb.WANT, Verb.DROP)) else None,
            note=self.choices.fixed(Field.NOTE, str),
            kept=keep is not None,
            kept_deadline=keep.deadline if keep else None,
            snoozed_on=snooze.day if snooze else None,
            cancel_url=next((finding.cancel_url for finding in reversed(trusted) if finding.cancel_url), None),
            contact=next((finding.contact for finding in reversed(trusted) if finding.contact), None),
            holder=next((name for name in names if name and "@" not in name), None),
            category=self.choices.fixed(Field.CATEGORY, str) or category,
            language=history.newest(lambda finding: finding.language),
        )

    @cached_property
    def state(self) -> State:
        if self.ending.stands:
            return State.CANCELLED
        if unpaid := self._unpaid_trial:
            if unpaid.trial.ends > self.today:
                return State.TRIAL
            if not (unpaid.outlived or self._quiet):
                return State.ENDED
        if self._term_is_over() or (self._ends_on and (self.bills.next(self.today) or self.today) > self._ends_on):
            return State.ENDED
        return State.LAPSED if self._unpaid_since or (self._lapsed_on and not self._quiet) else State.ACTIVE

    def _term_is_over(self) -> bool:
        if not self.contract or not self.term_end or self.terms or self.contract.auto_renews is not False:
            return False
        paid_on = self.billing.payments and self.billing.payments[-1].day > self.term_end + timedelta(days=slip(None))
        return not paid_on and not self.choices.last(Verb.PAYING)

    @cached_property
    def _lapsed_on(self) -> date | None:
        """Return the day since which there has been no evidence for too long, if the row needs evidence."""
        if self._unpaid_since and self.billing.period:
            return self.billing.period.after(self._unpaid_since, 2)
        latest = self.dates[-1] if self.dates else None
        typed = self.history.of_kind(Kind.ENTRY) or (latest and latest.typed)
        kept_trial = self._unpaid_trial and self._keep
        dated = (latest and latest.day >= self.today) or self.bills.basis is Basis.STATED
        day = lapses_on(self.history, self.billing.period)
        return (
            None
            if typed or kept_trial or dated or self.terms or self.choices.last(Verb.PAYING) or day > self.today
            else day
        )

    @cached_property
    def auto_renews(self) -> bool | None:
        if self.contract and self.contract.auto_renews is not None:
            return self.contract.auto_renews
        since = self.ending.last.day if self.ending.last else date.min
        stated = (item.finding.auto_renews for item in reversed(self.history.evidence) if item.day > since)
        return next((value for value in stated if value is not None), True if self.via in STORES else None)

    def _renewal(self) -> Renewal:
        if self.state is State.TRIAL and self.trial:
            why = _("You gave the trial's end.") if self.trial.typed else _("A mail gives the trial's end.")
            return renewal_from(Schedule(Basis.STATED, why, once=self.trial.ends), self.notice, True, self.today)
        if self.state is State.LAPSED and self._unpaid_since:
            return Renewal(Basis.UNKNOWN, _("Your statements show no payment since {day}.", day=self._unpaid_since))
        if self.state is State.LAPSED:
            return Renewal(Basis.UNKNOWN, _("No receipt or notice since {day}.", day=self.history.evidence[-1].day))
        if self.state is State.CANCELLED and self.ending.last:
            day, until = self.ending.last.day, self.ending.effective
            if until and until > self.today:
                return Renewal(Basis.UNKNOWN, _("Cancelled on {day}; it runs until {end}.", day=day, end=until))
            return Renewal(Basis.UNKNOWN, _("Cancelled on {day}.", day=day))
        if self.state is State.ENDED:
            ended = self._ends_on or (self.term_end if self._term_is_over() or not self.trial else self.trial.ends)
            return Renewal(Basis.UNKNOWN, _("Ended on {day}.", day=ended))
        renewal = renewal_from(self.terms or self.bills, self.notice, self.auto_renews is not False, self.today)
        return replace(renewal, previous=self._foreseen_renewal())

    def _foreseen_renewal(self) -> date | None:
        """Return the last renewal, unless it had come by the time that Subsentry could have known of it."""
        previous = (self.terms or self.bills).last_before(self.today)
        if previous is None and not self.terms:
            previous = self._foreseen_payment()
        if previous is None or (self.trial and previous <= self.trial.ends + timedelta(days=slip(None))):
            return None
        cutoff = previous - timedelta(days=slip(self.billing.period))
        learned = [payment.seen_on for payment in self.billing.on_cycle if payment.taken < cutoff]
        learned += [notice.source.seen_on for notice in self.history.notices if notice.day <= previous]
        learned += [d.day for d in self.choices.decisions if d.verb in (Verb.FIX, Verb.PAYING, Verb.MERGE, Verb.SPLIT)]
        return previous if learned and max(learned) < previous and not self._was_unwatched(cutoff) else None

    def _was_unwatched(self, day: date) -> bool:
        """Whether the row was cancelled or kept, so that no warning was owed, even if the charge has changed that."""
        recharge, rise = self.ending.recharge, self.pricing.rise
        ended_keep = self._keep and rise and not rise.announced and rise.day and rise.day >= day
        return bool(ended_keep or (recharge and recharge.charge.day >= day))

    def _foreseen_payment(self) -> date | None:
        """Return the day that the latest payment was expected on, if the evidence before it had pointed there."""
        if not self.billing.on_cycle or (last := self.billing.on_cycle[-1]).taken > self.today:
            return None
        earlier = self.billing.on_cycle[:-1]
        stated = any(item.finding.period for item in self.history.evidence if item.day < last.day)
        before = billing_at(earlier, self.billing.period if stated else observed_period(earlier))
        margin = timedelta(days=slip(self.billing.period))
        dates = [told for told in self.dates if told.made_on < last.day]
        expected = billing_schedule(dates, before, last.taken - margin).next(last.taken - margin)
        return expected if expected and expected <= last.taken + margin and expected <= self.today else None

    def _bound_until(self, cancelled_on: date) -> date | None:
        terms = self.contract and self.term_end and term_schedule(self.contract, self.term_end, cancelled_on)
        if not terms:
            return None
        renewal = renewal_from(terms, self.notice, True, cancelled_on)
        return renewal.stoppable or renewal.next

    def _present_term(self) -> Period | None:
        if not self.contract or not self.terms or not self.term_end:
            return None
        terms = [self.contract.term, self.contract.first_term if self.term_end >= self.today else None]
        return max(filter(None, terms), key=lambda term: term.days, default=None)

    def _bill(self, day: date) -> Renewal:
        basis = self.bills.basis if day == self.bills.next(self.today) else Basis.LIKELY
        return Renewal(basis, self.bills.why, day)

    def _upcoming(self) -> tuple[date, ...]:
        end = min(YEAR.after(self.today), DAY.after(self._ends_on) if self._ends_on else date.max)
        if self.auto_renews is False:
            end = min(end, self.term_end or self.today)
        return tuple(takewhile(lambda day: day < end, self._payment_days()))

    def _payment_days(self) -> Iterator[date]:
        """Return the coming payment days. Where only the end of a term is known, they are counted back from it."""
        period, renews = self.billing.period, self.terms.next(self.today) if self.terms else None
        if self.terms and renews and self.bills.next(self.today) in (None, renews):
            if period is None:
                return self.terms.since(self.today)
            return Grid(renews, period).since(self.today, first=int((self.today - renews).days / period.days) - 1)
        return self.bills.since(self.today)

    @cached_property
    def _keep(self) -> Decision | None:
        keep, cancelled = self.choices.last(Verb.KEEP), self.ending.last
        if keep is None or (cancelled and not cancelled.precedes(keep.day, keep.at)):
            return None
        return None if self._unpaid_trial and self._unpaid_trial.trial.learned_on > keep.day else keep

    def _failed_on(self) -> date | None:
        failures = self.history.of_kind(Kind.PAYMENT_FAILED)
        paid = [copy.day for payment in self.billing.payments[-1:] for copy in payment.copies if not copy.finding.due]
        return failures[-1].day if failures and all(day < failures[-1].day for day in paid) else None

    def _unused_seats(self) -> int | None:
        """Return the unused seats as of the latest bill: those idle last year may have been dropped since."""
        since = self.billing.on_cycle[-1].day if self.billing.on_cycle else date.min
        counts = (item.finding.unused_seats for item in reversed(self.history.evidence) if item.day >= since)
        return next((count for count in counts if count), None)

    def _best_evidence(self) -> Evidence:
        """Return the document that gives the date, else the latest receipt."""
        if self.terms and self.binding:
            return self.binding[-1]
        receipts = [self.billing.on_cycle[-1].best] if self.billing.on_cycle else []
        dated = [n for n in self.history.of_kind(Kind.RENEWAL_NOTICE, Kind.TRIAL, Kind.ENTRY) if n.finding.next_date]
        dated = [notice for notice in dated if not (notice.listed and receipts)]
        return max([*receipts, *dated[-1:]], key=lambda item: item.day, default=self.history.evidence[-1])


def _service_name(history: History) -> str:
    """Return the catalogue's name or the vendor's own, rather than the user's quick spelling of it."""
    named = [item for item in history.evidence if item.vendor == history.vendor] or history.evidence
    return max(reversed(named), key=lambda item: not (item.typed or item.posting)).finding.service


def _has_risen_since(keep: Decision, pricing: Pricing) -> bool:
    rise = pricing.rise
    if keep.price is None:
        return rise is not None and (rise.day is None or rise.day > keep.day)
    coming = rise.new if rise and rise.announced else None if pricing.usage else pricing.price
    return coming is not None and coming.dearer_than(keep.price)
