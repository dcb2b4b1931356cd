"""Splits a vendor's payments into series that run side by side. A plan that follows another stays in its series."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cached_property
from itertools import pairwise

from subsentry.ledger.grouping.cadence import Cadence, cadence_at, cadence_of, same_price, slip, step
from subsentry.ledger.grouping.payments import Payment
from subsentry.model import HALF_YEAR, MONTH, QUARTER, STORES, YEAR
from subsentry.text.names import vendor_key

# Keeps the work in step with the number of payments when a vendor has hundreds of accounts.
MAX_SERIES_COMPARED = 24
TIERS = frozenset(
    "advanced annual annually basic business duo enterprise essential essentials family gb gold growth individual "
    "lite max membership month monthly personal plan platinum plus premium pro professional silver standard starter "
    "student subscription tb team teams ultimate ultra unlimited with x year yearly".split()
)


class Run:
    """Payments that share a name or a price, oldest first."""

    def __init__(self, payments: Sequence[Payment]) -> None:
        self.payments = list(payments)
        self.first, self.last = payments[0], payments[-1]

    @cached_property
    def cadence(self) -> Cadence | None:
        return cadence_of(self.payments)

    def leads_to(self, payment: Payment) -> bool:
        """Whether the payment falls on this run's cycle."""
        nearest = self.last if payment.taken >= self.first.taken else self.first
        earlier, later = sorted((nearest.taken, payment.taken))
        return bool(self.cadence and step(earlier, later, self.cadence.period))

    def still_paid_for_at(self, payment: Payment) -> bool:
        period = self.cadence.period if self.cadence else None
        until = self.last.finding.next_date or (period.after(self.last.taken) if period else None)
        return until is not None and payment.taken < until - timedelta(days=slip(period))


def split_into_series(payments: Sequence[Payment]) -> list[list[Payment]]:
    if len(payments) < 2 or _one_cycle(payments):
        return [list(payments)] if payments else []
    for divide in (_by_account, _by_plan, _by_store, _by_price, _by_day):
        all_series = divide(payments)
        if len(all_series) > 1:
            return [part for series in all_series for part in split_into_series(series)]
    return [list(payments)]


def forced_series(payments: Sequence[Payment]) -> list[list[Payment]]:
    """Split payments by any difference at all, because the user says that they are several subscriptions."""
    for runs in (_named(payments, _account), _named(payments, _plan), _same_prices(payments)):
        if len(runs) > 1:
            return _with_the_rest([[one] for one in runs], payments)
    return [list(payments)]


def shows_a_cycle(run: Run) -> bool:
    """Whether the run has three regular payments, or two at one price that are a calendar period apart."""
    cadence = run.cadence
    if not cadence or not cadence.regular:
        return False
    if len(cadence.on_cycle) > 2:
        return True
    return cadence.period in (MONTH, QUARTER, HALF_YEAR, YEAR) and same_price(*cadence.on_cycle)


def regular_prices(payments: Sequence[Payment]) -> list[Run]:
    return [run for run in _same_prices(payments) if len(run.payments) > 1 and shows_a_cycle(run)]


def other_product(a: str | None, b: str | None) -> bool:
    """Whether two plan names differ by more than their tier, as an upgrade's would not."""
    words_a, words_b = ({*re.findall(r"[^\W\d_]+", (name or "").casefold())} - TIERS for name in (a, b))
    return bool(words_a - words_b and words_b - words_a)


def _one_cycle(payments: Sequence[Payment]) -> bool:
    """Whether every payment falls on its day, one after another, whatever the names and prices."""
    cadence = cadence_of(payments)
    if not cadence or not cadence.regular or (cadence.period.is_long and _prices_alternate(payments)):
        return False
    steps = [step(a.taken, b.taken, cadence.period) for a, b in pairwise(payments)]
    allowed = len(steps) if cadence.period.months else len(steps) // 4
    return all(steps) and sum(found[1] for found in steps if found) <= allowed


def _prices_alternate(payments: Sequence[Payment]) -> bool:
    """Whether two prices take turns, as those of two yearly policies six months apart do."""
    triples = list(zip(payments, payments[1:], payments[2:], strict=False))
    return len(triples) > 1 and all(same_price(a, c) and not same_price(a, b) for a, b, c in triples)


def _account(payment: Payment) -> str | None:
    return payment.finding.account


def _plan(payment: Payment) -> str | None:
    return payment.finding.plan


def _by_account(payments: Sequence[Payment]) -> list[list[Payment]]:
    return _lay_out(_named(payments, _account), payments, lambda old, new: old.still_paid_for_at(new.first))


def _by_plan(payments: Sequence[Payment]) -> list[list[Payment]]:
    def overlaps(old: Run, new: Run) -> bool:
        return other_product(_plan(old.last), _plan(new.first)) and old.still_paid_for_at(new.first)

    return _lay_out(_named(payments, _plan), payments, overlaps)


def _by_store(payments: Sequence[Payment]) -> list[list[Payment]]:
    """Split by who bills: an app store cannot stop the vendor's own billing, nor the other way round."""
    runs = _named(payments, lambda payment: payment.finding.via if payment.finding.via in STORES else "direct")
    return _lay_out(runs, payments, lambda old, new: old.still_paid_for_at(new.first))


def _by_price(payments: Sequence[Payment]) -> list[list[Payment]]:
    runs = [one for one in _same_prices(payments) if _stands_alone(one)]
    if 2 * sum(len(one.payments) for one in runs) <= len(payments):
        return []
    return _lay_out(runs, payments, lambda old, new: False)


def _stands_alone(run: Run) -> bool:
    if len(run.payments) > 1:
        return shows_a_cycle(run)
    # A yearly add-on has one charge among the monthly ones, and its warning must not be lost.
    return bool(run.first.finding.period and run.first.finding.period.is_long)


def _by_day(payments: Sequence[Payment]) -> list[list[Payment]]:
    """Split two plans at one price, which differ only in their billing days."""
    gaps = [(b.day - a.day).days for a, b in pairwise(payments)]
    if 3 * gaps.count(14) > 2 * len(gaps):
        return []  # Every other payment of a fortnightly plan is nearly a month apart.
    for period in (MONTH, YEAR):
        one = [payments[0]]
        other: list[Payment] = []
        for payment in payments[1:]:
            (one if step(one[-1].taken, payment.taken, period) else other).append(payment)
        if min(len(one), len(other)) >= 3 and all(cadence_at(series, period).regular for series in (one, other)):
            return _lay_out([Run(one), Run(other)], payments, lambda old, new: False)
    return []


def _named(payments: Sequence[Payment], name_of: Callable[[Payment], str | None]) -> list[Run]:
    groups: dict[str, list[Payment]] = defaultdict(list)
    for payment in payments:
        if name := name_of(payment):
            groups[vendor_key(name)].append(payment)
    return [Run(group) for group in groups.values()]


def _same_prices(payments: Sequence[Payment]) -> list[Run]:
    groups: list[list[int]] = []
    priced = sorted((p.price.currency, p.price.amount, n) for n, p in enumerate(payments) if p.price)
    for _currency, _amount, position in priced:
        if groups and same_price(payments[groups[-1][0]], payments[position]):
            groups[-1].append(position)
        else:
            groups.append([position])
    return [Run([payments[position] for position in group]) for group in sorted(map(sorted, groups))]


def _lay_out(
    runs: Sequence[Run], payments: Sequence[Payment], overlaps: Callable[[Run, Run], bool]
) -> list[list[Payment]]:
    """Put each run behind one that it follows, or else in a series of its own."""
    all_series: list[list[Run]] = []
    for new in runs:
        free = [
            series
            for series in all_series[-MAX_SERIES_COMPARED:]
            if series[-1].last.taken < new.first.taken and not overlaps(series[-1], new)
        ]
        if free:
            max(free, key=lambda series: _likeness(series, new.first)).append(new)
        else:
            all_series.append([new])
    return _with_the_rest(all_series, payments) if len(all_series) > 1 else []


def _with_the_rest(all_series: list[list[Run]], payments: Sequence[Payment]) -> list[list[Payment]]:
    """List each series' payments, adding those in no run (such as the first at a new price) to the most alike."""
    series_of = {id(payment): n for n, series in enumerate(all_series) for run in series for payment in run.payments}
    compared = range(min(len(all_series), MAX_SERIES_COMPARED))
    result: list[list[Payment]] = [[] for _series in all_series]
    for payment in payments:
        number = series_of.get(id(payment))
        if number is None:
            number = max(compared, key=lambda n: _likeness(all_series[n], payment))
        result[number].append(payment)
    return result


def _likeness(series: Sequence[Run], payment: Payment) -> tuple[bool, bool, float]:
    run = series[-1]
    ours, theirs = run.last.price, payment.price
    distance = abs(float(ours.amount - theirs.amount)) if ours and theirs else float("inf")
    return same_price(run.last, payment), run.leads_to(payment), -distance


def regular_series(payments: Sequence[Payment]) -> list[Sequence[Payment]]:
    """Return the series that show a cycle, each without its off-cycle payments."""
    runs = [Run(series) for series in split_into_series(payments)]
    # Among many purchases, some fall a month apart by chance. Then only a steady price shows a plan.
    regular = [run for run in runs if shows_a_cycle(run) and (len(runs) == 1 or is_steady(run.payments))]
    return [run.cadence.on_cycle for run in regular or regular_prices(payments) if run.cadence]


def is_steady(payments: Sequence[Payment]) -> bool:
    """Whether most payments are for exactly the amount of the one before, or within a foreign price's drift of it."""
    pairs = list(pairwise(payments))
    return 2 * sum(a.price == b.price for a, b in pairs) >= len(pairs) or all(same_price(a, b) for a, b in pairs)
