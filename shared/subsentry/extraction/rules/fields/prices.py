"""Picks the total, the coming price and the old price from a page's amounts."""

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
from subsentry.text.meanings import Change, Event, Hint, Length, Meaning, Price, Tax, Tone, Topic

REACH = Reach(before=70, after=14)
MAX_PERIOD_DISTANCE = 26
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
        with_parts = [replace(c, label=None) if c.label == Price.PART else c for c in own]
        self._own = whole if any(c.value.amount for c in whole) else with_parts
        self._rates = [c for c in self._own if c.value.amount and period_beside(c) and not _is_aside(c)]

    def is_afterthought(self, passage: Passage) -> bool:
        """Whether it is an advert or small print below the total, rather than a field or the reader's own terms."""
        if self._last_total is None or passage.index <= self._last_total.passage.index:
            return False
        if passage.amounts and passage.periods and not passage.dates and not passage.says(Price.COMING, Hint.PAID):
            return all(amount.value != self._last_total.value for amount in passage.amounts)
        is_field = passage.is_heading and not passage.text.endswith((".", "!", "?", "。"))
        states_billing = passage.periods and passage.says(Length.BILLING) and len(passage.text.split()) <= 3
        return not (is_field or states_billing or passage.dates or passage.says(Tone.YOURS))

    def total(self, told: Passage | None = None) -> Quoted[Money] | None:
        """Return what a receipt or an invoice comes to. `told` is the sentence that reports the event."""
        return (
            self.stated_total()
            or self._sum()
            or self._in(told)
            or self._on_card()
            or first([c for c in labelled(self._own, Price.AMOUNT) if not c.in_column])
            or unanimous(labelled(self._own, Price.AMOUNT))
            or unanimous(labelled(self._own, Price.PRICE, None))
            or unanimous([c for c in labelled(self._own, None) if c.value.amount and _is_in_a_field(c)])
        )

    def _sum(self) -> Quoted[Money] | None:
        """Find an amount that the lines above it add up to, whatever it is called."""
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
        """Return what will be charged at a renewal or after a trial."""
        # A price is only old beside a new one.
        priced = [c for c in self._own if c.value.amount and (c.label != Price.OLD or len(self._own) == 1)]
        if not labelled(priced, Price.NEW, Price.COMING, Price.TOTAL, Price.AMOUNT) and _are_alternatives(priced):
            return None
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
        """Return the price after a trial. A paid trial's total is the trial's own price, so a rate outranks it."""
        announced = [c for c in labelled(self._own, Price.COMING) if c.value.amount]
        stated = first([c for c in announced if c.value.amount > 1] or announced)
        rates = [c for c in self._rates if c.passage is told] or self._rates
        return stated or unanimous(rates) or self._in(told) or self.coming()

    def credit(self, total: Money) -> str | None:
        """Return the words which show that a bill's total is owed to the reader, such as `$72.15 CR`."""
        marked = (
            c
            for c in self.all
            if c.value == total
            for hit in c.passage.find(Topic.IN_CREDIT)
            if 0 <= hit.start - c.end <= 1
        )
        return next((c.passage.quote(c.start) for c in marked), None)

    def announced(self) -> Quoted[Money] | None:
        return first([c for c in labelled(self._own, Price.NEW, Price.COMING) if c.value.amount])

    def full_rate(self, paid: Money, period: Period) -> Quoted[Money] | None:
        """Return the rate for a whole period, where a first payment is less: it was prorated, or an offer."""
        return unanimous([c for c in self._rates if period_beside(c) == period and c.value.dearer_than(paid)])

    def fee(self) -> Quoted[Money] | None:
        """Pick a contract's price from among its deposits, penalties and limits."""
        beside = [c for c in labelled(self._own, Price.AMOUNT, Price.PRICE) if c.passage.periods]
        headed = [c for c in labelled(self._own, Price.TOTAL, Price.PRICE) if c.caption and c.caption.periods]
        rates = labelled(self._rates, Price.TOTAL, Price.PRICE, Price.AMOUNT, Price.COMING, None)
        # "$10 a week, debited as $20 a fortnight"
        debited = [c for c in self._rates if rates and c.passage is rates[0].passage and c.passage.says(Hint.PAID)]
        multiples = [c for c in debited if c.value.amount in (rates[0].value.amount * n for n in (2, 3, 4, 12))]
        return first(multiples + rates + headed + beside) or self.coming()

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
        ranked = labelled(others, Price.NEW) + loosely + labelled(others, Price.TOTAL, Price.COMING)
        return first(ranked) or unanimous(others)

    def old(self) -> Quoted[Money] | None:
        return self._pair[0].quoted if self._pair else first(labelled(self._own, Price.OLD) + self._loosely(Change.OLD))

    def _loosely(self, label: Meaning) -> list[Candidate[Money]]:
        found = candidates(self._page, Change, lambda passage: passage.amounts, Reach(before=24, after=0))
        return _among(labelled(found, label), self._own)

    @cached_property
    def _pair(self) -> tuple[Candidate[Money], Candidate[Money]] | None:
        """Return a notice's only two prices, besides their difference. They need no labels: prices go up."""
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
        sums = labelled(self._own, Price.REFUND, Price.TOTAL)
        listed = [c for c in sums if c.caption and c.caption.says(Price.REFUND) and not c.caption.text.endswith(".")]
        if listed:
            return _bottom_line(sorted(listed, key=lambda c: c.passage.index))
        hinted = labelled(candidates(self._page, Hint, lambda passage: passage.amounts, Reach(24, 0)), Hint.REFUND)
        refunds = labelled(self._own, Price.REFUND) + [c for c in hinted if c.value.amount > 0]
        return first(refunds) or self._in(told) or self.total()

    def _on_card(self) -> Quoted[Money] | None:
        """Return the amount beside a card, as in `Visa 4242    $9.99`."""
        cards = {passage for passage in self._page.saying(Hint.CARD) if passage.is_heading}
        return unanimous([c for c in self._own if cards & {c.passage, *c.passage.before[1:]}])

    def _in(self, told: Passage | None) -> Quoted[Money] | None:
        return first([c for c in self._own if c.passage is told and c.value.amount and c.label != Price.OLD])

    def for_period(self, period: Period, rate: Money, rates: Collection[Period | None]) -> Quoted[Money] | None:
        """Find the amount for a whole period: one that says so, or that is the rate times the months."""
        whole = {rate.amount * period.months / own.months for own in rates if own and own.months}
        said = [c for c in self.all if period_beside(c) == period or c.value.amount in whole]
        coming = labelled(self._own, Price.COMING)
        billed = [c for c in coming if c.value != rate and period in [p.value for p in c.passage.periods]]
        return first(said + billed)


def period_beside(amount: Candidate[Money]) -> Period | None:
    """Return the period beside an amount, as in `$9/month` or `月額980円`."""
    if not amount.passage.periods:
        return None
    following = (other.start for other in amount.passage.amounts if other.start >= amount.end)
    furthest = min(amount.end + MAX_PERIOD_DISTANCE, *following, len(amount.passage.text))
    for period in amount.passage.periods:
        if amount.end - 1 <= period.start <= furthest or 0 <= amount.start - period.end <= 3:
            return period.value
    return None


def _later_column(prices: Sequence[Candidate[Money]]) -> Quoted[Money] | None:
    """Return the second of two prices in a row: a renewal letter has last year's beside this year's."""
    is_pair = len(prices) == 2 and prices[0].passage.row == prices[1].passage.row and prices[0].passage.column > 0
    return prices[1].quoted if is_pair and prices[0].passage is not prices[1].passage else None


def _is_called_paid(amount: Candidate[Money]) -> bool:
    """Whether the amount's row says only `Paid`."""
    caption = amount.caption
    return caption is not None and not amount.in_column and " " not in caption.text and caption.says(Hint.PAID)


def _among(found: Sequence[Candidate[Money]], others: Sequence[Candidate[Money]]) -> list[Candidate[Money]]:
    values = {other.value for other in others}
    return [c for c in found if c.value in values]


def _bare_totals(page: Page, others: Sequence[Candidate[Money]]) -> list[Candidate[Money]]:
    """Find totals with no currency, such as `Total 44.00`, on a page that has only one currency."""
    codes = currencies().codes - currencies().wordlike
    named = {code for passage in page.passages for code in _CODE.findall(passage.text)} & codes
    used = {c.value.currency for c in others} or named or {ONLY_CURRENCY.get(page.language, "")} - {""}
    if len(used) != 1:
        return []
    (currency,) = used

    def numbers(passage: Passage) -> list[Found[Money]]:
        match = _LAST_NUMBER.search(passage.text[-24:]) if passage.is_heading and passage.has_digits else None
        amount = parse_number(match[0]) if match and not passage.value_spans else None
        end = len(passage.text)
        return [Found(Money(amount, currency), end - len(match[0]), end)] if match and amount else []

    return labelled(candidates(page, Price, numbers, Reach(before=12, after=0)), Price.PAID, Price.TOTAL)


def _bottom_line(totals: Sequence[Candidate[Money]]) -> Quoted[Money]:
    """Return the last total, as sums build up down the page. Skip conversions, and items under a column heading."""
    rows = [c for c in totals if not c.in_column] or totals
    rows = [c for c in rows if c.passage.place is not Place.FOOTER] or rows
    return [c for c in rows if c.value.currency == rows[0].value.currency][-1].quoted


def _with_changes(found: list[Candidate[Money]]) -> list[Candidate[Money]]:
    """Relabel pairs such as `from $8 to $10`, where one label settles both, and drop the minus of a refund."""
    found = [replace(c, label=Price.NEW) if c.label is Price.OLD and _starts_later(c) else c for c in found]
    for number, (earlier, later) in enumerate(pairwise(found), start=1):
        if earlier.label == Price.OLD and later.label is None and earlier.passage is later.passage:
            found[number] = replace(later, label=Price.NEW)
        elif _is_part(earlier) and earlier.passage is later.passage and _is_with_tax(earlier.value, later.value):
            found[number] = replace(later, label=Price.AMOUNT)
        elif earlier.passage is later.passage and _restates_with_tax(earlier, later):
            found[number - 1 : number + 1] = replace(earlier, label=Price.PART), replace(later, label=earlier.label)
    return [replace(c, value=c.value.times(-1)) if c.label == Price.REFUND and c.value.amount < 0 else c for c in found]


def _step_in(sentence: Sequence[Candidate[Money]]) -> Candidate[Money] | None:
    """Return the new price in a sentence that has the old one too, and perhaps the size of the rise."""
    by_size = sorted(sentence, key=lambda c: c.value.amount)
    if len(by_size) == 3 and by_size[0].value.amount + by_size[1].value.amount == by_size[2].value.amount:
        return by_size[2]
    if len(sentence) != 2 or any(c.label == Price.OTHER or _is_part(c) for c in sentence):
        return None
    old, new = sentence[::-1] if sentence[1].label == Price.OLD and sentence[0].label != Price.OLD else sentence
    labels_agree = old.label != Price.NEW and new.label != Price.OLD
    return new if labels_agree and 2 * new.value.amount > old.value.amount else None


def _restates_with_tax(net: Candidate[Money], gross: Candidate[Money]) -> bool:
    """Whether the second amount is the first with tax, as in `980円(税込 1,078円)`."""
    return _in_brackets(gross) and gross.passage.says(Tax.INCLUDED) and _is_with_tax(net.value, gross.value)


def _is_with_tax(net: Money, gross: Money) -> bool:
    return net.currency == gross.currency and net.amount < gross.amount <= net.amount * MAX_TAX_FACTOR


def _in_brackets(amount: Candidate[Money]) -> bool:
    before = amount.passage.text[: amount.start]
    return before.count("(") > before.count(")")


def _is_aside(amount: Candidate[Money]) -> bool:
    """Whether the amount only restates the one before it, as the second does in `$120 ($10/month)`."""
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
    """Whether it is an offer: `Need a break? Freeze for $10`, or a lone `from $2`, which no actual price is."""
    passage = amount.passage
    tells_of_event = any(isinstance(hit.meaning, Event) for hit in passage.hits)
    if tells_of_event or amount.label in (Price.NEW, Price.COMING, Price.REFUND):
        return False
    if len(passage.amounts) == 1 and passage.text[: amount.start].rstrip().lower().endswith(" from"):
        return True
    asked = passage.before[0] if passage.before else None
    return asked is not None and asked.is_heading and asked.text.endswith("?") and not passage.says(Hint.PAYMENT)


def _is_in_a_field(amount: Candidate[Money]) -> bool:
    """Whether it fills a cell, or follows a short label and a colon."""
    before = amount.passage.text[: amount.start].strip()
    return amount.passage.is_heading and (not before or before.endswith(":"))


def _are_alternatives(prices: Sequence[Candidate[Money]]) -> bool:
    """Whether they are a menu of ways to pay: each on a line of its own, and each for another period."""

    def period_of(price: Candidate[Money]) -> Period | None:
        above = [p.periods[0].value for p in price.passage.before[:1] if p.periods and p.is_heading and not p.amounts]
        return period_beside(price) or next(iter(above), None)

    lines = [price for price in prices if price.start == 0 and len(price.passage.amounts) == 1]
    return len(lines) == len(prices) > 1 and len(set(map(period_of, lines)) - {None}) == len(lines)


def _starts_later(amount: Candidate[Money]) -> bool:
    """Whether its `from` is that of a date, as in `From 1 April: £35`."""
    words = amount.caption or amount.passage
    return len(amount.passage.amounts) == 1 and any(words.is_ahead(day) and day.start <= 12 for day in words.dates)
