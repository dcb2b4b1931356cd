"""The days in a typed message: dates, `tomorrow`, `next Friday`, and those too vague to be one day."""

import re
from datetime import date, timedelta

from subsentry.bot.parsing.scanner import Scanner
from subsentry.bot.parsing.words import EDGE, LATIN, word_lists, words
from subsentry.model import MONTH
from subsentry.text.dates import find_dates, find_ranges
from subsentry.text.found import Found
from subsentry.text.locale import Locale
from subsentry.text.months import month_number, month_words
from subsentry.text.spelling import any_of, meanings
from subsentry.text.written_dates import calendar_day, written_dates

NEAR_DAYS = {
    "three_days_ago": -3,
    "in_three_days": 3,
    "two_days_ago": -2,
    "in_two_days": 2,
    "yesterday": -1,
    "today": 0,
    "tomorrow": 1,
}
# `Next Friday` may be this week's, but the Friday of next week is one day.
WEEKS = {"last_week": -1, "next_week": 1}
MONTHS = {"last_month": -1, "this_month": 0, "next_month": 1}
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()


def take_dates(scanner: Scanner) -> None:
    locale = scanner.locale
    for both in find_ranges(scanner.text, locale):
        scanner.starts.append(both.value[0])
        scanner.days.append(both.value[1])
        scanner.take(both.start, both.end)
    # The keyword `trial:` does not switch the language, so a month may be named in any.
    for language in dict.fromkeys((locale.language, *word_lists())):
        for found in written_dates(scanner.text, language):
            written = scanner.text[found.start : found.end]
            span = (found.start, found.end)
            span = scanner.widened(*span) if scanner.marked("weekday", *span) else span
            is_start = scanner.is_a_start(*span)
            reader = Locale(language, today=locale.today, day_first=locale.day_first)
            day = next((each.value for each in find_dates(written, reader, ahead=not is_start)), None)
            if is_start and day and not found.value.year and locale.today and (day - locale.today).days > 31:
                day = calendar_day(day.year - 1, day.month, day.day)
            scanner.note(day, is_start, *span)


def take_days_of_month(scanner: Scanner) -> None:
    """Consume days such as `the 12th`, `am 12.`, `12号` and `月底`, in this month or the next or the last."""
    lead, ending, not_a_count = words("day_before"), words("day_after"), rf"(?![\d%]|[.,]\d| ?{words('unit')})"
    # A German dot makes an ordinal only after its lead.
    digits = r"(?<!\d)(?<!\d[.,])(?<![一二三四五六七八九十]月)(\d\d?)"
    plain = rf"{digits}(?:{ending}(?<![.])|日(?<=月\d日)|日(?<=月\d\d日)){not_a_count}"
    led = rf"{lead} (\d\d?)(?:{ending})?{not_a_count}"
    for match in scanner.find(f"{led}|{plain}|{words('month_end')}"):
        span, today = match.span(), scanner.locale.today
        months = [ahead for key, ahead in MONTHS.items() if scanner.marked(key, *span)]
        if scanner.marked("monthly", *span):
            scanner.periods.append(MONTH)
        if today and (named := _named_month(scanner)):
            months = [(named.value - today.month) % 12]
            scanner.take(named.start, named.end)
        is_start = scanner.marked("start", *scanner.widened(*span)) or scanner.marked("start", *span)
        number = int(match[1] or match[2] or 31)
        day = _day_of_month(number, today, next(iter(months), None), is_start) if today and 1 <= number <= 31 else None
        scanner.note(day, is_start, *(span if is_start else scanner.widened(*span)), is_end=not is_start)


def _named_month(scanner: Scanner) -> Found[int] | None:
    """Find a month that stands with no day. One that is also a word, such as `may`, needs a word before it."""
    for match in scanner.find(rf"{EDGE}(?:(in|im|en|until|bis|hasta|of) )?({LATIN}{{3,}})|(\d\d?)月(?!\d)"):
        number = month_number(match[2], scanner.locale.language) if match[2] else int(match[3])
        is_plain = match[1] or match[3] or (match[2] in month_words(["en"]) and len(match[2]) > len("march"))
        if number and number <= 12 and is_plain:
            return Found(number, *(match.span(2) if match[2] else match.span()))
    return None


def take_months(scanner: Scanner) -> None:
    """Consume a month with no day, which is too vague to save but may be asked about."""
    if named := _named_month(scanner):
        scanner.month = named.value
        before = scanner.text[: named.start]
        scanner.note(
            None, bool(re.search(f"{words('start_before')} (?:\\w+ )?$", before.lower())), named.start, named.end
        )


def _day_of_month(number: int, today: date, months_ahead: int | None, is_start: bool) -> date:
    """Return the date of a day's number. With no month named, a start is the last such day and an end the next."""
    day = MONTH.after(today, months_ahead or 0, number)
    if months_ahead is not None or day == today or (day < today) == is_start:
        return day
    return MONTH.after(today, -1 if is_start else 1, number)


def take_vague_times(scanner: Scanner) -> None:
    unit = any_of(meanings("units"), ends_word=True)
    # 0 days, -3 days, 1.5 weeks, 7-14 days, 100000 days
    no_count = (
        rf"(?:(?<![\d.,])0+|(?<![^ ,、:])[-−]\d+|(?<!\d)\d+(?:[.,~–-]| {words('or')} )\d+|(?<!\d)\d{{5,}}) ?{unit}"
    )
    # 先週 is vague, but 先週の金曜日 is a day.
    week = f"{words('bare_week')}(?!の?.曜|[一二三四五六日天])"
    for match in scanner.find(f"{words('vague')}|{week}|{no_count}"):
        is_start = scanner.marked("ago", *match.span()) | scanner.marked("start", *match.span())
        scanner.note(None, is_start or bool(re.search(words("past"), match[0])), *match.span())


def take_named_days(scanner: Scanner) -> None:
    today = scanner.locale.today
    for name in (*NEAR_DAYS, *WEEKDAYS):
        for match in scanner.find(rf"{words(name)}(?!\.\w)"):
            span = match.span()
            weeks = (ahead for key, ahead in WEEKS.items() if name in WEEKDAYS and scanner.marked(key, *span))
            week = next(weeks, None)
            is_past = week == -1 or scanner.marked("last", *span)
            is_next = week == 1 or scanner.marked("following", *span)
            around = scanner.widened(*span) if is_past or is_next else span
            is_start = scanner.is_a_start(*around)
            is_end = not is_start and scanner.marked("end", *around)
            if not (is_start or is_end or is_past or is_next) and scanner.is_in_name(*span):
                continue
            is_start = is_start or (is_past and not is_end)
            day = None if is_next or not today else _named_day(name, today, is_start or is_past)
            if week and today:
                day = today + timedelta(7 * week + WEEKDAYS.index(name) - today.weekday())
            scanner.note(day, is_start, *span, is_end=is_end)


def _named_day(name: str, today: date, past: bool) -> date | None:
    """Return the date of `tomorrow` or a weekday. None for `Friday` on a Friday: it is today or a week away."""
    if name in NEAR_DAYS:
        return today + timedelta(NEAR_DAYS[name])
    ahead = (WEEKDAYS.index(name) - today.weekday()) % 7
    return today + timedelta(ahead - 7 * past) if ahead else None


def find_the_start(scanner: Scanner) -> None:
    """Take a bare day up to today as the start (`a 7 day trial today`). A later one must fit the length."""
    today = scanner.locale.today
    if not today or not scanner.lengths or scanner.starts:
        return
    for day in scanner.bare_days:
        if day <= today:
            scanner.days.remove(day)
            scanner.starts.append(day)
        elif abs((day - scanner.lengths[0].after(today)).days) > 1:  # It may be the start or the end.
            scanner.days.append(None)
