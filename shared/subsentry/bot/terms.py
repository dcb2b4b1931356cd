"""The terms of a trial or a subscription, as someone types them. What is unclear is flagged, never guessed."""

import re
from datetime import date
from functools import cache
from typing import TypeVar

from subsentry.bot.days import (
    WEEKDAYS,
    find_the_start,
    take_dates,
    take_days_of_month,
    take_named_days,
    take_vague_times,
)
from subsentry.bot.intents import Terms
from subsentry.bot.sheet import BREAK, Sheet
from subsentry.bot.tongue import tidied, words
from subsentry.language.amounts import find_amounts, parse_number
from subsentry.language.catalogue import find_service
from subsentry.language.durations import find_lengths, find_periods
from subsentry.language.locale import Locale
from subsentry.language.names import vendor_key
from subsentry.language.spelling import lowered
from subsentry.model.money import Money
from subsentry.model.period import MONTH, Period

T = TypeVar("T")

LONGEST_TEXT = 300
LONGEST_LENGTH_IN_DAYS = 36_600
EDGES = ' .,;:!?¿¡。、()-–—/@"“”„«»「」'


def read_terms(text: str, locale: Locale) -> Terms:
    # Chinese and Japanese put no space between a name and its terms: Netflix14天.
    typed = re.sub(r"(?<=[A-Za-z])(?=\d+[天日周週个個年月かヶヵカ])", " ", tidied(text[:LONGEST_TEXT]))
    sheet = Sheet(typed, locale)
    known = _take_known_name(sheet)
    take_dates(sheet)
    _take_prices(sheet)
    take_days_of_month(sheet)
    take_vague_times(sheet)
    _take_lengths(sheet)
    take_named_days(sheet)
    _take_bare_numbers(sheet)
    service, unread = _service(sheet, known)
    find_the_start(sheet)
    start, day, length = _only(sheet.starts), _only(sheet.days), _only(sheet.lengths)
    unclear_day = bool((sheet.days and not day) or (sheet.lengths and not length))
    return Terms(
        service,
        length,
        start,
        day,
        sheet.prices[-1] if sheet.prices else None,
        _only(sheet.periods),
        _only(sheet.terms),
        _only(sheet.notices),
        unread,
        unclear_start=bool(sheet.starts and not start),
        unclear_day=unclear_day or _disagree(start, length, day, locale.today),
    )


def _only(values: list[T]) -> T | None:
    return values[0] if len(set(values)) == 1 else None


def _disagree(start: date | None, length: Period | None, day: date | None, today: date | None) -> bool:
    """A day either way is how vendors count. With no start given, the trial may have begun before today."""
    first = start or today
    if not (first and length and day):
        return False
    late = (day - length.after(first)).days
    return late > 1 or (late < -1 and start is not None)


def _take_known_name(sheet: Sheet) -> str:
    """A catalogue name at the start is no number or date, whatever it looks like: `Microsoft 365`."""
    for end in reversed([edge.end() for edge in re.finditer(r"[^ ,、;](?=[ ,、;]|$)", sheet.text[:40])]):
        name = sheet.text[:end]
        found = None if re.search(BREAK, name) else find_service(name)
        is_a_day = any(re.fullmatch(words(day), lowered(sheet.text)) for day in WEEKDAYS)
        if found and not is_a_day and vendor_key(name) in map(vendor_key, (found.name, *found.aliases)):
            sheet.text = "x" * end + sheet.text[end:]
            return name
    return ""


def _take_prices(sheet: Sheet) -> None:
    amounts = find_amounts(sheet.text, sheet.locale)
    periods = [found for found in find_periods(sheet.text) if found.start or not sheet.is_in_name(0, found.end)]
    sheet.prices += [found.value for found in amounts if found.value.amount > 0]
    sheet.periods += [found.value for found in periods]
    for start, end in [(found.start, found.end) for found in amounts] + [(found.start, found.end) for found in periods]:
        sheet.take(start, end)


def _take_lengths(sheet: Sheet) -> None:
    today = sheet.locale.today
    for match in sheet.find(words("first_month")):
        sheet.lengths.append(MONTH)
        sheet.take(*match.span())
    for found in find_lengths(sheet.text):
        span, length = (found.start, found.end), found.value
        if length.days > LONGEST_LENGTH_IN_DAYS:
            sheet.note(None, False, *span)
        elif (is_notice := sheet.marked("notice", *span)) or sheet.marked("term", *span):
            (sheet.notices if is_notice else sheet.terms).append(length)
            sheet.take(*span)
        elif sheet.marked("ago", *span):
            sheet.marked("start", *sheet.widened(*span))
            sheet.note(today and length.before(today), True, *span)
        elif sheet.marked("left", *span):
            sheet.note(today and length.after(today), sheet.marked("start", *sheet.widened(*span)), *span)
        elif sheet.text[found.end - 1] == "日" and (
            (is_start := sheet.marked("start", *span)) or sheet.marked("end", *span)
        ):
            # 15日まで is a day of some month.
            sheet.note(None, is_start, *span)
        else:
            sheet.lengths.append(length)
            sheet.take(*span)


def _take_bare_numbers(sheet: Sheet) -> None:
    """A price if it has cents or goes with a period; otherwise part of the name, or a length with no unit."""
    for match in reversed(sheet.find(r"(?<![a-z\d.,+-])\d+(?:[.,]\d+)*(?= ?(?:$|[\0,;、。]))")):
        before = sheet.text[: match.start()]
        if sheet.marked("start", *match.span()):
            sheet.note(None, True, *match.span())
        elif sheet.marked("end", *match.span()):
            sheet.note(None, False, *match.span())
        elif not sheet.prices and (sheet.periods or re.search(r"[.,]\d\d$", match[0])):
            sheet.take(*match.span())
            amount, currency = parse_number(match[0]), sheet.locale.home_currency
            sheet.prices += [Money(amount, currency, assumed=True)] if amount and currency else []
            return
        elif re.search(BREAK, before) or not (before.strip("x ") or sheet.lengths or sheet.days):
            sheet.note(None, False, *match.span())


def _service(sheet: Sheet, known: str) -> tuple[str | None, tuple[str, ...]]:
    """The first thing left over, and the others. A later one that speaks of time was not understood."""
    text = known + sheet.text[len(known) :]
    name, unread = "", []
    for part in re.split(BREAK, text):
        piece = part.strip(EDGES) if name else _without_filler(part)
        low = lowered(piece)
        marker = re.search(f"(?P<start>{words('start_before')} |{words('start_after')}$)|{words('end_before')} ", low)
        if marker and not find_service(piece) and (name or not piece[marker.start()].isupper()):
            (sheet.starts if marker["start"] else sheet.days).append(None)
            piece = _without_filler(piece[: marker.start()])
        elif name and re.search(rf"\d|{words('unit')}", low):
            sheet.days.append(None)
        elif name and any(map(str.isalpha, rest := _without_filler(piece))):
            unread.append(rest)
        name = name or piece
    return name if any(map(str.isalnum, name)) else None, tuple(unread)


@cache
def _filler() -> re.Pattern[str]:
    either = words("filler")
    return re.compile(rf"^(?:{either}|(?P<small>{words('small')}(?!\d)))(?![.+&]\w)|(?:{either}|{words('trailing')})$")


def _without_filler(piece: str) -> str:
    """Capitalised small words belong to the name: `The Week`, `Le Monde`."""
    piece = piece.strip(EDGES)
    for match in _filler().finditer(lowered(piece)):
        rest = (piece[: match.start()] + piece[match.end() :]).strip(EDGES)
        is_own = match["small"] and piece[0].isupper() and rest[:1].isupper() and not piece.isupper()
        if not is_own and not (find_service(piece) and not find_service(rest)):
            return _without_filler(rest)
    return piece
