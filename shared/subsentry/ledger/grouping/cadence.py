"""The cadence of a run of payments: its period, which payments are on it, and its billing day."""

from bisect import bisect_left
from calendar import MONDAY
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count, pairwise, takewhile
from statistics import median_low

from subsentry.ledger.grouping.payments import Payment
from subsentry.model import HALF_YEAR, MONTH, QUARTER, WEEK, YEAR, Period

# Monthly comes first so that it wins a tie: 9 February to 9 March is also exactly four weeks.
USUAL_PERIODS = (MONTH, YEAR, QUARTER, HALF_YEAR, Period(2, "M"), WEEK, Period(2, "W"), Period(4, "W"))
MAX_MISSED = 3
RECENT = 13


def slip(period: Period | None) -> int:
    """Return how many days a payment may be off its date, through weekends, retries and batched receipts."""
    if period is None:
        return 7
    months = period.months
    if not months:
        return min(2, int(period.days) // 7)
    return 5 if months < 3 else 7 if months < 12 else 14


@dataclass(frozen=True, slots=True)
class Grid:
    """The dates of a schedule, each counted from one anchor so that none drifts."""

    anchor: date
    period: Period
    billing_day: int | None = None

    def at(self, cycles: int) -> date:
        return self.period.after(self.anchor, cycles, self.billing_day)

    def since(self, day: date, first: int = 0) -> Iterator[date]:
        """Yield the dates on or after `day`, from cycle `first` on."""
        start = max(first, int((day - self.anchor).days / self.period.days) - 1)
        return (due for cycles in count(start) if (due := self.at(cycles)) >= day)

    def last_before(self, day: date, first: int = 0) -> date | None:
        start = int((day - self.anchor).days / self.period.days) + 1
        return next((due for cycles in range(start, first - 1, -1) if (due := self.at(cycles)) < day), None)


@dataclass(frozen=True, slots=True)
class Cadence:
    period: Period
    on_cycle: Sequence[Payment]
    """The payments less the prorations."""
    single_steps: int
    error: int
    regular: bool

    @property
    def grid(self) -> Grid:
        return grid_of([payment.taken for payment in self.on_cycle[-RECENT:]], self.period)


def step(earlier: date, later: date, period: Period) -> tuple[int, int] | None:
    """Return how many periods lie between two payments and how many days off that is, or None if off the cycle."""
    gap, length = (later - earlier).days, period.days
    cycles = round(gap / length)
    if not 1 <= cycles <= MAX_MISSED + 1:
        return None
    allowed = slip(period)
    if abs(gap - cycles * length) > allowed + 4:
        return None
    clipped = earlier.day >= 28 and earlier == MONTH.after(earlier, 0, 31)
    error = abs((later - period.after(earlier, cycles, max(earlier.day, later.day) if clipped else None)).days)
    return (cycles, error) if error <= allowed else None


def cadence_at(payments: Sequence[Payment], period: Period) -> Cadence:
    on_cycle = list(payments[:1])
    for position, payment in enumerate(payments[1:], start=1):
        following = payments[position + 1] if position + 1 < len(payments) else None
        if _on_cycle(on_cycle[-1], payment, following, period):
            on_cycle.append(payment)
    recent = on_cycle[-RECENT:]
    gaps = len(recent) - 1
    steps = [found for a, b in pairwise(recent) if (found := step(a.taken, b.taken, period))]
    singles = sum(cycles == 1 for cycles, _error in steps)
    regular = singles > 0 and 2 * singles >= gaps and 3 * len(steps) >= 2 * gaps and 2 * len(on_cycle) > len(payments)
    return Cadence(period, on_cycle, singles, sum(error for _cycles, error in steps), regular)


def _on_cycle(last: Payment, payment: Payment, following: Payment | None, period: Period) -> bool:
    if step(last.taken, payment.taken, period):
        return True
    if payment.states_its_cycle:
        return not _tops_up(last, payment)
    if following and step(last.taken, following.taken, period):
        return False
    if following and step(payment.taken, following.taken, period):
        return True  # The billing day moved.
    cycles = (payment.taken - last.taken).days / period.days
    return cycles > 2 or (cycles > 1 and same_price(last, payment))


def _tops_up(last: Payment, payment: Payment) -> bool:
    """Whether the payment buys more seats up to the same renewal, without saying what that renewal will cost."""
    ours, theirs = last.finding.next_date, payment.finding.next_date
    cheaper = bool(last.price and payment.price and last.price.dearer_than(payment.price))
    return bool(ours and theirs and abs((ours - theirs).days) <= 1 and cheaper and not payment.finding.next_price)


def same_price(a: Payment, b: Payment) -> bool:
    return a.price is not None and b.price is not None and a.price.same_price(b.price)


def observed_period(payments: Sequence[Payment]) -> Period | None:
    """Return the period that the gaps show. A change of plan shows as a new price at a new period."""
    recent = payments[-RECENT:]
    at_this_price = len(recent) - 1
    while at_this_price > 0 and same_price(recent[at_this_price - 1], recent[-1]):
        at_this_price -= 1
    if at_this_price > 0:
        newest = _best_cadence(recent[at_this_price:])
        if newest and (newest.period.is_long or newest.single_steps >= 2):
            return newest.period
    best = _best_cadence(recent)
    return best.period if best else None


def _best_cadence(payments: Sequence[Payment]) -> Cadence | None:
    gaps = [(b.taken - a.taken).days for a, b in pairwise(payments)]
    if not gaps:
        return None
    years = Period(max(2, round(gaps[-1] / YEAR.days)), "Y")
    spans = sorted(gaps + [a + b for a, b in pairwise(gaps)])
    plausible = [period for period in (*USUAL_PERIODS, years, *_even(payments, gaps)) if _is_near_one(spans, period)]
    cadences = [cadence for period in plausible if (cadence := cadence_at(payments, period)).regular]
    return max(cadences, key=lambda cadence: (cadence.single_steps, -cadence.error), default=None)


def _even(payments: Sequence[Payment], gaps: Sequence[int]) -> Iterator[Period]:
    """Yield any other number of months, or of days, that lies between most of three or more payments."""
    days = median_low(gaps)
    if len(gaps) < 2 or not WEEK.days <= days <= 2 * YEAR.days:
        return
    months = Period(max(1, round(days / MONTH.days)), "M")
    if all((found := step(a.taken, b.taken, months)) and found[1] <= 1 for a, b in pairwise(payments)):
        yield months
    could_be_months = len(gaps) < 3 and abs(days - months.days) <= slip(months)
    # Two monthly plans, a fortnight apart, would pass for one at this length.
    has_one_price = all(same_price(a, b) for a, b in pairwise(payments[-3:]))
    if has_one_price and not could_be_months and 4 * sum(gap % days == 0 for gap in gaps) >= 3 * len(gaps):
        yield Period(days, "D") if days % 7 else Period(days // 7, "W")


def _is_near_one(sorted_spans: Sequence[int], period: Period) -> bool:
    length, margin = period.days, slip(period) + 4
    first = bisect_left(sorted_spans, length - margin)
    return first < len(sorted_spans) and sorted_spans[first] <= length + margin


def period_of_days(days: Sequence[date]) -> Period | None:
    """Return the usual period that lies between each of the last few days and the next."""
    pairs = list(pairwise(sorted(set(days))[-3:]))
    fitting = (
        period for period in USUAL_PERIODS if all((found := step(a, b, period)) and found[0] == 1 for a, b in pairs)
    )
    return next(fitting, None) if pairs else None


def cadence_of(payments: Sequence[Payment]) -> Cadence | None:
    """Return the cadence at the period last stated by a payment, else at the one that the gaps show."""
    stated = next((payment.finding.period for payment in reversed(payments) if payment.finding.period), None)
    period = stated or observed_period(payments)
    return cadence_at(payments, period) if period else None


def grid_of(days: Sequence[date], period: Period) -> Grid:
    """Return a grid anchored on the latest day, unless a short month clipped that day or it alone slipped."""
    if period.months and len(days) >= 3 and (anchor := _before_the_weekend(days)):
        return Grid(anchor, period, anchor.day)
    if len(days) >= 3 and (latest := step(days[-2], days[-1], period)):
        before = step(days[-3], days[-2], period)
        if before and before[1] == 0:
            settled = Grid(days[-2], period, billing_day(days[:-1]))
            if settled.at(latest[0]) != days[-1] and latest[1] > 0:
                return Grid(settled.at(latest[0]), period, settled.billing_day)
    return Grid(days[-1], period, billing_day(days))


def _before_the_weekend(days: Sequence[date]) -> date | None:
    """Return the Saturday or Sunday on which the last debit was due, if that day explains more of the debits."""

    def explained(due: date) -> int:
        def fits(day: date) -> bool:
            possible = [day - timedelta(days=back) for back in (range(3) if day.weekday() == MONDAY else [0])]
            return any(each == MONTH.after(each, 0, due.day) for each in possible)

        return sum(1 for _day in takewhile(fits, reversed(days)))

    last = days[-1]
    best = max((last - timedelta(days=back) for back in range(3)), key=explained) if last.weekday() == MONDAY else last
    return best if best != last and explained(best) >= 3 else None


def billing_day(days: Sequence[date]) -> int:
    """Return the day of the month that explains the longest run of the latest dates."""

    def run(day: int) -> int:
        misses = (n for n, d in enumerate(reversed(days)) if d != MONTH.after(d, 0, day))
        return next(misses, len(days))

    return max(range(days[-1].day, 32), key=run) if days[-1].day >= 28 else days[-1].day
