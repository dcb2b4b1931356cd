"""Read the typed terms of a trial or a subscription. What is unclear is flagged, never guessed."""

import re
from datetime import date
from functools import cache
from typing import TypeVar

from subsentry.bot.intents import Terms
from subsentry.bot.parsing import days
from subsentry.bot.parsing.phrasebook import tidied, words
from subsentry.bot.parsing.scanner import BREAK, Scanner
from subsentry.catalogue.services import find_service
from subsentry.model import MONTH, Money, Period
from subsentry.text.amounts import find_amounts, parse_number
from subsentry.text.durations import find_lengths, find_periods
from subsentry.text.locale import Locale
from subsentry.text.names import vendor_key
from subsentry.text.spelling import lowered

T = TypeVar("T")

MAX_TEXT_LENGTH = 300
COIN = r"(?<![\w.])\d+(?:[.,]\d+)? ?(?:btc|eth|xmr|ltc|sats|usdt|usdc)\b"
MAX_DAYS = 36_600
EDGES = ' .,;:!?¿¡。、()-–—/@"“”„«»「」'


def read_terms(text: str, locale: Locale) -> Terms:
    # Chinese and Japanese put no space between a name and its terms: Netflix14天.
    typed = re.sub(r"(?<=[A-Za-z])(?=\d+[天日周週个個年月かヶヵカ])", " ", tidied(text[:MAX_TEXT_LENGTH]))
    scanner = Scanner(typed, locale)
    known = _take_known_name(scanner)
    days.take_dates(scanner)
    _take_prices(scanner)
    days.take_days_of_month(scanner)
    days.take_vague_times(scanner)
    _take_lengths(scanner)
    days.take_named_days(scanner)
    _take_bare_numbers(scanner)
    service, unread = _service(scanner, known)
    days.find_the_start(scanner)
    start, day, length = _only(scanner.starts), _only(scanner.days), _only(scanner.lengths)
    unclear_day = bool((scanner.days and not day) or (scanner.lengths and not length))
    return Terms(
        service,
        length,
        start,
        day,
        scanner.prices[-1] if scanner.prices else None,
        _only(scanner.periods),
        _only(scanner.terms),
        _only(scanner.notices),
        unread,
        unclear_start=bool(scanner.starts and not start),
        unclear_day=unclear_day or _disagree(start, length, day, locale.today),
    )


def _only(values: list[T]) -> T | None:
    return values[0] if len(set(values)) == 1 else None


def _disagree(start: date | None, length: Period | None, day: date | None, today: date | None) -> bool:
    """Whether length and end differ by more than the day that vendors' counting varies by."""
    first = start or today
    if not (first and length and day):
        return False
    late = (day - length.after(first)).days
    return late > 1 or (late < -1 and start is not None)  # With no start, the trial may have begun before today.


def _take_known_name(scanner: Scanner) -> str:
    """Mask and return a catalogue name at the start, so that `Microsoft 365` is not read as a number or date."""
    for end in reversed([edge.end() for edge in re.finditer(r"[^ ,、;](?=[ ,、;]|$)", scanner.text[:40])]):
        name = scanner.text[:end]
        found = None if re.search(BREAK, name) else find_service(name)
        is_a_day = any(re.fullmatch(words(day), lowered(scanner.text)) for day in days.WEEKDAYS)
        if found and not is_a_day and vendor_key(name) in map(vendor_key, (found.name, *found.aliases)):
            scanner.text = "x" * end + scanner.text[end:]
            return name
    return ""


def _take_prices(scanner: Scanner) -> None:
    for coin in scanner.find(COIN):  # No rate is known for one, so its price stays unknown.
        scanner.take(*coin.span())
    amounts = find_amounts(scanner.text, scanner.locale)
    periods = [found for found in find_periods(scanner.text) if found.start or not scanner.is_in_name(0, found.end)]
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
            scanner.note(today and length.after(today), scanner.marked("start", *scanner.widened(*span)), *span)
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
    for match in reversed(scanner.find(r"(?<![a-z\d.,+-])\d+(?:[.,]\d+)*(?= ?(?:$|[\0,;、。]))")):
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


def _service(scanner: Scanner, known: str) -> tuple[str | None, tuple[str, ...]]:
    """Return the first piece left over as the name, and the others. A later one about time marks the day unclear."""
    text = known + scanner.text[len(known) :]
    # "Bake, Slice, Share" is one name, where "Netflix, Hulu" is two.
    listed = re.match(r"[A-Z][a-z]+(?:, [A-Z][a-z]+)+(?=[ ,]*\0)", text)
    if listed and not any(map(find_service, listed[0].split(", "))):
        return listed[0], ()
    name, unread = "", []
    for part in re.split(BREAK, text):
        piece = part.strip(EDGES) if name else _without_filler(part)
        low = lowered(piece)
        marker = re.search(f"(?P<start>{words('start_before')} |{words('start_after')}$)|{words('end_before')} ", low)
        if marker and not find_service(piece) and (name or not piece[marker.start()].isupper()):
            (scanner.starts if marker["start"] else scanner.days).append(None)
            piece = _without_filler(piece[: marker.start()])
        elif name and re.search(rf"\d|{words('unit')}", low):
            scanner.days.append(None)
        elif name and any(map(str.isalpha, rest := _without_filler(piece))):
            unread.append(rest)
        name = name or piece
    return name if any(map(str.isalnum, name)) else None, tuple(unread)


@cache
def _filler() -> re.Pattern[str]:
    either = words("filler")
    return re.compile(rf"^(?:{either}|(?P<small>{words('small')}(?!\d)))(?![.+&]\w)|(?:{either}|{words('trailing')})$")


def _without_filler(piece: str) -> str:
    """Strip filler words from both ends. Capitalised small words belong to the name: `The Week`, `Le Monde`."""
    piece = piece.strip(EDGES)
    for match in _filler().finditer(lowered(piece)):
        rest = (piece[: match.start()] + piece[match.end() :]).strip(EDGES)
        is_own = match["small"] and piece[0].isupper() and rest[:1].isupper() and not piece.isupper()
        if not is_own and not (find_service(piece) and not find_service(rest)):
            return _without_filler(rest)
    return piece
