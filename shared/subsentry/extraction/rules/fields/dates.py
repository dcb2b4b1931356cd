"""Picks the dates of the charge, the renewal and the end from a page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from subsentry.extraction.rules.page.labels import Candidate, Reach, candidates, first, labelled, unanimous
from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Passage, Place, Quoted
from subsentry.model import YEAR, Period
from subsentry.model.bounds import is_plausible
from subsentry.text.found import Found
from subsentry.text.meanings import Day, Event, Hint, Meaning, Relative, Tone, Topic

REACH = Reach(before=80, after=24)
ONE_DAY = timedelta(days=1)
MAX_AHEAD = timedelta(days=3660)  # a domain can be paid up for ten years
MAX_ATTEMPT_AGE = timedelta(days=30)
MAX_DAYS_TO_PAY = timedelta(days=27)  # any later, and it is the next month's bill
MAX_CHARGE_AGE = timedelta(days=100)
USUAL_PERIODS = tuple(map(Period.parse, ("P1W", "P2W", "P4W", "P1M", "P2M", "P3M", "P6M", "P1Y", "P2Y", "P3Y", "P5Y")))


class Dates:
    def __init__(self, page: Page) -> None:
        self._page, sent = page, page.sent
        written = candidates(page, Day, _single_dates, REACH)
        self.written = [c for c in written if is_plausible(c.value) and not (sent and c.value - sent > MAX_AHEAD)]
        counted = candidates(page, Day, lambda passage: list(counted_days(passage, sent)), Reach(24, 14))
        self._counted = labelled(counted, Day.TRIAL_END, Day.NEXT, Day.END, None)

    def sent(self) -> Quoted[date] | None:
        """Return the day of the mail, or the issue date that a file carries."""
        if self._page.sent:
            return Quoted(self._page.sent, f"Date: {self._page.sent}")
        return first(labelled(self.written, Day.ISSUED))

    def charged(self) -> Quoted[date] | None:
        sent = self._page.sent
        near = [c for c in self.written if not sent or sent - MAX_CHARGE_AGE <= c.value <= sent + ONE_DAY]
        alone = [c for c in labelled(near, None) if _stands_alone(c) and (not sent or (sent - c.value).days <= 5)]
        told = [c for c in labelled(near, None) if _tells_of_payment(c.passage) and len(c.passage.dates) == 1]
        return first(labelled(near, Day.PAID, Day.ISSUED)) or first(told + alone) or self.sent()

    def refunded(self) -> Quoted[date] | None:
        sent = self._page.sent
        return first([c for c in labelled(self.written, Day.REFUND) if not sent or c.value <= sent]) or self.sent()

    def attempted(self, told: Sequence[Passage]) -> Quoted[date] | None:
        """Return the day of a failed payment: one that is labelled or told of, else the day of the mail."""
        sent = self._page.sent
        past = [c for c in self.written if sent and sent - MAX_ATTEMPT_AGE <= c.value <= sent and c.label != Day.OTHER]
        return first(labelled(past, Day.PAID) + [c for c in past if c.passage in told]) or self.sent()

    def one_period_on(self, charged: Quoted[date] | None, period: Quoted[Period] | None) -> Quoted[date] | None:
        """Find a date exactly one period after the charge. However it is worded, that is the next charge."""
        if not (charged and period):
            return None
        due = period.value.after(charged.value)
        found = [c for c in self.written if c.label not in (Day.OTHER, Day.DEADLINE, Day.DUE)]
        # "Next January 6", written on January 6, has no year, and was read as today.
        yearless = [c for c in found if c.label is Day.NEXT and str(c.value.year) not in c.passage.text]
        again = [replace(c, value=due) for c in yearless if period.value == YEAR and c.value == charged.value]
        return first([c for c in found if c.value == due] + again)

    def ahead(self, since: date | None, *labels: Meaning | None) -> Quoted[date] | None:
        """Return the best-labelled date from a day on. A written date comes before one counted from `in 3 days`."""
        found = labelled(self.written, *labels) + labelled(self._counted, *labels)
        return first([c for c in found if _is_ahead(c.value, since)])

    def due(self, since: date | None, renews: Quoted[date] | None) -> Quoted[date] | None:
        """Return the day that a bill is collected: the due date or the one near day of a payment, if that is sooner."""
        near = [
            c
            for c in labelled(self.written, Day.PAID, Day.START, None)
            if since and timedelta(0) <= c.value - since < MAX_DAYS_TO_PAY and not (renews and c.value == renews.value)
        ]
        paying = (Hint.PAYMENT, Hint.PAID, Hint.CARD)
        told = [c for c in near if any(p.says(*paying) for p in (c.passage, *c.passage.before[:1]))]
        told = [c for c in told if not (c.passage.says(Event.OFFER) or (c.passage.amounts and c.passage.periods))]
        due = self.ahead(since, Day.DUE)
        told = [c for c in told if not due or (c.value < due.value and c.passage.says(Tone.FUTURE))]
        return unanimous(told) or due

    def only_one_ahead(self, since: date | None) -> Quoted[date] | None:
        """Return the page's only future date, for a notice whose wording is unknown."""
        found = [c for c in self.written if c.label not in (Day.OTHER, Day.DEADLINE) and c.passage.place >= Place.BODY]
        return unanimous([c for c in found if since and c.value > since and _is_ahead(c.value, since)])

    def told_in(self, since: date | None, passages: Sequence[Passage]) -> Quoted[date] | None:
        """Return the only future date in a sentence that reports the event, or that names the amount."""
        coming = [c for c in self.written + self._counted if since and c.value > since]
        found = [c for c in coming if c.label not in (Day.OTHER, Day.DEADLINE)]
        priced = [c.passage for c in found if c.passage.amounts and not c.passage.says(Event.OFFER)]
        in_each = (unanimous([c for c in found if c.passage is passage]) for passage in (*passages[:5], *priced[:1]))
        return next(filter(None, in_each), None)

    def after_last_day(self, since: date | None) -> Quoted[date] | None:
        last = self.ahead(since, Day.LAST_DAY)
        # Paid on the 12th and "through" the 12th, it is billed on that day again.
        on_billing_day = last and since and last.value.day == (since - ONE_DAY).day
        return Quoted(last.value + ONE_DAY, last.words) if last and not on_billing_day else last

    def period_paid_for(self, charged: Quoted[date] | None) -> Quoted[Period] | None:
        """Return the period from the charge to a last day, as in `For service through`."""
        last = self.ahead(charged.value, Day.LAST_DAY) if charged else None
        period = period_between(charged.value, last.value) if charged and last else None
        return Quoted(period, last.words) if period and last else None

    def cycles(self) -> list[Quoted[tuple[date, Period]]]:
        """Return the start and length of each date range that is a whole billing period."""
        return self._cycles_in_columns() + [
            Quoted((found.value[0], period), passage.quote(found.start))
            for passage in self._page.down_to(Place.BODY)
            if not passage.says(Topic.PRORATION, Topic.TRIAL, Topic.SPAN)
            for found in passage.ranges
            if (period := period_between(*found.value))
        ]

    def _cycles_in_columns(self) -> list[Quoted[tuple[date, Period]]]:
        """Return the billing periods of a bill's lines that have a start date and an end date."""
        ends = {c.passage.row: c for c in labelled(self.written, Day.END) if c.in_column}
        return [
            Quoted((start.value, period), f"{start.quoted.words} {end.quoted.words}")
            for start in labelled(self.written, Day.START)
            if (end := ends.get(start.passage.row)) and (period := period_between(start.value, end.value))
        ]

    def are_only_prorated(self) -> bool:
        """Whether the bill pays only for the rest of a period, whatever the plan is called."""
        rows = {passage.row for passage in self._page.saying(Topic.PRORATION)}
        partial = (r for p in self._page.passages if p.row in rows for r in p.ranges if not period_between(*r.value))
        plans = (p for p in self._page.down_to(Place.BODY) if p.row not in rows and p.is_heading and p.periods)
        return bool(rows) and any(partial) and not any(plans) and not self.cycles()

    def trial_range_end(self) -> Quoted[date] | None:
        for passage in self._page.passages:
            if passage.ranges and any(p.says(Topic.TRIAL) for p in (passage, *passage.before)):
                return Quoted(passage.ranges[0].value[1], passage.quote())
        return None


def period_between(start: date, end: date) -> Period | None:
    """Return the usual period that a range spans. It may end on the day of the next renewal, or the day before."""
    if not is_plausible(start):
        return None
    fitting = [period for period in USUAL_PERIODS if period.after(start) in (end, end + ONE_DAY)]
    return max(fitting, key=lambda period: period.months, default=None)


def _single_dates(passage: Passage) -> list[Found[date]]:
    cycles = [found for found in passage.ranges if passage.dates and period_between(*found.value)]
    return [day for day in passage.dates if not any(cycle.start <= day.start < cycle.end for cycle in cycles)]


def counted_days(passage: Passage, sent: date | None) -> Iterator[Found[date]]:
    """Yield the dates that `in 14 days`, `3日後` and `tomorrow` stand for."""
    if sent is None:
        return
    for hit in passage.hits:
        if hit.meaning in (Relative.TODAY, Relative.TOMORROW):
            yield Found(sent + ONE_DAY * (hit.meaning is Relative.TOMORROW), hit.start, hit.end)
        elif hit.meaning == Relative.AHEAD:
            for length in passage.lengths:
                gap = hit.start - length.end if hit.follows else length.start - hit.end
                if 0 <= gap <= 1 and length.value.days <= YEAR.days:
                    yield Found(length.value.after(sent), length.start, length.end)


def _is_ahead(day: date, since: date | None) -> bool:
    return since is None or timedelta(0) <= day - since <= MAX_AHEAD


def _tells_of_payment(passage: Passage) -> bool:
    is_about_money = bool(passage.amounts) or passage.says(Hint.PAYMENT)
    return passage.states(Event.PAID) or (passage.states(Hint.PAID) and is_about_money)


def _stands_alone(day: Candidate[date]) -> bool:
    return day.passage.place >= Place.OPENING and day.start <= 10 and len(day.passage.text) - day.end <= 20
