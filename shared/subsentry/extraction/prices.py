"""Which of a page's amounts is the total, the coming price and the old one."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from subsentry.extraction.labels import Candidate, Reach, candidates, first, labelled, unanimous
from subsentry.extraction.page import Page
from subsentry.extraction.passage import Place, Quoted
from subsentry.model.money import Money, decimal_places
from subsentry.model.period import Period

REACH = Reach(before=70, after=14)
LARGEST = Decimal(5_000_000)
PERIOD_REACH = 16
"""From an amount to its period, as in `$9 plus tax per month`."""
SMALL_UNITS = frozenset({"COP", "HUF", "IDR", "IRR", "NGN"})


class Prices:
    def __init__(self, page: Page) -> None:
        found = candidates(page, "price", lambda passage: passage.amounts, REACH)
        self.all = [c for c in _with_changes(found) if _is_plausible(c.value)]
        self._own = [c for c in self.all if c.label != "other" and not _is_advert(c)]
        self._rates = [c for c in self._own if c.value.amount and period_beside(c) and not _is_aside(c)]

    def total(self) -> Quoted[Money] | None:
        """What a receipt or an invoice comes to."""
        return self.stated_total() or self._said() or unanimous(labelled(self._own, "price", None))

    def stated_total(self) -> Quoted[Money] | None:
        paid, totals = labelled(self._own, "paid"), labelled(self._own, "total")
        # An open invoice has "Amount paid 0.00", and a settled one "Amount due 0.00".
        if paid and (paid[0].value.amount or not any(c.value.amount for c in totals)):
            return _bottom_line(paid)
        owed = [c for c in totals if c.value.amount] or totals
        return _bottom_line(owed) if owed else None

    def coming(self) -> Quoted[Money] | None:
        """What will be charged at a renewal or after a trial."""
        priced = [c for c in self._own if c.value.amount and c.label != "old"]
        total = self.stated_total()
        return (
            first(labelled(priced, "new", "coming"))
            or (total if total and total.value.amount else None)
            or first(labelled(priced, "amount"))
            or unanimous(labelled(priced, "price"))
            or unanimous([c for c in self._rates if c.label != "old"])
            or unanimous(priced)
        )

    def after_trial(self) -> Quoted[Money] | None:
        """A paid trial's total is the trial's own price, so a rate comes before it."""
        announced = [c for c in labelled(self._own, "coming") if c.value.amount]
        return first(announced) or unanimous(self._rates) or self.coming()

    def announced(self) -> Quoted[Money] | None:
        return first([c for c in labelled(self._own, "new", "coming") if c.value.amount])

    def fee(self) -> Quoted[Money] | None:
        """A contract's price, among its deposits, penalties and limits."""
        return first(labelled(self._rates, "total", "price", "amount", "coming", None)) or self.coming()

    def new(self) -> Quoted[Money] | None:
        old = self.old()
        others = [c for c in self._own if c.value.amount and not (old and c.value == old.value)]
        return first(labelled(others, "new", "total", "coming")) or unanimous(others)

    def old(self) -> Quoted[Money] | None:
        return first(labelled(self._own, "old"))

    def refunded(self) -> Quoted[Money] | None:
        return first(labelled(self._own, "refund")) or self.total()

    def _said(self) -> Quoted[Money] | None:
        said = [c for c in labelled(self._own, "amount") if not c.in_column]
        return first(said) or unanimous(labelled(self._own, "amount"))


def period_beside(amount: Candidate[Money]) -> Period | None:
    """The period in `$9/month` or `月額980円`."""
    following = (other.start for other in amount.passage.amounts if other.start >= amount.end)
    furthest = min(amount.end + PERIOD_REACH, *following, len(amount.passage.text))
    for period in amount.passage.periods:
        if amount.end - 1 <= period.start <= furthest or 0 <= amount.start - period.end <= 3:
            return period.value
    return None


def _bottom_line(totals: Sequence[Candidate[Money]]) -> Quoted[Money]:
    """Sums build up down the page. A second currency is a conversion, and a column heading labels only an item."""
    rows = [c for c in totals if not c.in_column] or totals
    rows = [c for c in rows if c.passage.place is not Place.FOOTER] or rows
    return [c for c in rows if c.value.currency == rows[0].value.currency][-1].quoted


def _with_changes(found: list[Candidate[Money]]) -> list[Candidate[Money]]:
    """In `from $8 to $10` the first label settles both amounts, and a refund or a credit may carry a minus."""
    for number, (earlier, later) in enumerate(pairwise(found), start=1):
        if earlier.label == "old" and later.label is None and earlier.passage is later.passage:
            found[number] = replace(later, label="new")
    return [replace(c, value=c.value.times(-1)) if c.label == "refund" and c.value.amount < 0 else c for c in found]


def _is_plausible(price: Money) -> bool:
    small_unit = price.currency in SMALL_UNITS or not decimal_places(price.currency)
    return 0 <= price.amount <= LARGEST * (1000 if small_unit else 1)


def _is_aside(amount: Candidate[Money]) -> bool:
    """The second amount in `$120 ($10/month)` only restates the first."""
    passage = amount.passage
    return any(passage.text[other.end : amount.start].strip() == "(" for other in passage.amounts)


def _is_advert(amount: Candidate[Money]) -> bool:
    if amount.label in ("paid", "total"):
        return False
    in_small_print = amount.passage.place is Place.FOOTER and amount.label != "coming"
    return in_small_print or amount.passage.says("event.offer")
