"""The terms of a trial or a subscription, as someone types them. What is unclear is flagged, never guessed."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from typing import TypeVar

from subsentry.bot.intents import Terms
from subsentry.bot.tongue import phrasebooks, tidied, words
from subsentry.language.amounts import find_amounts, parse_number
from subsentry.language.catalogue import find_service
from subsentry.language.dates import find_dates, find_ranges
from subsentry.language.durations import find_lengths, find_periods
from subsentry.language.locale import Locale
from subsentry.language.names import vendor_key
from subsentry.language.spelling import any_of, lowered, meanings
from subsentry.language.written_dates import calendar_day, written_dates
from subsentry.model.money import Money
from subsentry.model.period import Period

T = TypeVar("T")

LONGEST_TEXT = 300
LONGEST_LENGTH_IN_DAYS = 36_600
TAKEN = "\0"
EDGES = ' .,;:!?¿¡。、()-–—/@"“”„«»「」'
BREAK = r"[\0;、。]|(?<!\d),|,(?!\d)"
NEAR_DAYS = {"two_days_ago": -2, "in_two_days": 2, "yesterday": -1, "today": 0, "tomorrow": 1}
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()


@dataclass(slots=True)
class _Sheet:
    """The text with each part struck out once it is read, and what was read. None stands for an unclear value."""

    text: str
    locale: Locale
    starts: list[date | None] = field(default_factory=list)
    days: list[date | None] = field(default_factory=list)
    lengths: list[Period] = field(default_factory=list)
    prices: list[Money] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    terms: list[Period] = field(default_factory=list)
    notices: list[Period] = field(default_factory=list)
    bare_days: list[date] = field(default_factory=list)
    """Those of `days` that no word calls an end."""

    def take(self, start: int, end: int) -> None:
        self.text = self.text[:start] + TAKEN * (end - start) + self.text[end:]

    def find(self, pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(pattern, lowered(self.text)))

    def marked(self, key: str, start: int, end: int) -> bool:
        """Whether a word of this kind stands beside the span. If so it is struck out."""
        before, after = _markers(key)
        low = lowered(self.text)
        match = before.search(low, 0, start) or after.match(low, end)
        if match:
            self.take(*match.span())
        return bool(match)

    def is_in_name(self, start: int, end: int) -> bool:
        """`USA Today, 14 days` and `Weekly Planner 4 weeks`: a capitalised word before anything else was read."""
        is_first = not re.search(BREAK, self.text[:start]) and self.text[start].isupper()
        runs_on = re.match(r" [A-Z][a-z]", self.text[end:])
        return bool(is_first and (runs_on or re.match(r", ?\S", self.text[end:])))


def read_terms(text: str, locale: Locale) -> Terms:
    # Chinese and Japanese put no space between a name and its terms: Netflix14天.
    typed = re.sub(r"(?<=[A-Za-z])(?=\d+[天日周週个個年月かヶヵカ])", " ", tidied(text[:LONGEST_TEXT]))
    sheet = _Sheet(typed, locale)
    known = _take_known_name(sheet)
    _take_dates(sheet)
    _take_prices(sheet)
    _take_vague_times(sheet)
    _take_lengths(sheet)
    _take_named_days(sheet)
    _take_bare_numbers(sheet)
    service = _service(sheet, known)
    _find_the_start(sheet)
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
        unclear_start=bool(sheet.starts and not start),
        unclear_day=unclear_day or _disagree(start, length, day, locale.today),
    )


def _find_the_start(sheet: _Sheet) -> None:
    """In `a 7 day trial today`, today is no end."""
    for day in sheet.bare_days:
        if sheet.lengths and not sheet.starts and sheet.locale.today and day <= sheet.locale.today:
            sheet.days.remove(day)
            sheet.starts.append(day)


def _only(values: list[T]) -> T | None:
    return values[0] if len(set(values)) == 1 else None


def _disagree(start: date | None, length: Period | None, day: date | None, today: date | None) -> bool:
    """A day either way is how vendors count. With no start given, the trial may have begun before today."""
    first = start or today
    if not (first and length and day):
        return False
    late = (day - length.after(first)).days
    return late > 1 or (late < -1 and start is not None)


@cache
def _markers(key: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    return re.compile(f"{words(f'{key}_before')}(?:[ :]*{words('link')}){{0,2}}[ :]*$"), re.compile(
        f" ?{words(f'{key}_after')}"
    )


def _take_known_name(sheet: _Sheet) -> str:
    """A catalogue name at the start is no number or date, whatever it looks like: `Microsoft 365`."""
    for end in reversed([edge.end() for edge in re.finditer(r"[^ ,、;](?=[ ,、;]|$)", sheet.text[:40])]):
        name = sheet.text[:end]
        found = None if re.search(BREAK, name) else find_service(name)
        is_a_day = any(re.fullmatch(words(day), lowered(sheet.text)) for day in WEEKDAYS)
        if found and not is_a_day and vendor_key(name) in map(vendor_key, (found.name, *found.aliases)):
            sheet.text = "x" * end + sheet.text[end:]
            return name
    return ""


def _take_dates(sheet: _Sheet) -> None:
    locale = sheet.locale
    for both in find_ranges(sheet.text, locale):
        sheet.starts.append(both.value[0])
        sheet.days.append(both.value[1])
        sheet.take(both.start, both.end)
    # The keyword `trial:` does not switch the language, so a month may be named in any.
    for language in dict.fromkeys((locale.language, *phrasebooks())):
        for found in written_dates(sheet.text, language):
            written = sheet.text[found.start : found.end]
            span = (found.start, found.end)
            span = _widened(sheet, *span) if sheet.marked("weekday", *span) else span
            is_start = sheet.marked("start", *span)
            reader = Locale(language, today=locale.today, day_first=locale.day_first)
            day = next((each.value for each in find_dates(written, reader, ahead=not is_start)), None)
            if is_start and day and not found.value.year and locale.today and (day - locale.today).days > 31:
                day = calendar_day(day.year - 1, day.month, day.day)
            _note(sheet, day, is_start, *span)


def _note(sheet: _Sheet, day: date | None, is_start: bool, start: int, end: int, *, is_end: bool = False) -> None:
    if not is_start and not sheet.marked("end", start, end) and not is_end and day:
        sheet.bare_days.append(day)
    (sheet.starts if is_start else sheet.days).append(day)
    sheet.take(start, end)


def _take_prices(sheet: _Sheet) -> None:
    amounts = find_amounts(sheet.text, sheet.locale)
    periods = [found for found in find_periods(sheet.text) if found.start or not sheet.is_in_name(0, found.end)]
    sheet.prices += [found.value for found in amounts if found.value.amount > 0]
    sheet.periods += [found.value for found in periods]
    for start, end in [(found.start, found.end) for found in amounts] + [(found.start, found.end) for found in periods]:
        sheet.take(start, end)


def _take_vague_times(sheet: _Sheet) -> None:
    unit = any_of(meanings("units"), ends_word=True)
    # 0 days, -3 days, 1.5 weeks, 7-14 days, 100000 days
    no_count = (
        rf"(?:(?<![\d.,])0+|(?<![^ ,、:])[-−]\d+|(?<!\d)\d+(?:[.,~–-]| {words('or')} )\d+|(?<!\d)\d{{5,}}) ?{unit}"
    )
    # 先週 is vague, but 先週の金曜日 is a day.
    week = f"{words('bare_week')}(?!の?.曜|[一二三四五六日天])"
    for match in sheet.find(f"{words('vague')}|{week}|{no_count}"):
        is_start = sheet.marked("ago", *match.span()) | sheet.marked("start", *match.span())
        _note(sheet, None, is_start or bool(re.search(words("past"), match[0])), *match.span())


def _take_lengths(sheet: _Sheet) -> None:
    today = sheet.locale.today
    for found in find_lengths(sheet.text):
        span, length = (found.start, found.end), found.value
        if length.days > LONGEST_LENGTH_IN_DAYS:
            _note(sheet, None, False, *span)
        elif (is_notice := sheet.marked("notice", *span)) or sheet.marked("term", *span):
            (sheet.notices if is_notice else sheet.terms).append(length)
            sheet.take(*span)
        elif sheet.marked("ago", *span):
            _note(sheet, today and length.before(today), True, *span)
        elif sheet.marked("left", *span):
            _note(sheet, today and length.after(today), sheet.marked("start", *_widened(sheet, *span)), *span)
        elif sheet.text[found.end - 1] == "日" and (
            (is_start := sheet.marked("start", *span)) or sheet.marked("end", *span)
        ):
            # 15日まで is a day of some month.
            _note(sheet, None, is_start, *span)
        else:
            sheet.lengths.append(length)
            sheet.take(*span)


def _widened(sheet: _Sheet, start: int, end: int) -> tuple[int, int]:
    """The span with the struck-out words that touch it."""
    return len(sheet.text[:start].rstrip(TAKEN + " ")), len(sheet.text) - len(sheet.text[end:].lstrip(TAKEN))


def _take_named_days(sheet: _Sheet) -> None:
    today = sheet.locale.today
    for name in (*NEAR_DAYS, *WEEKDAYS):
        for match in sheet.find(rf"{words(name)}(?!\.\w)"):
            span = match.span()
            is_past, is_next = sheet.marked("last", *span), sheet.marked("following", *span)
            around = _widened(sheet, *span) if is_past or is_next else span
            is_start = sheet.marked("start", *around)
            is_end = not is_start and sheet.marked("end", *around)
            if not (is_start or is_end or is_past or is_next) and sheet.is_in_name(*span):
                continue
            is_start = is_start or (is_past and not is_end)
            day = None if is_next or not today else _named_day(name, today, is_start or is_past)
            _note(sheet, day, is_start, *span, is_end=is_end)


def _named_day(name: str, today: date, past: bool) -> date | None:
    """On a Friday, `Friday` is today or a week away."""
    if name in NEAR_DAYS:
        return today + timedelta(NEAR_DAYS[name])
    ahead = (WEEKDAYS.index(name) - today.weekday()) % 7
    return today + timedelta(ahead - 7 * past) if ahead else None


def _take_bare_numbers(sheet: _Sheet) -> None:
    """A price if it has cents or goes with a period; otherwise part of the name, or a length with no unit."""
    for match in reversed(sheet.find(r"(?<![a-z\d.,+-])\d+(?:[.,]\d+)*(?= ?(?:$|[\0,;、。]))")):
        before = sheet.text[: match.start()]
        if sheet.marked("start", *match.span()):
            _note(sheet, None, True, *match.span())
        elif sheet.marked("end", *match.span()):
            _note(sheet, None, False, *match.span())
        elif not sheet.prices and (sheet.periods or re.search(r"[.,]\d\d$", match[0])):
            sheet.take(*match.span())
            amount, currency = parse_number(match[0]), sheet.locale.home_currency
            sheet.prices += [Money(amount, currency, assumed=True)] if amount and currency else []
            return
        elif re.search(BREAK, before) or not (before.strip("x ") or sheet.lengths or sheet.days):
            _note(sheet, None, False, *match.span())


def _service(sheet: _Sheet, known: str) -> str | None:
    """The first thing left over. A later one that speaks of time was not understood."""
    text = known + sheet.text[len(known) :]
    name = ""
    for part in re.split(BREAK, text):
        piece = part.strip(EDGES) if name else _without_filler(part)
        low = lowered(piece)
        marker = re.search(f"(?P<start>{words('start_before')} |{words('start_after')}$)|{words('end_before')} ", low)
        if marker and not find_service(piece) and (name or not piece[marker.start()].isupper()):
            (sheet.starts if marker["start"] else sheet.days).append(None)
            piece = _without_filler(piece[: marker.start()])
        elif name and re.search(rf"\d|{words('unit')}", low):
            sheet.days.append(None)
        name = name or piece
    return name if any(map(str.isalnum, name)) else None


@cache
def _filler() -> re.Pattern[str]:
    either = words("filler")
    return re.compile(rf"^(?:{either}|(?P<small>{words('small')}))(?![.+]\w)|(?:{either}|{words('trailing')})$")


def _without_filler(piece: str) -> str:
    """Capitalised small words belong to the name: `The Week`, `Le Monde`."""
    piece = piece.strip(EDGES)
    for match in _filler().finditer(lowered(piece)):
        rest = (piece[: match.start()] + piece[match.end() :]).strip(EDGES)
        is_own = match["small"] and piece[0].isupper() and rest[:1].isupper() and not piece.isupper()
        if not is_own and not (find_service(piece) and not find_service(rest)):
            return _without_filler(rest)
    return piece
