"""Reads the prices, periods, lengths and days in a message. What is unclear is flagged, never guessed."""

import re
from datetime import date
from typing import TypeVar

from subsentry.bot.intents import Terms
from subsentry.bot.parsing import days
from subsentry.bot.parsing.scanner import BREAK, Scanner
from subsentry.bot.parsing.words import words
from subsentry.model import MONTH, Money, Period
from subsentry.text.amounts import find_amounts, parse_number
from subsentry.text.durations import find_lengths, find_periods

T = TypeVar("T")

COIN = r"(?<![\w.])\d+(?:[.,]\d+)? ?(?:btc|eth|xmr|ltc|sats|usdt|usdc)\b"
MAX_DAYS = 36_600
NUMBER = r"(?<![a-z\d.,+-])\d+(?:[.,]\d+)*(?![a-z\d%])"


def read_values(scanner: Scanner) -> Terms:
    """Strike out every value, and return them as terms with no service."""
    days.take_dates(scanner)
    _take_prices(scanner)
    days.take_days_of_month(scanner)
    days.take_vague_times(scanner)
    _take_lengths(scanner)
    days.take_named_days(scanner)
    numbers = [parse_number(match[0]) for match in scanner.find(NUMBER)]
    _take_bare_numbers(scanner)
    days.take_months(scanner)
    days.find_the_start(scanner)
    bill = _take_bill(scanner)
    start, day, length = _only(scanner.starts), _only(scanner.days), _only(scanner.lengths)
    unclear_day = bool((scanner.days and not day) or (scanner.lengths and not length))
    return Terms(
        length=length,
        start=start,
        day=day,
        price=scanner.prices[-1] if scanner.prices else None,
        period=_only(scanner.periods),
        term=_only(scanner.terms),
        notice=_only(scanner.notices),
        bill=bill,
        number=numbers[-1] if numbers else None,
        unclear_start=bool(scanner.starts and not start),
        unclear_day=unclear_day or _disagree(start, length, day, scanner.locale.today),
    )


def _take_bill(scanner: Scanner) -> date | None:
    """Of two days beside a term and a period, the one within that period is the next bill, and the other its end."""
    period, today, given = _only(scanner.periods), scanner.locale.today, sorted(filter(None, scanner.days))
    if not (scanner.terms and period and today and len(given) == 2 and given[0] <= period.after(today) < given[1]):
        return None
    scanner.days.remove(given[0])
    return given[0]


def _only(values: list[T]) -> T | None:
    return values[0] if len(set(values)) == 1 else None


def _disagree(start: date | None, length: Period | None, day: date | None, today: date | None) -> bool:
    """Whether length and end differ by more than the day that vendors' counting varies by."""
    first = start or today
    if not (first and length and day):
        return False
    late = (day - length.after(first)).days
    return late > 1 or (late < -1 and start is not None)  # With no start, the trial may have begun before today.


def _take_prices(scanner: Scanner) -> None:
    for coin in scanner.find(COIN):  # No rate is known for one, so its price stays unknown.
        scanner.take(*coin.span())
    amounts = find_amounts(scanner.text, scanner.locale)
    periods = [found for found in find_periods(scanner.text) if found.start or not scanner.is_in_name(0, found.end)]
    # 一个月15元 and 11.99美元一个月 have no word for "per".
    edges = {edge for found in amounts for edge in (found.start, found.end)}
    periods += [
        found for found in find_lengths(scanner.text) if {found.start, found.end} & edges and found.value.months
    ]
    scanner.prices += [found.value for found in amounts if found.value.amount > 0]
    scanner.periods += [found.value for found in periods]
    for start, end in [(found.start, found.end) for found in amounts] + [(found.start, found.end) for found in periods]:
        scanner.take(start, end)


def _take_lengths(scanner: Scanner) -> None:
    today = scanner.locale.today
    for match in scanner.find(words("first_month")):
        scanner.lengths.append(MONTH)
        scanner.take(*match.span())
    for found in find_lengths(scanner.text):
        span, length = (found.start, found.end), found.value
        if length.days > MAX_DAYS:
            scanner.note(None, False, *span)
        elif (is_notice := scanner.marked("notice", *span)) or scanner.marked("term", *span):
            (scanner.notices if is_notice else scanner.terms).append(length)
            scanner.take(*span)
        elif scanner.marked("ago", *span):
            scanner.marked("start", *scanner.widened(*span))
            scanner.note(today and length.before(today), True, *span)
        elif scanner.marked("left", *span):
            around = scanner.widened(*span)
            scanner.note(today and length.after(today), scanner.marked("start", *around), *around)
        elif scanner.text[found.end - 1] == "日" and (
            (is_start := scanner.marked("start", *span)) or scanner.marked("end", *span)
        ):
            # 15日まで is a day of some month.
            scanner.note(None, is_start, *span)
        else:
            scanner.lengths.append(length)
            scanner.take(*span)


def _take_bare_numbers(scanner: Scanner) -> None:
    """Read a number with cents or a billing period as a price; any other is part of the name, or a unitless length."""
    for match in reversed(scanner.find(rf"{NUMBER}(?:(?<=[.,]\d\d)|(?= ?(?:$|[\0,;、。])))")):
        before = scanner.text[: match.start()]
        if scanner.marked("start", *match.span()):
            scanner.note(None, True, *match.span())
        elif scanner.marked("end", *match.span()):
            scanner.note(None, False, *match.span())
        elif not scanner.prices and (scanner.periods or re.search(r"[.,]\d\d$", match[0])):
            scanner.take(*match.span())
            amount, currency = parse_number(match[0]), scanner.locale.home_currency
            scanner.prices += [Money(amount, currency, assumed=True)] if amount and currency else []
            return
        elif re.search(BREAK, before) or not (before.strip("x ") or scanner.lengths or scanner.days):
            scanner.note(None, False, *match.span())
