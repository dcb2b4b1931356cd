"""Which of a vendor's payments run side by side. A plan that follows another stays in its lane."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cached_property
from itertools import pairwise

from subsentry.ledger.cadence import Rhythm, rhythm_at, rhythm_of, same_price, slip, step
from subsentry.ledger.evidence import name_key
from subsentry.ledger.payments import Payment
from subsentry.model.period import HALF_YEAR, MONTH, QUARTER, YEAR
from subsentry.model.subscription import STORES

# Keeps the work in step with the number of payments when a vendor has hundreds of accounts.
MOST_LANES_COMPARED = 24
TIERS = frozenset(
    "advanced annual annually basic business duo enterprise essential essentials family gb gold growth individual "
    "lite max membership month monthly personal plan platinum plus premium pro professional silver standard starter "
    "student subscription tb team teams ultimate ultra unlimited with x year yearly".split()
)


class Series:
    """Payments that share a name or a price, oldest first."""

    def __init__(self, payments: Sequence[Payment]) -> None:
        self.payments = list(payments)
        self.first, self.last = payments[0], payments[-1]

    @cached_property
    def rhythm(self) -> Rhythm | None:
        return rhythm_of(self.payments)

    def leads_to(self, payment: Payment) -> bool:
        """Whether the payment falls on this series' cycle."""
        nearest = self.last if payment.taken >= self.first.taken else self.first
        earlier, later = sorted((nearest.taken, payment.taken))
        return bool(self.rhythm and step(earlier, later, self.rhythm.period))

    def still_paid_for_at(self, payment: Payment) -> bool:
        period = self.rhythm.period if self.rhythm else None
        until = self.last.finding.next_date or (period.after(self.last.taken) if period else None)
        return until is not None and payment.taken < until - timedelta(days=slip(period))


def lanes_of(payments: Sequence[Payment]) -> list[list[Payment]]:
    if len(payments) < 2 or _one_cycle(payments):
        return [list(payments)] if payments else []
    for divide in (_by_account, _by_plan, _by_store, _by_price, _by_day):
        lanes = divide(payments)
        if len(lanes) > 1:
            return [part for lane in lanes for part in lanes_of(lane)]
    return [list(payments)]


def forced_lanes(payments: Sequence[Payment]) -> list[list[Payment]]:
    """The user says that these are several subscriptions, so any difference will do."""
    for series in (_named(payments, _account), _named(payments, _plan), _same_prices(payments)):
        if len(series) > 1:
            return _with_the_rest([[one] for one in series], payments)
    return [list(payments)]


def shows_a_cycle(series: Series) -> bool:
    """Three regular payments, or two at one price that are a calendar period apart."""
    rhythm = series.rhythm
    if not rhythm or not rhythm.regular:
        return False
    if len(rhythm.on_cycle) > 2:
        return True
    return rhythm.period in (MONTH, QUARTER, HALF_YEAR, YEAR) and same_price(*rhythm.on_cycle)


def regular_prices(payments: Sequence[Payment]) -> list[Series]:
    return [series for series in _same_prices(payments) if len(series.payments) > 1 and shows_a_cycle(series)]


def other_product(a: str | None, b: str | None) -> bool:
    """Whether two plan names differ by more than their tier, as an upgrade's would not."""
    words_a, words_b = ({*re.findall(r"[^\W\d_]+", (name or "").casefold())} - TIERS for name in (a, b))
    return bool(words_a - words_b and words_b - words_a)


def _one_cycle(payments: Sequence[Payment]) -> bool:
    """Every payment falls on its day, one after another, whatever the names and prices."""
    rhythm = rhythm_of(payments)
    if not rhythm or not rhythm.regular:
        return False
    steps = [step(a.taken, b.taken, rhythm.period) for a, b in pairwise(payments)]
    allowed = len(steps) if rhythm.period.months else len(steps) // 4
    return all(steps) and sum(found[1] for found in steps if found) <= allowed


def _account(payment: Payment) -> str | None:
    return payment.finding.account


def _plan(payment: Payment) -> str | None:
    return payment.finding.plan


def _by_account(payments: Sequence[Payment]) -> list[list[Payment]]:
    return _lay_out(_named(payments, _account), payments, lambda old, new: old.still_paid_for_at(new.first))


def _by_plan(payments: Sequence[Payment]) -> list[list[Payment]]:
    def overlaps(old: Series, new: Series) -> bool:
        return other_product(_plan(old.last), _plan(new.first)) and old.still_paid_for_at(new.first)

    return _lay_out(_named(payments, _plan), payments, overlaps)


def _by_store(payments: Sequence[Payment]) -> list[list[Payment]]:
    """An app store cannot stop the vendor's own billing, nor the other way round."""
    series = _named(payments, lambda payment: payment.finding.via if payment.finding.via in STORES else "direct")
    return _lay_out(series, payments, lambda old, new: old.still_paid_for_at(new.first))


def _by_price(payments: Sequence[Payment]) -> list[list[Payment]]:
    series = [one for one in _same_prices(payments) if _stands_alone(one)]
    if 2 * sum(len(one.payments) for one in series) <= len(payments):
        return []
    return _lay_out(series, payments, lambda old, new: False)


def _stands_alone(series: Series) -> bool:
    if len(series.payments) > 1:
        return shows_a_cycle(series)
    # A yearly add-on has one charge among the monthly ones, and its warning must not be lost.
    return bool(series.first.finding.period and series.first.finding.period.is_long)


def _by_day(payments: Sequence[Payment]) -> list[list[Payment]]:
    """Two plans at one price, told apart only by their billing days."""
    for period in (MONTH, YEAR):
        one = [payments[0]]
        other: list[Payment] = []
        for payment in payments[1:]:
            (one if step(one[-1].taken, payment.taken, period) else other).append(payment)
        if min(len(one), len(other)) >= 3 and all(rhythm_at(lane, period).regular for lane in (one, other)):
            return _lay_out([Series(one), Series(other)], payments, lambda old, new: False)
    return []


def _named(payments: Sequence[Payment], name_of: Callable[[Payment], str | None]) -> list[Series]:
    groups: dict[str, list[Payment]] = defaultdict(list)
    for payment in payments:
        if name := name_of(payment):
            groups[name_key(name)].append(payment)
    return [Series(group) for group in groups.values()]


def _same_prices(payments: Sequence[Payment]) -> list[Series]:
    groups: list[list[int]] = []
    priced = sorted((p.price.currency, p.price.amount, n) for n, p in enumerate(payments) if p.price)
    for _currency, _amount, position in priced:
        if groups and same_price(payments[groups[-1][0]], payments[position]):
            groups[-1].append(position)
        else:
            groups.append([position])
    return [Series([payments[position] for position in group]) for group in sorted(map(sorted, groups))]


def _lay_out(
    series: Sequence[Series], payments: Sequence[Payment], overlaps: Callable[[Series, Series], bool]
) -> list[list[Payment]]:
    """Put each series behind one that it follows, or else in a lane of its own."""
    lanes: list[list[Series]] = []
    for new in series:
        free = [
            lane
            for lane in lanes[-MOST_LANES_COMPARED:]
            if lane[-1].last.taken < new.first.taken and not overlaps(lane[-1], new)
        ]
        if free:
            max(free, key=lambda lane: _likeness(lane, new.first)).append(new)
        else:
            lanes.append([new])
    return _with_the_rest(lanes, payments) if len(lanes) > 1 else []


def _with_the_rest(lanes: list[list[Series]], payments: Sequence[Payment]) -> list[list[Payment]]:
    """Payments in no series, such as the first at a new price, go to the lane that they are most like."""
    lane_of = {id(payment): n for n, lane in enumerate(lanes) for series in lane for payment in series.payments}
    compared = range(min(len(lanes), MOST_LANES_COMPARED))
    result: list[list[Payment]] = [[] for _lane in lanes]
    for payment in payments:
        number = lane_of.get(id(payment))
        if number is None:
            number = max(compared, key=lambda n: _likeness(lanes[n], payment))
        result[number].append(payment)
    return result


def _likeness(lane: Sequence[Series], payment: Payment) -> tuple[bool, bool, float]:
    series = lane[-1]
    ours, theirs = series.last.price, payment.price
    distance = abs(float(ours.amount - theirs.amount)) if ours and theirs else float("inf")
    return same_price(series.last, payment), series.leads_to(payment), -distance
