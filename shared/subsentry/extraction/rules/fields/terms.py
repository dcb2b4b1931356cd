"""Finds a contract's start, terms, notice period and renewal."""

import re
from datetime import date

from subsentry.extraction.rules.fields.dates import ONE_DAY, Dates, period_between
from subsentry.extraction.rules.fields.periods import Periods
from subsentry.extraction.rules.page.labels import Candidate, first, labelled, unanimous
from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Place, Quoted
from subsentry.model import WEEK, YEAR, Period
from subsentry.text.meanings import Day, Event, Hint, Length, Renews, Topic

RENEWAL_WORDS = (Renews.AUTOMATIC, Topic.SUBSCRIPTION, Length.TERM)
NOTICE_DAYS = range(2, 190)
_DAY_OF = re.compile(r"(?<![\d.,])\d\d?(?:\.|(?:st|nd|rd|th) of) $")  # by the 10th of a month


class Terms:
    def __init__(self, page: Page, dates: Dates, periods: Periods) -> None:
        self._page, self._dates = page, dates
        self.first_term = first([c for c in labelled(periods.lengths, Length.FIRST_TERM) if not _is_about_paying(c)])
        terms = [c for c in labelled(periods.lengths, Length.TERM) if c.value.days >= WEEK.days]
        self.term = first(terms) or _term_by_adjective(page)
        self.notice = _notice(page, labelled(periods.lengths, Length.NOTICE))

    def count(self) -> int:
        return sum(term is not None for term in (self.first_term or self._implied_renewal(), self.term, self.notice))

    def start(self) -> Quoted[date] | None:
        if stated := first(labelled(self._dates.written, Day.START)):
            return stated
        span = self._span()
        return Quoted(span.value[0], span.words) if span else None

    def renewal(self) -> Quoted[date] | None:
        """Return the stated renewal or end, else the start plus the first term. A payment date is neither."""
        coming = labelled(self._dates.written, Day.NEXT)
        renewals = [c for c in coming if (c.caption or c.passage).says(*RENEWAL_WORDS)]
        begins = {c.value for c in labelled(self._dates.written, Day.START)[:1]}
        renewals = [c for c in renewals if c.value not in begins and not c.passage.says(Topic.BEGINNING)]
        ends = labelled(self._dates.written, Day.TERM_END, Day.END, Day.LAST_DAY)
        term_ends = [
            c
            for c in ends
            if c.label is Day.TERM_END or c.passage.says(Length.FIRST_TERM, Event.CONTRACT) or c.passage.is_heading
        ]
        term_ends = [c for c in term_ends if not c.passage.says(Hint.PAYMENT)]
        stated, implied = first(renewals + term_ends), self._implied_renewal()
        # A term that ends on 28 February renews on 1 March.
        if not stated or (implied and implied.value == stated.value + ONE_DAY):
            return implied
        # Beside 30 days' notice, its "until 29 January" is the deadline for that.
        deadline = self.notice.value.before(implied.value) if self.notice and implied else None
        return implied if deadline in (stated.value, stated.value + ONE_DAY) else stated

    def stated_end(self, since: date | None) -> Quoted[date] | None:
        """Return the end of the minimum term that a bill or an order states, as the day that the next term begins."""
        end, deadline = self._dates.ahead(since, Day.TERM_END), self._dates.ahead(since, Day.DEADLINE)
        if end is None and deadline and self.notice:
            return Quoted(self.notice.value.after(deadline.value + ONE_DAY), deadline.words)
        is_last_day = end and deadline and self.notice and self.notice.value.before(end.value) == deadline.value
        return end and (Quoted(end.value + ONE_DAY, end.words) if is_last_day else end)

    def with_deadline(
        self, renewal: Quoted[date] | None, since: date | None
    ) -> tuple[Quoted[date] | None, Quoted[Period] | None]:
        """Return a renewal and its notice period such that they give the deadline that the page states."""
        stated = (c for c in labelled(self._dates.written, Day.DEADLINE) if not since or c.value >= since)
        deadline = first([c for c in stated if c.passage.says(Topic.ENDING) or not c.passage.says(Hint.PAYMENT)])
        if not (renewal and deadline and (days := (renewal.value - deadline.value).days - 1) in NOTICE_DAYS):
            return renewal, self.notice
        # A term that ends on 28 February renews on 1 March.
        starts = [renewal.value + ONE_DAY] if (renewal.value + ONE_DAY).day == 1 else []
        for notice in (*([self.notice.value] if self.notice else ()), Period(round(days / 30) or 1, "M")):
            for day in (*starts, renewal.value):
                if notice.before(day) in (deadline.value, deadline.value + ONE_DAY):  # "Before", or "by".
                    return Quoted(day, renewal.words), Quoted(notice, deadline.words)
        return renewal, Quoted(Period(days, "D"), deadline.words)

    def _implied_renewal(self) -> Quoted[date] | None:
        start, length = self.start(), self.first_term
        if not length and (span := self._span()):
            length = Quoted(span.value[1], span.words)
        if start and not length and (end := first(labelled(self._dates.written, Day.END))):
            period = period_between(start.value, end.value)
            length = Quoted(period, end.words) if period else None
        return Quoted(length.value.after(start.value), f"{start.words} {length.words}") if start and length else None

    def _span(self) -> Quoted[tuple[date, Period]] | None:
        for passage in self._page.passages:
            for found in passage.ranges:
                if (period := period_between(*found.value)) and period.is_long:
                    return Quoted((found.value[0], period), passage.quote(found.start))
        return None


def _term_by_adjective(page: Page) -> Quoted[Period] | None:
    """Read the term from `renews automatically for annual terms`, or `on each anniversary`."""
    if yearly := next((p for p in page.saying(Topic.ANNIVERSARY) if p.says(Renews.AUTOMATIC)), None):
        return Quoted(YEAR, yearly.quote())
    clauses = (p for p in page.passages if p.says(Renews.AUTOMATIC) and p.says(Length.TERM) and not p.amounts)
    return next((Quoted(p.periods[0].value, p.quote(p.periods[0].start)) for p in clauses if p.periods), None)


def _is_about_paying(length: Candidate[Period]) -> bool:
    """Whether the length belongs to a payment and is no term: `The initial payment for the six month period`."""
    return any(0 <= length.start - hit.end <= 20 for hit in length.passage.find(Hint.PAYMENT))


def _notice(page: Page, notices: list[Candidate[Period]]) -> Quoted[Period] | None:
    """Pick, of a contract's many notice periods, the one beside the renewal clause, or else the one that ends it."""
    notices = [c for c in notices if not c.passage.says(Event.PRICE_CHANGE, Topic.DISPUTE)]
    notices = [c for c in notices if not _is_reminder(c) and not _DAY_OF.search(c.passage.text, 0, c.start)]
    renewals = {passage.index for passage in page.passages if passage.says(Renews.AUTOMATIC, Length.TERM)}
    for distance in (0, 1, 2):
        if beside := [c for c in notices if c.passage.index - distance in renewals]:
            return first(beside)
    return unanimous(notices) or first([c for c in notices if c.passage.says(Topic.ENDING)])


def _is_reminder(length: Candidate[Period]) -> bool:
    return any(0 <= length.start - hit.end <= 30 for hit in length.passage.find(Topic.REMINDER))


def auto_renewal(page: Page) -> Quoted[bool] | None:
    if off := page.stating(Renews.MANUAL):
        return Quoted(False, off.words)
    saying = (passage for passage in page.down_to(Place.BODY) if passage.says(Renews.AUTOMATIC))
    return next((Quoted(True, passage.quote()) for passage in saying), None)
