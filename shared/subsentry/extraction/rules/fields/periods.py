"""Finds a page's billing period and its other lengths of time."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from subsentry.extraction.rules.fields.dates import Dates, period_between
from subsentry.extraction.rules.fields.prices import Prices, is_advert, period_beside
from subsentry.extraction.rules.page.labels import Candidate, Reach, candidates, first, labelled
from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Place, Quoted
from subsentry.model import WEEK, Money, Period
from subsentry.model.bounds import MAX_TRIAL_LENGTH, is_plausible
from subsentry.text.meanings import Event, Length, Price, Relative, Topic

YEARS = frozenset(map(str, range(1, 11)))
MAX_FIELD_LENGTH = 16
"""`Term: 1 year` on an item is its period. `Minimum term: 12 months` is not."""

# How sure each kind of evidence is. "$2 a month, billed annually" is why BILLED outranks the rest.
BILLED, BESIDE_PRICE, DATE_RANGE, PLAN_NAME, WITH_PRICE, BESIDE_OTHER_PRICE, MENTIONED = range(7, 0, -1)


class Periods:
    def __init__(self, page: Page, prices: Prices, dates: Dates) -> None:
        self._page, self._prices, self._dates = page, prices, dates
        self._adverts = {c.passage for c in prices.all} - {c.passage for c in prices.all if not is_advert(c)}
        self._periods = candidates(page, Length, lambda passage: passage.periods, Reach(before=4, after=16))
        lengths = candidates(page, Length, lambda passage: passage.lengths, Reach(before=26, after=14))
        self.lengths = [c for c in lengths if is_plausible(c.value)]

    def billing(self, price: Money | None, *, from_lengths: bool = True) -> Quoted[Period] | None:
        """Return the period with the surest evidence. Weaker evidence breaks a tie."""
        ranks: dict[int, list[Quoted[Period]]] = defaultdict(list)
        for rank, period in (*self._evidence(price), *(self._plan_lengths() if from_lengths else ())):
            if period.value.days >= WEEK.days and is_plausible(period.value):
                ranks[rank].append(period)
        possible: set[Period] = set()
        for rank in sorted(ranks, reverse=True):
            agreeing = [period for period in ranks[rank] if not possible or period.value in possible]
            possible = {period.value for period in agreeing} or possible
            if len(possible) == 1:
                return agreeing[0]
        return None

    def of_fee(self, fee: Money | None) -> Quoted[Period] | None:
        """Return the period that a fee is quoted for: an annual fee billed quarterly is not a quarter's cost."""
        for amount in (c for c in self._prices.all if c.value == fee):
            heading = amount.caption.periods if amount.caption else []
            if period := period_beside(amount) or (heading[0].value if len(heading) == 1 else None):
                return Quoted(period, amount.quoted.words)
        return self.billing(fee, from_lengths=False)

    def confirmed_by(self, charged: Quoted[date] | None, renews: Quoted[date] | None) -> Quoted[Period] | None:
        """Return an unlabelled length such as `1 year`, if the next renewal is just that far from the charge."""
        gap = period_between(charged.value, renews.value) if charged and renews else None
        return first([c for c in (*self._periods, *self.lengths) if c.value == gap])

    def trial(self) -> Quoted[Period] | None:
        return first([c for c in labelled(self.lengths, Length.TRIAL) if c.value.days <= MAX_TRIAL_LENGTH.days])

    def _evidence(self, price: Money | None) -> Iterator[tuple[int, Quoted[Period]]]:
        for amount in self._prices.all:
            period = period_beside(amount)
            if period and amount.value == price:
                yield BESIDE_PRICE, Quoted(period, amount.quoted.words)
            elif period and amount.label != Price.OTHER and self._is_own(amount) and not is_advert(amount):
                yield BESIDE_OTHER_PRICE, Quoted(period, amount.quoted.words)
        for cycle in self._dates.cycles():
            yield DATE_RANGE, Quoted(cycle.value[1], cycle.words)
        priced = {c.passage for c in self._prices.all if c.value == price}
        # `Annual fee`, above or before the amount.
        priced |= {p for c in self._prices.all if c.value == price for p in (c.caption, c.passage.above) if p}
        for found in filter(self._is_own, self._periods):
            if found.label == Length.BILLING:
                yield BILLED, found.quoted
            elif found.label == Length.PLAN:
                yield PLAN_NAME, found.quoted
            elif found.label != Length.OTHER and found.passage in priced:
                yield WITH_PRICE, found.quoted
            elif found.label != Length.OTHER and not found.passage.amounts and _names_plan(found):
                yield MENTIONED, found.quoted

    def _plan_lengths(self) -> Iterator[tuple[int, Quoted[Period]]]:
        """Yield ranked lengths such as `12-month plan`, `renews for another year`, or `1 year` under `Term`."""
        for length in filter(self._is_own, labelled(self.lengths, Length.PLAN, Length.TERM, Length.BILLING)):
            if not length.passage.says(Relative.AHEAD, Topic.TRIAL) or length.label == Length.TERM:
                yield PLAN_NAME, length.quoted
        priced = {c.passage.row for c in self._prices.all if c.label != Price.OTHER}
        for length in filter(self._is_own, labelled(self.lengths, None)):
            is_item = (
                length.passage.text == length.passage.text[length.start : length.end] and length.passage.row in priced
            )
            if is_item:
                yield MENTIONED, length.quoted
            is_priced = length.start == 0 and len(length.passage.amounts) == 1 and not length.passage.dates
            if length.passage.is_heading and (is_priced or length.passage.text[length.start - 1 : length.start] == "("):
                yield MENTIONED, length.quoted
        yield from ((MENTIONED, length) for length in self._lengths_in_cells())
        for length in filter(self._is_own, labelled(self.lengths, Length.FIRST_TERM)):
            if length.in_column or len(length.passage.text) <= MAX_FIELD_LENGTH:
                yield MENTIONED, length.quoted

    def _lengths_in_cells(self) -> Iterator[Quoted[Period]]:
        """Yield the lengths on a table's priced lines: `12 months`, or `1` under `Years`."""
        priced = {c.passage.row for c in self._prices.all if c.passage.column}
        for cell in (passage for passage in self._page.down_to(Place.BODY) if passage.row in priced and passage.column):
            if cell.above and cell.above.says(Length.YEARS) and cell.text in YEARS:
                yield Quoted(Period(int(cell.text), "Y"), f"{cell.above.quote()} {cell.text}")
            elif not cell.above:
                yield from (Quoted(f.value, cell.text) for f in cell.lengths if f.end - f.start == len(cell.text))

    def _is_own(self, found: Candidate[Period] | Candidate[Money]) -> bool:
        passage = found.passage
        if passage.place < Place.BODY or passage.says(Event.OFFER) or self._prices.is_afterthought(passage):
            return False
        return passage not in self._adverts


def _names_plan(period: Candidate[Period]) -> bool:
    passage = period.passage
    return passage.says(Topic.SUBSCRIPTION) or (passage.is_heading and not passage.text.endswith((".", "!", "?")))
