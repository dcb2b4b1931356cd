"""Checks a model's answer. A value is kept only if its quote is in the text, and our own parsers get it from there."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any, TypeVar

from subsentry.extraction.llm.prompt import KINDS, LENGTHS, PRICES
from subsentry.extraction.rules.facts import Facts
from subsentry.extraction.rules.fields.dates import ONE_DAY, counted_days, period_between
from subsentry.extraction.rules.fields.terms import auto_renewal
from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Passage, Quoted
from subsentry.model import Kind, Money, Period
from subsentry.reading.formats.rows import clean
from subsentry.text.amounts import NUMBER, parse_number
from subsentry.text.dates import find_dates
from subsentry.text.names import words_of

T = TypeVar("T")

# A quote must not begin or end inside a number: "9.99" is not in "19.99".
NOT_AFTER_A_NUMBER, NOT_BEFORE_A_NUMBER = r"(?<!\d)(?<!\d[.,])", r"(?![.,]?\d)"


class Checker:
    def __init__(self, page: Page, text: str | None) -> None:
        """Take the text that the model saw. A picture has none, so its quotes are only parsed."""
        self._page, self._text = page, text and _tidied(text)
        self._names = text and "".join(words_of(text))

    def facts(self, found: Mapping[str, Any]) -> Facts | None:
        """Return what the text bears out of one finding, or None if it bears out nothing."""
        kind, evidence = KINDS[found["kind"]], self._quote(found.get("evidence"))
        values: dict[str, Any] = {name: self._value(found.get(name), self._price) for name in PRICES}
        values |= {name: self._value(found.get(name), _length) for name in LENGTHS}
        values |= self._dates(kind, found)
        # Nothing ends a plan but words that say so.
        proof = evidence or (kind is not Kind.CANCELLATION and (values["price"] or values["next_date"]))
        if not proof or (kind is Kind.ENTRY and self._text):
            return None
        words = proof.quote() if isinstance(proof, Passage) else proof.words
        recurring = found.get("recurring") if kind in (Kind.CHARGE, Kind.REFUND, Kind.PAYMENT_FAILED) else True
        return Facts(
            Quoted(kind, words),
            service=self._name(found.get("service")),
            plan=self._name(found.get("plan")),
            recurring=Quoted(recurring, words) if isinstance(recurring, bool) else None,
            auto_renews=None if kind is Kind.CANCELLATION else auto_renewal(self._page),
            **values,
        )

    def _dates(self, kind: Kind, found: Mapping[str, Any]) -> dict[str, Quoted[date] | None]:
        sent = Quoted(self._page.sent, f"Date: {self._page.sent}") if self._page.sent else None
        paid = kind in (Kind.CHARGE, Kind.REFUND, Kind.PAYMENT_FAILED) and self._value(found.get("date"), self._day)
        day, start = paid or sent, self._value(found.get("start"), self._day)
        # We do the arithmetic: the model only points at the length.
        length, since = self._value(found.get("next_date"), _length), start or day
        counted = Quoted(length.value.after(since.value), length.words) if length and since else None
        coming = counted or self._value(found.get("next_date"), self._day)
        return {"date": day, "start": start, "next_date": coming and _after_cycle(kind, coming, self._page)}

    def _value(self, claim: object, parse: Callable[[str, Passage], Iterator[T]]) -> Quoted[T] | None:
        quote = self._quote(claim.get("quote")) if isinstance(claim, dict) else None
        if quote and isinstance(claim, dict):
            with suppress(ArithmeticError, ValueError):
                return next((Quoted(value, quote.quote()) for value in parse(str(claim.get("value")), quote)), None)
        return None

    def _quote(self, words: object) -> Passage | None:
        tidy = _tidied(words) if isinstance(words, str) else ""
        if not tidy or not isinstance(words, str):
            return None
        pattern = NOT_AFTER_A_NUMBER * tidy[0].isdigit() + re.escape(tidy) + NOT_BEFORE_A_NUMBER * tidy[-1].isdigit()
        is_there = self._text is None or re.search(pattern, self._text)
        return self._page.passage_of(clean(words.replace("|", " "))) if is_there else None

    def _name(self, name: object) -> Quoted[str] | None:
        key = "".join(words_of(name)) if isinstance(name, str) else ""
        return Quoted(str(name), str(name)) if key and (self._names is None or key in self._names) else None

    def _price(self, claimed: str, quote: Passage) -> Iterator[Money]:
        """Yield the claimed amount in the currency that we read. A bare number takes the page's only currency."""
        amount = Decimal(claimed.partition(" ")[0])
        yield from (
            found.value for found in quote.amounts if abs(found.value.amount) == amount and found.value.amount >= 0
        )
        prices = {found.value.currency: found.value for p in self._page.passages for found in p.amounts}
        if len(prices) == 1 and amount in map(parse_number, re.findall(NUMBER, quote.text)):
            yield replace(*prices.values(), amount=amount)

    def _day(self, claimed: str, quote: Passage) -> Iterator[date]:
        """Yield the claimed day if the quote gives it. With no year there, it is this year's or the next."""
        written = [
            *quote.dates,
            *find_dates(quote.text, quote.locale, ahead=True),
            *counted_days(quote, self._page.sent),
        ]
        wanted = date.fromisoformat(claimed)
        days = [found.value for found in written] + [found.value[1] + ONE_DAY for found in quote.ranges]
        yield from (day for day in days if day == wanted)
        if self._text is None:  # It was not told what day it is.
            yield from (day for day in days if (day.month, day.day) == (wanted.month, wanted.day))


def _length(claimed: str, quote: Passage) -> Iterator[Period]:
    wanted = Period.parse(claimed)
    spans = (period_between(first.value, last.value) for first, last in zip(quote.dates, quote.dates[1:], strict=False))
    read = [*(found.value for found in (*quote.periods, *quote.lengths)), *filter(None, spans)]
    yield from (period for period in read if period.days == wanted.days)


def _after_cycle(kind: Kind, day: Quoted[date], page: Page) -> Quoted[date]:
    """Move the last day that a charge covers to the renewal: 1–31 March renews on 1 April."""
    for found in page.passage_of(day.words).ranges if kind is Kind.CHARGE else ():
        if found.value[1] == day.value and (period := period_between(*found.value)):
            return replace(day, value=period.after(found.value[0]))
    return day


def _tidied(text: str) -> str:
    """Fold what a model changes in copying: case, spaces, cell bars and the shape of quotation marks."""
    return " ".join(re.sub("[|\"'‘’“”]", " ", clean(text)).casefold().split())
