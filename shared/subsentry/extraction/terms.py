"""A contract's start, terms, notice period and renewal."""

from datetime import date, timedelta

from subsentry.extraction.dates import Dates, period_between
from subsentry.extraction.labels import first, labelled
from subsentry.extraction.page import Page
from subsentry.extraction.passage import Place, Quoted
from subsentry.extraction.periods import Periods
from subsentry.model.period import Period


class Terms:
    def __init__(self, page: Page, dates: Dates, periods: Periods) -> None:
        self._page, self._dates = page, dates
        self.first_term = first(labelled(periods.lengths, "first_term"))
        self.term = first(labelled(periods.lengths, "term"))
        notices = [c for c in labelled(periods.lengths, "notice") if not c.passage.says("event.price_change")]
        # Contracts give notice periods for many things; the one that stops the renewal is wanted.
        self.notice = first([c for c in notices if c.passage.says("topic.auto_renewal", "length.term")] or notices)

    def count(self) -> int:
        return sum(term is not None for term in (self.first_term, self.term, self.notice))

    def start(self) -> Quoted[date] | None:
        span = self._span()
        return first(labelled(self._dates.written, "start")) or (span and Quoted(span.value[0], span.words))

    def renewal(self) -> Quoted[date] | None:
        """As stated, else the day after the first term."""
        if stated := first(labelled(self._dates.written, "next")):
            return stated
        start, end = self.start(), first(labelled(self._dates.written, "end", "last_day"))
        if end:
            same_day = start is not None and start.value.day == end.value.day
            return Quoted(end.value + timedelta(days=0 if same_day else 1), end.words)
        length = self.first_term
        if not length and (span := self._span()):
            length = Quoted(span.value[1], span.words)
        return Quoted(length.value.after(start.value), f"{start.words} {length.words}") if start and length else None

    def _span(self) -> Quoted[tuple[date, Period]] | None:
        for passage in self._page.passages:
            for found in passage.ranges:
                if (period := period_between(*found.value)) and period.is_long:
                    return Quoted((found.value[0], period), passage.quote(found.start))
        return None


def auto_renewal(page: Page) -> Quoted[bool] | None:
    if off := page.stating("topic.no_renewal"):
        return Quoted(False, off.words)
    saying = (passage for passage in page.down_to(Place.BODY) if passage.says("topic.auto_renewal"))
    return next((Quoted(True, passage.quote()) for passage in saying), None)
