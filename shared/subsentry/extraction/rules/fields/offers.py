"""Finds an introductory price, the price that follows it, and when that starts."""

from dataclasses import dataclass
from datetime import date

from subsentry.extraction.rules.fields.dates import Dates
from subsentry.extraction.rules.fields.periods import Periods
from subsentry.extraction.rules.fields.prices import Prices, is_advert, period_beside
from subsentry.extraction.rules.page.labels import Candidate, labelled
from subsentry.extraction.rules.page.passage import Quoted
from subsentry.model import Money
from subsentry.text.meanings import Day, Length, Price


@dataclass(frozen=True, slots=True)
class Offer:
    price: Quoted[Money]
    then: Quoted[Money]
    ends: Quoted[date]
    """The first day at the later price."""


def offer_in(prices: Prices, dates: Dates, periods: Periods, begins: date) -> Offer | None:
    """Find a rate that a higher one follows, from a stated day or after "the first three months"."""
    rates = [c for c in prices.all if c.value.amount and c.label not in (Price.OTHER, Price.PART) and not is_advert(c)]
    for number, later in enumerate(rates[1:], start=1):
        first = rates[number - 1]
        is_near = later.passage.index - first.passage.index <= 2 and period_beside(first) in (
            period_beside(later),
            None,
        )
        is_a_rate = period_beside(later) or (later.label is Price.COMING and period_beside(first))
        ends = _stated_start(later, dates, begins) or _end_of_first(first, later, periods, begins)
        if ends and is_near and is_a_rate and later.value.dearer_than(first.value):
            return Offer(first.quoted, later.quoted, ends)
    return None


def _stated_start(later: Candidate[Money], dates: Dates, begins: date) -> Quoted[date] | None:
    starts = [c for c in labelled(dates.written, Day.START) if c.passage is later.passage and c.value > begins]
    return starts[-1].quoted if starts else None


def _end_of_first(
    first: Candidate[Money], later: Candidate[Money], periods: Periods, begins: date
) -> Quoted[date] | None:
    near = range(first.passage.index - 1, later.passage.index + 1)
    lengths = (c for c in labelled(periods.lengths, Length.OFFER) if c.passage.index in near)
    return next((Quoted(c.value.after(begins), c.quoted.words) for c in lengths), None)
