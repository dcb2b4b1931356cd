"""Which of a page's amounts is the total, the coming price and the old one."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from subsentry.extraction.rules.page.labels import Candidate, Reach, candidates, first, labelled, unanimous
from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Passage, Place, Quoted
from subsentry.model import Money, Period
from subsentry.model.bounds import is_plausible
from subsentry.text.amounts import parse_number
from subsentry.text.currencies import currencies
from subsentry.text.found import Found
from subsentry.text.meanings import Change, Event, Hint, Length, Meaning, Price, Tax, Tone

REACH = Reach(before=70, after=14)
PERIOD_REACH = 26
"""From an amount to its period, as in `$9 plus tax per month`."""
ONLY_CURRENCY = {"ja": "JPY", "ko": "KRW"}
_CODE = re.compile(r"\b[A-Z]{3}\b")
_LAST_NUMBER = re.compile(r"(?<![\w.,/-])\d{1,9}(?:[.,]\d{2,3}){1,4}$")  # with a separator, which a count has not
MAX_TAX_FACTOR = Decimal("1.3")
MAX_LINES = 30


class Prices:
    def __init__(self, page: Page) -> None:
        self._page = page
        found = candidates(page, Price, lambda passage: passage.amounts, REACH)
        if not labelled(found, Price.PAID, Price.TOTAL):
            found += _bare_totals(page, found)
        self.all = [c for c in _with_changes(found) if is_plausible(c.value)]
        self._last_total = max(labelled(self.all, Price.PAID, Price.TOTAL), key=lambda c: c.passage.index, default=None)
        own = [c for c in self.all if c.label != Price.OTHER and not is_advert(c)]
        whole = [c for c in own if not _is_part(c)]
        self._own = (
            whole
            if any(c.value.amount for c in whole)
            else [replace(c, label=None) if c.label == Price.PART else c for c in own]
        )
        self._rates = [c for c in self._own if c.value.amount and period_beside(c) and not _is_aside(c)]

    def is_afterthought(self, passage: Passage) -> bool:
        """Below the total come adverts and small print, unless a line is a field or speaks of the reader's own."""
        if self._last_total is None or passage.index <= self._last_total.passage.index:
            return False
        if passage.amounts and passage.periods and not passage.dates and not passage.says(Price.COMING, Hint.PAID):
            return all(amount.value != self._last_total.value for amount in passage.amounts)
        is_field = passage.is_heading and not passage.text.endswith((".", "!", "?", "。"))
        states_billing = passage.periods and passage.says(Length.BILLING) and len(passage.text.split()) <= 3
        return not (is_field or states_billing or passage.dates or passage.says(Tone.YOURS))

    def total(self, told: Passage | None = None) -> Quoted[Money] | None:
        """What a receipt or an invoice comes to. `told` is the sentence that tells of the event."""
        return (
            self.stated_total()
            or self._sum()
            or self._in(told)
            or self._on_card()
            or self._said()
            or unanimous(labelled(self._own, Price.PRICE, None))
        )

    def _sum(self) -> Quoted[Money] | None:
        """Whatever it is called, an amount that the lines above it add up to."""
        lines = [c for c in self.all if c.passage.is_heading and c.value.amount and not _in_brackets(c)][:MAX_LINES]
        for position in range(len(lines) - 1, 1, -1):
            above = [c.value.amount for c in lines[:position]]
            if lines[position].label != Price.OTHER and lines[position].value.amount == sum(above):
                return lines[position].quoted
        return None

    def stated_total(self) -> Quoted[Money] | None:
        paid, totals = labelled(self._own, Price.PAID), labelled(self._own, Price.TOTAL)
        paid = paid or [c for c in labelled(self._own, Price.AMOUNT) if totals and _is_called_paid(c)]
        # An open invoice has "Amount paid 0.00", and a settled one "Amount due 0.00".
        if paid and (paid[0].value.amount or not any(c.value.amount for c in totals)):
            return _bottom_line(paid)
        owed = [c for c in totals if c.value.amount] or totals
        return _bottom_line(owed) if owed else None

    def coming(self, told: Passage | None = None) -> Quoted[Money] | None:
        """What will be charged at a renewal or after a trial."""
        priced = [c for c in self._own if c.value.amount and c.label != Price.OLD]
        total = self.stated_total()
        return (
            first(labelled(priced, Price.NEW, Price.COMING))
            or (total if total and total.value.amount else None)
            or self._in(told)
            or first(labelled(priced, Price.AMOUNT))
            or unanimous(labelled(priced, Price.PRICE))
            or _later_column(labelled(priced, Price.PRICE))
            or unanimous([c for c in priced if len(c.passage.text) <= c.end - c.start + 2])
            or unanimous([c for c in self._rates if c.label != Price.OLD])
            or unanimous([c for c in priced if c.label or c.passage.is_heading or c.passage.says(Tone.YOURS)])
        )

    def after_trial(self, told: Passage | None) -> Quoted[Money] | None:
        """A paid trial's total is the trial's own price, so a rate comes before it."""
        announced = [c for c in labelled(self._own, Price.COMING) if c.value.amount]
        return (
            first([c for c in announced if c.value.amount > 1] or announced)
            or self._in(told)
            or unanimous(self._rates)
            or self.coming()
        )

    def announced(self) -> Quoted[Money] | None:
        return first([c for c in labelled(self._own, Price.NEW, Price.COMING) if c.value.amount])

    def fee(self) -> Quoted[Money] | None:
        """A contract's price, among its deposits, penalties and limits."""
        beside = [c for c in labelled(self._own, Price.AMOUNT, Price.PRICE) if c.passage.periods]
        headed = [c for c in labelled(self._own, Price.TOTAL, Price.PRICE) if c.caption and c.caption.periods]
        return (
            first(labelled(self._rates, Price.TOTAL, Price.PRICE, Price.AMOUNT, Price.COMING, None) + headed + beside)
            or self.coming()
        )

    def with_tax(self, net: Quoted[Money]) -> Quoted[Money]:
        total = self.stated_total()
        return total if total and _is_with_tax(net.value, total.value) else net

    def new(self, told: Passage | None) -> Quoted[Money] | None:
        if self._pair:
            return self._pair[1].quoted
        if step := _step_in([c for c in self.all if c.passage is told and c.value.amount and not _in_brackets(c)]):
            return step.quoted
        old = self.old()
        others = [c for c in self._own if c.value.amount and not (old and c.value == old.value)]
        loosely = _among(self._loosely(Change.NEW), others)
        return first(labelled(others, Price.NEW) + loosely + labelled(others, Price.TOTAL, Price.COMING)) or unanimous(
            others
        )

    def old(self) -> Quoted[Money] | None:
        return self._pair[0].quoted if self._pair else first(labelled(self._own, Price.OLD) + self._loosely(Change.OLD))

    def _loosely(self, label: Meaning) -> list[Candidate[Money]]:
        found = candidates(self._page, Change, lambda passage: passage.amounts, Reach(before=24, after=0))
        return _among(labelled(found, label), self._own)

    @cached_property
    def _pair(self) -> tuple[Candidate[Money], Candidate[Money]] | None:
        """A notice with just two prices, and perhaps their difference, needs no labels: prices go up."""
        total_rows = {total.passage.row for total in labelled(self._own, Price.TOTAL)}
        row = [c for c in self._own if c.passage.row in total_rows]
        distinct = {c.value: c for c in reversed(row if len(row) == 2 else self._own) if c.value.amount}
        prices = sorted(distinct.values(), key=lambda c: c.value.amount)
        if len(prices) == 3 and prices[0].value.amount + prices[1].value.amount == prices[2].value.amount:
            del prices[0]
        if len(prices) != 2 or any(p.says(Hint.DECREASE) and p.says(Price.PRICE) for p in self._page.passages):
            return None
        low, high = prices
        comparable = low.value.currency == high.value.currency and high.value.amount <= 2 * low.value.amount
        return (low, high) if comparable and not (high.label == Price.OLD and low.label == Price.NEW) else None

    def refunded(self, told: Passage | None) -> Quoted[Money] | None:
        if listed := [
            c
            for c in labelled(self._own, Price.REFUND, Price.TOTAL)
            if c.caption and c.caption.says(Price.REFUND) and not c.caption.text.endswith(".")
        ]:
            return _bottom_line(sorted(listed, key=lambda c: c.passage.index))
        hinted = labelled(candidates(self._page, Hint, lambda passage: passage.amounts, Reach(24, 0)), Hint.REFUND)
        return (
            first(labelled(self._own, Price.REFUND) + [c for c in hinted if c.value.amount > 0])
            or self._in(told)
            or self.total()
        )

    def _on_card(self) -> Quoted[Money] | None:
        """`Visa 4242    $9.99`."""
        beside = [
            c for c in self._own if any(p.is_heading and p.says(Hint.CARD) for p in (c.passage, *c.passage.before[1:]))
        ]
        return unanimous(beside)

    def _in(self, told: Passage | None) -> Quoted[Money] | None:
        return first([c for c in self._own if c.passage is told and c.value.amount and c.label != Price.OLD])

    def for_period(self, period: Period, rate: Money, rates: Collection[Period | None]) -> Quoted[Money] | None:
        """The amount for a whole period: one that says so, or that is the rate times the months."""
        whole = {rate.amount * period.months / own.months for own in rates if own and own.months}
        said = [c for c in self.all if period_beside(c) == period or c.value.amount in whole]
        billed = [
            c
            for c in labelled(self._own, Price.COMING)
            if c.value != rate and period in [p.value for p in c.passage.periods]
        ]
        return first(said + billed)

    def _said(self) -> Quoted[Money] | None:
        said = [c for c in labelled(self._own, Price.AMOUNT) if not c.in_column]
        return first(said) or unanimous(labelled(self._own, Price.AMOUNT))


def period_beside(amount: Candidate[Money]) -> Period | None:
    """The period in `$9/month` or `月額980円`."""
    if not amount.passage.periods:
        return None
    following = (other.start for other in amount.passage.amounts if other.start >= amount.end)
    furthest = min(amount.end + PERIOD_REACH, *following, len(amount.passage.text))
    for period in amount.passage.periods:
        if amount.end - 1 <= period.start <= furthest or 0 <= amount.start - period.end <= 3:
            return period.value
    return None


def _later_column(prices: Sequence[Candidate[Money]]) -> Quoted[Money] | None:
    """A renewal letter has last year's price and this year's in one row."""
    is_pair = len(prices) == 2 and prices[0].passage.row == prices[1].passage.row and prices[0].passage.column > 0
    return prices[1].quoted if is_pair and prices[0].passage is not prices[1].passage else None


def _is_called_paid(amount: Candidate[Money]) -> bool:
    """A row that says only `Paid`."""
    caption = amount.caption
    return caption is not None and not amount.in_column and " " not in caption.text and caption.says(Hint.PAID)


def _among(found: Sequence[Candidate[Money]], others: Sequence[Candidate[Money]]) -> list[Candidate[Money]]:
    values = {other.value for other in others}
    return [c for c in found if c.value in values]


def _bare_totals(page: Page, others: Sequence[Candidate[Money]]) -> list[Candidate[Money]]:
    """`Total 44.00`, on a page that has only one currency."""
    named = {code for passage in page.passages for code in _CODE.findall(passage.text)} & _spoken_codes()
    used = {c.value.currency for c in others} or named or {ONLY_CURRENCY.get(page.language, "")} - {""}
    if len(used) != 1:
        return []
    (currency,) = used

    def numbers(passage: Passage) -> list[Found[Money]]:
        match = _LAST_NUMBER.search(passage.text[-24:]) if passage.is_heading and not passage.value_spans else None
        amount = parse_number(match[0]) if match else None
        end = len(passage.text)
        return [Found(Money(amount, currency), end - len(match[0]), end)] if match and amount else []

    return labelled(candidates(page, Price, numbers, Reach(before=12, after=0)), Price.PAID, Price.TOTAL)


def _spoken_codes() -> frozenset[str]:
    return currencies().codes - currencies().wordlike


def _bottom_line(totals: Sequence[Candidate[Money]]) -> Quoted[Money]:
    """Sums build up down the page. A second currency is a conversion, and a column heading labels only an item."""
    rows = [c for c in totals if not c.in_column] or totals
    rows = [c for c in rows if c.passage.place is not Place.FOOTER] or rows
    return [c for c in rows if c.value.currency == rows[0].value.currency][-1].quoted


def _with_changes(found: list[Candidate[Money]]) -> list[Candidate[Money]]:
    """In `from $8 to $10` the first label settles both amounts, and a refund or a credit may carry a minus."""
    for number, (earlier, later) in enumerate(pairwise(found), start=1):
        if earlier.label == Price.OLD and later.label is None and earlier.passage is later.passage:
            found[number] = replace(later, label=Price.NEW)
        elif _is_part(earlier) and earlier.passage is later.passage and _is_with_tax(earlier.value, later.value):
            found[number] = replace(later, label=Price.AMOUNT)
        elif earlier.passage is later.passage and _restates_with_tax(earlier, later):
            found[number - 1 : number + 1] = replace(earlier, label=Price.PART), replace(later, label=earlier.label)
    return [replace(c, value=c.value.times(-1)) if c.label == Price.REFUND and c.value.amount < 0 else c for c in found]


def _step_in(sentence: Sequence[Candidate[Money]]) -> Candidate[Money] | None:
    """The new price in a sentence that has the old one too, and perhaps the size of the rise."""
    by_size = sorted(sentence, key=lambda c: c.value.amount)
    if len(by_size) == 3 and by_size[0].value.amount + by_size[1].value.amount == by_size[2].value.amount:
        return by_size[2]
    if len(sentence) != 2 or any(c.label == Price.OTHER or _is_part(c) for c in sentence):
        return None
    old, new = sentence[::-1] if sentence[1].label == Price.OLD and sentence[0].label != Price.OLD else sentence
    return (
        new if old.label != Price.NEW and new.label != Price.OLD and 2 * new.value.amount > old.value.amount else None
    )


def _restates_with_tax(net: Candidate[Money], gross: Candidate[Money]) -> bool:
    """`980円(税込 1,078円)`."""
    return _in_brackets(gross) and gross.passage.says(Tax.INCLUDED) and _is_with_tax(net.value, gross.value)


def _is_with_tax(net: Money, gross: Money) -> bool:
    return net.currency == gross.currency and net.amount < gross.amount <= net.amount * MAX_TAX_FACTOR


def _in_brackets(amount: Candidate[Money]) -> bool:
    before = amount.passage.text[: amount.start]
    return before.count("(") > before.count(")")


def _is_aside(amount: Candidate[Money]) -> bool:
    """The second amount in `$120 ($10/month)` only restates the first."""
    passage = amount.passage
    return any(passage.text[other.end : amount.start].strip() == "(" for other in passage.amounts)


def _is_part(amount: Candidate[Money]) -> bool:
    after = (hit for hit in amount.passage.find(Price.PART) if hit.follows)
    return amount.label == Price.PART or any(0 <= hit.start - amount.end <= 1 for hit in after)


def is_advert(amount: Candidate[Money]) -> bool:
    if amount.label in (Price.PAID, Price.TOTAL):
        return False
    in_small_print = amount.passage.place is Place.FOOTER and amount.label != Price.COMING
    return in_small_print or amount.label == Price.ADVERT or amount.passage.says(Event.OFFER) or _is_pitched(amount)


def _is_pitched(amount: Candidate[Money]) -> bool:
    """`Need a break? Freeze for $10 a month`, and a lone `from $2`, which no price of one's own is."""
    passage = amount.passage
    if amount.label in (Price.NEW, Price.COMING, Price.REFUND) or any(
        isinstance(hit.meaning, Event) for hit in passage.hits
    ):
        return False
    if len(passage.amounts) == 1 and passage.text[: amount.start].rstrip().lower().endswith(" from"):
        return True
    asked = passage.before[0] if passage.before else None
    return asked is not None and asked.is_heading and asked.text.endswith("?") and not passage.says(Hint.PAYMENT)
