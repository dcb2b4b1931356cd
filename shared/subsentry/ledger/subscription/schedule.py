"""When a row renews, and on what evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from subsentry.ledger.grouping.cadence import RECENT, Grid, billing_day, slip
from subsentry.ledger.grouping.evidence import Evidence
from subsentry.ledger.grouping.history import History
from subsentry.ledger.grouping.payments import Payment
from subsentry.ledger.subscription.billing import Billing
from subsentry.ledger.subscription.choices import Choices
from subsentry.model import DAY, MONTH, Basis, Field, Kind, Period, Phrase, Renewal, _, _n


@dataclass(frozen=True, slots=True)
class Schedule:
    """A known date, and the dates that follow from it."""

    basis: Basis
    why: Phrase
    grid: Grid | None = None
    first_cycle: int = 0
    once: date | None = None
    """A date that stands apart from the grid, or that has no period to carry it on."""

    def since(self, day: date) -> Iterator[date]:
        if self.once and self.once >= day:
            yield self.once
        if self.grid:
            yield from self.grid.since(day, self.first_cycle)

    def next(self, today: date) -> date | None:
        return next(self.since(today), None)

    def last_before(self, today: date) -> date | None:
        passed = self.grid.last_before(today, self.first_cycle) if self.grid else None
        return passed or (self.once if self.once and self.once < today else None)


@dataclass(frozen=True, slots=True)
class StatedDate:
    day: date
    made_on: date
    typed: bool = False
    firm: bool = True
    """False for the day that a new price or a contract starts, which is often but not always a billing day."""

    def is_within(self, period: Period) -> bool:
        """Whether it was near enough, when it was given, to be the next bill."""
        return self.day <= period.after(self.made_on) + timedelta(slip(period))


def stated_dates(history: History, billing: Billing, choices: Choices, binding: Sequence[Evidence]) -> list[StatedDate]:
    """Return every date that a mail or the user gave for a renewal, oldest first."""
    found = [StatedDate(p.finding.next_date, p.day) for p in billing.on_cycle[-RECENT:] if p.finding.next_date]
    for notice in history.of_kind(Kind.RENEWAL_NOTICE, Kind.TRIAL, Kind.ENTRY, Kind.PRICE_CHANGE):
        # The end of a term need not be a billing day, and regular payments know better.
        if notice.finding.next_date and not (billing.observed and notice in binding and not notice.typed):
            firm = notice.kind is not Kind.PRICE_CHANGE
            found.append(StatedDate(notice.finding.next_date, notice.day, notice.typed, firm))
    starts = ((notice.finding.start, notice.day) for notice in history.of_kind(Kind.CONTRACT))
    found += [StatedDate(start, day, firm=False) for start, day in starts if start and billing.period]
    found += _corrections(found, billing, choices, has_term=bool(binding or choices.fix(Field.TERM)))
    return sorted(found, key=lambda told: (told.firm, told.made_on, told.typed))


def _corrections(found: Sequence[StatedDate], billing: Billing, choices: Choices, has_term: bool) -> list[StatedDate]:
    """Return the date that the user corrected it to. The end of a term does not displace a known billing day."""
    fixes = choices.decisions if choices.fix(Field.NEXT) else ()
    typed = [StatedDate(d.fix.value, d.day, typed=True) for d in fixes if d.fix and isinstance(d.fix.value, date)]
    if typed and has_term and (period := billing.period) and not typed[-1].is_within(period):
        bills = [told for told in typed if told.is_within(period)]
        if bills or billing.on_cycle or any(told.firm and told.is_within(period) for told in found):
            return bills[-1:]
    return [replace(last, made_on=max(told.made_on for told in (last, *found))) for last in typed[-1:]]


def billing_schedule(dates: Sequence[StatedDate], billing: Billing, today: date) -> Schedule:
    """Schedule by the newest evidence: an unpaid invoice, a stated date that no payment met, else the payments."""
    paid = _from_payments(billing)
    last = billing.on_cycle[-1] if billing.on_cycle else None
    if last and last.unpaid and last.day < last.taken and last.taken >= today and not _is_corrected(dates, last):
        why = _("An invoice falls due on {day}.", day=last.taken)
        return replace(paid, basis=Basis.STATED, why=why, once=last.taken)
    if not dates or (paid.grid and not dates[-1].firm):
        return paid
    told = dates[-1]
    stated = _from_stated(told, billing, today)
    ours, theirs = stated.next(max(today, _open_from(billing, today))), paid.next(today)
    agree = bool(ours and theirs and abs((ours - theirs).days) <= slip(billing.period))
    if _is_overtaken(told, billing):
        if told.typed and agree and ours:
            return replace(stated, grid=stated.grid and replace(stated.grid, anchor=ours))
        return paid
    return paid if stated.basis is Basis.LIKELY and billing.observed and agree else stated


def by_billing_day(history: History, billing: Billing, dates: Sequence[StatedDate], today: date) -> Schedule | None:
    """Schedule by the day of the month that a mail names, unless regular payments or a nearer date say more."""
    told = next((item for item in reversed(history.evidence) if item.finding.billing_day), None)
    if told is None or billing.observed or billing.period != MONTH:
        return None
    finding = told.finding
    trial_end = finding.next_date if told.kind is Kind.TRIAL else None
    # A date further off than the next bill is the end of a term.
    near = [each for each in dates if each.firm and each.is_within(MONTH)]
    if any(each.typed for each in dates) or (near and near[-1].day >= today):
        return None
    after = max(filter(None, (told.day, trial_end, finding.start and DAY.before(finding.start))))
    grid = Grid(after, MONTH, finding.billing_day)
    why = _("The mail of {day} says that it is paid on day {n} of each month.", day=told.day, n=finding.billing_day)
    return Schedule(Basis.LIKELY, why, replace(grid, anchor=next(grid.since(DAY.after(after)))))


def _is_corrected(dates: Sequence[StatedDate], invoice: Payment) -> bool:
    return any(told.typed and told.made_on >= invoice.day for told in dates)


def _open_from(billing: Billing, today: date) -> date:
    """Return the first day that the latest payment does not account for."""
    if not billing.on_cycle:
        return today
    reach = min(30, billing.period.days / 2) if billing.period else slip(None)
    return billing.on_cycle[-1].taken + timedelta(days=int(reach) + 1)


def _is_overtaken(told: StatedDate, billing: Billing) -> bool:
    """Whether a later payment has met the stated date, or has shown another cadence."""
    if not billing.on_cycle:
        return False
    last = billing.on_cycle[-1]
    if last.day <= told.made_on:
        return told.day <= last.day
    too_far = billing.period and told.day > billing.period.after(last.taken) + timedelta(slip(billing.period))
    return told.day < _open_from(billing, last.day) or bool(too_far)


def _from_stated(told: StatedDate, billing: Billing, today: date) -> Schedule:
    day, period = told.day, billing.period
    days = [payment.taken for payment in billing.on_cycle[-RECENT:] if payment.taken < day]
    grid = Grid(day, period, billing_day([*days, day])) if period else None
    once = None if grid else day
    if not grid and day < today:
        why = _("The stated date, {day}, has passed, and no billing period is known.", day=day)
        return Schedule(Basis.UNKNOWN, why, once=once)
    if told.typed:
        return Schedule(Basis.STATED, _("You gave the date {day}.", day=day), grid, once=once)
    if not told.firm:
        why = _("Counted from {day}, when its price starts; no mail names the renewal.", day=day)
        return Schedule(Basis.LIKELY, why, grid, once=once)
    if day < today:
        return Schedule(Basis.LIKELY, _("The stated date, {day}, has passed with no receipt since.", day=day), grid)
    return Schedule(Basis.STATED, _("The mail of {day} gives the date.", day=told.made_on), grid, once=once)


def _from_payments(billing: Billing) -> Schedule:
    count = len(billing.on_cycle)
    if not count:
        return Schedule(Basis.UNKNOWN, _("No receipt was found, and no mail gives a date."))
    if not billing.cadence:
        why = _n("One charge, with no period or date.", "{n} charges, at no regular interval.", count)
        return Schedule(Basis.UNKNOWN, why)
    if billing.observed:
        basis, why = Basis.OBSERVED, _n("{n} regular charge.", "{n} regular charges.", count)
    else:
        basis = Basis.LIKELY
        why = _n("Only one charge, and no stated date.", "Only {n} charges to go by, and no stated date.", count)
    return Schedule(basis, why, billing.cadence.grid, first_cycle=1)


def renewal_from(schedule: Schedule, notice: Period | None, cancellable: bool, today: date) -> Renewal:
    upcoming = schedule.next(today)
    if upcoming is None:
        return Renewal(Basis.UNKNOWN, schedule.why)
    deadlines = ((DAY.before(notice.before(due) if notice else due), due) for due in schedule.since(today))
    still_open = next((pair for pair in deadlines if pair[0] >= today), None) if cancellable else None
    cancel_by, stoppable = still_open or (None, None)
    return Renewal(schedule.basis, schedule.why, upcoming, cancel_by, stoppable)
