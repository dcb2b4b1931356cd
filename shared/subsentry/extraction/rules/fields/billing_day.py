"""Finds the day of the month on which a plan is collected, which is all that a direct debit's only mail may give."""

import re
from typing import NamedTuple

from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Passage, Place, Quoted
from subsentry.text.meanings import Cycle, Hint, Length, Meaning, Renews, Topic
from subsentry.text.vocabulary import Hit

_BEFORE = re.compile(r"(?<![\d.,/$€£])(\d\d?)(?:st|nd|rd|th|er|e|\.|º)? $|\b(first|ersten|premier) $")
_AFTER = re.compile(r" ?(\d\d?)(?:st|nd|rd|th|er|[日号일]|\.?(?![\w.,/]| ?[€£$%]))")


class BillingDay(NamedTuple):
    day: Quoted[int]
    passage: Passage


def billing_day(page: Page) -> BillingDay | None:
    for passage in page.saying(Cycle.DAY_OF_MONTH):
        is_about_paying = passage.amounts or any(
            each.says(Hint.PAYMENT, Hint.PAID, Renews.AUTOMATIC) for each in (passage, *passage.before[:1])
        )
        if is_about_paying and passage.place >= Place.BODY and not passage.says(Length.NOTICE, Topic.ENDING):
            for hit in passage.find(Cycle.DAY_OF_MONTH):
                if 1 <= (day := _number_beside(passage, hit)) <= 31:
                    return BillingDay(Quoted(day, passage.quote(hit.start)), passage)
    return None


def _number_beside(passage: Passage, hit: Hit[Meaning]) -> int:
    found = _BEFORE.search(passage.text, 0, hit.start) if hit.follows else _AFTER.match(passage.text, hit.end)
    if not found or any(start <= found.end() - 2 < end for start, end in passage.value_spans):
        return 0
    return int(found[1] or 1)
