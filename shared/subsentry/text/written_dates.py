"""The shapes that dates are written in, before anything settles their year or their order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache

from subsentry.text.found import Found, without_overlaps
from subsentry.text.months import month_number, month_words
from subsentry.text.names import words_of
from subsentry.text.spelling import LETTER, any_of, in_any_language, meanings, spelling_of

YEARS = range(1970, 2100)
YEAR = r"(?:19|20)\d\d"
# A day or a year is not the start of a time, a price or a longer number.
ENDS = r"(?![\d%]|[:.]\d|,(?!20\d\d)\d| ?[€円元원])"
WORD = r"[^\W\d_\u2e80-\uffff]{3,}"  # Compiled on first use: so wide a range would slow every start.
REACH = 20
MAX_GAP = 60
# A shorter word of another language is too often a word of this one: "2 set", "3 out of 5".
MIN_FOREIGN_MONTH_LENGTH = 4

STARTS = rf"(?=\d)(?<![\d#$€£¥])(?<!{LETTER})(?<!\d[./:])"
THREE_NUMBERS = re.compile(rf"{STARTS}(\d{{1,4}})([-/]|\. ?| / )(\d\d?)\2(\d{{1,4}})(?!\d|[./]\d)")
TWO_NUMBERS = re.compile(rf"{STARTS}(\d\d?)(?:/(\d\d?)(?![\d/]|[.,]\d)|\.(\d\d?)\.(?!\d))")
# Quick tests, which most text fails.
JOINED_NUMBERS = re.compile(r"/ ?\d|[-.] ?\d\d?[-.]")
MONTH_COUNTER = re.compile("[月월]")


@dataclass(frozen=True, slots=True)
class WrittenDate:
    year: int | None
    month: int
    day: int
    either_order: bool = False
    """Written as 03/04, and held here as if the day came first."""
    doubtful: bool = False
    """It could as well be a fraction or a version, so it counts only where a date is expected."""


def calendar_day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in YEARS else None
    except ValueError:
        return None


def written_dates(text: str, language: str | None) -> list[Found[WrittenDate]]:
    """Find date shapes. Of overlaps (`Qty 1 March 5, 2026`), one with a year wins, and then the earlier shape."""
    found = [
        *(_with_counters(text) if MONTH_COUNTER.search(text) else ()),
        *_numeric(text, language),
        *_with_month_names(text, language),
    ]
    return without_overlaps(sorted(found, key=lambda each: (each.value.year is None, each.value.doubtful)))


def joins_range(gap: str) -> bool:
    """Whether the text between two dates says "to", whatever times and weekdays stand around it."""
    return len(gap) <= MAX_GAP and _asides().sub(" ", gap).strip(" \t\n,.").lower() in range_words()


@cache
def range_words() -> frozenset[str]:
    return in_any_language("to") | {"-", "--", "‐", "–", "—", "−", "~", "〜", "→"}


def ordinal() -> str:
    return f"(?:{any_of(in_any_language('ordinals'), ends_word=True)})?"


@cache
def _asides() -> re.Pattern[str]:
    return re.compile(
        rf"""
        \([^()]{{1,12}}\)                                            # (日), (UTC)
        | T?\d\d?[:h]\d\d (?::\d\d)? (?:\ ?[ap]\.?m\b\.?)? (?:Z|[+-]\d\d:?\d\d(?![-/.]))?
        | \d\d?[時时点시分분秒]
        | \b(?-i:UTC|GMT|ME[S]?Z|[A-Z]{{1,2}}[SDE]T|[PE]T)\b (?:[+-]\d\d?(?::?\d\d)?)?
        | {any_of(in_any_language("asides"), starts_word=True, ends_word=True)}
        """,
        re.VERBOSE | re.IGNORECASE,
    )


def _full_year(digits: str | None) -> int | None:
    if not digits:
        return None
    return int(digits) if len(digits) == 4 else 2000 + int(digits)


@cache
def _counter_shape() -> re.Pattern[str]:
    return re.compile(
        rf"""
        (?: (?P<era>{any_of(meanings("eras"))})\ ?(?P<reign>\d{{1,3}}|元)\ ?年\ ?
          | (?<!\d)(?P<year>\d{{4}}|\d\d)\ ?[年년]\ ? )?
        (?<!\d)(?P<month>\d\d?)\ ?[月월]\ ?(?P<day>\d\d?)\ ?[日일号號]
        """,
        re.VERBOSE,
    )


def _with_counters(text: str) -> Iterator[Found[WrittenDate]]:
    """Yield dates written as 2026年3月14日, 令和8年3月14日 or 3월 14일."""
    for match in _counter_shape().finditer(text):
        year = _full_year(match["year"])
        if match["era"]:
            year = int(meanings("eras")[match["era"]]) + int(match["reign"].replace("元", "1")) - 1
        yield Found(WrittenDate(year, int(match["month"]), int(match["day"])), *match.span())


def _numeric(text: str, language: str | None) -> Iterator[Found[WrittenDate]]:
    if not JOINED_NUMBERS.search(text):
        return
    for match in THREE_NUMBERS.finditer(text):
        # Dashes that run on belong to an order or telephone number.
        around = text[max(match.start() - 2, 0) : match.start()] + "|" + text[match.end() : match.end() + 2]
        if match[2] == "-" and re.search(r"\w-\||\|-\d", around):
            continue
        if written := _three_numbers(match[1], match[3], match[4], match[2], language):
            yield Found(written, *match.span())
    for match in TWO_NUMBERS.finditer(text):
        first, second = int(match[1]), int(match[2] or match[3])
        if spelling_of(language).get("year_first"):
            yield Found(WrittenDate(None, first, second, doubtful=True), *match.span())
        else:
            yield Found(WrittenDate(None, second, first, either_order=bool(match[2]), doubtful=True), *match.span())


def _three_numbers(first: str, middle: str, last: str, mark: str, language: str | None) -> WrittenDate | None:
    if len(first) == 4 and len(last) <= 2:
        return WrittenDate(int(first), int(middle), int(last))
    if len(first) > 2 or len(last) not in (2, 4):
        return None
    doubtful = len(last) == 2 and mark != "/" and (len(first + middle) < 4 or mark != ".")
    if len(last) == 2 and len(first) == 2 and spelling_of(language).get("year_first"):
        return WrittenDate(_full_year(first), int(middle), int(last), doubtful=doubtful)
    # Those who write dots put the day first.
    either_order = "." not in mark or (int(middle) > 12 and len(last) == 4)
    return WrittenDate(_full_year(last), int(middle), int(first), either_order, doubtful)


@cache
def _named_shapes() -> tuple[re.Pattern[str], ...]:
    """Compile the shapes with a month name, as lookaheads, so that a word which is no month hides no date."""
    of = f"(?:{any_of(in_any_language('of'))} )?"
    month = r"(?P<month>[^\W\d_\u2e80-\uffff]{3,12}+)"
    day = r"(?<![\d$€£¥#])(?<!\d[.,:])(?P<day>\d\d?)"
    year = rf"(?P<year>{YEAR}|['’]\d\d){ENDS}"
    shapes = (
        rf"{day}(?P<mark>[-/.]?){month}(?P=mark)(?P<year>{YEAR}|\d\d)(?!\d)",  # 31-Jan-2026, 31JAN26
        rf"(?<!{LETTER}){month}\.?[\s/-]\s?(?:the )?{day}{ordinal()}{ENDS}(?:(?:,\s{{0,2}}|[\s/-]){year})?",
        rf"{day}{ordinal()}\.?\s{{0,2}}{of}{month}(?:\.?,?\s{{1,2}}{of}{year})?",
        rf"(?<![\d#-])(?P<year>{YEAR})[-/ ]{month}[-/ ](?P<day>\d\d?){ENDS}",  # 2026-Jan-31
    )
    return tuple(re.compile(f"(?=(?P<all>{shape}))", re.IGNORECASE) for shape in shapes)


def _with_month_names(text: str, language: str | None) -> Iterator[Found[WrittenDate]]:
    months = [word.span() for word in re.finditer(WORD, text) if _may_be_month(word[0], language)]
    for shape in _named_shapes() if months else ():
        for match in shape.finditer(text, max(0, months[0][0] - REACH), months[-1][1] + 2 * REACH):
            if month := _month_of(match, language):
                year = _full_year((match["year"] or "").lstrip("'’"))
                is_verb = not year and match["month"] in in_any_language("not_always_months")
                yield Found(WrittenDate(year, month, int(match["day"]), doubtful=is_verb), *match.span("all"))


@lru_cache(maxsize=4096)
def _may_be_month(word: str, language: str | None) -> bool:
    """Whether a word names a month. The shapes are slow, so they are tried only around such words."""
    word = "".join(words_of(word))
    return bool(month_number(word, language) or month_number(word))


def _month_of(match: re.Match[str], language: str | None) -> int | None:
    word = "".join(words_of(match["month"]))
    if not (number := month_number(word, language) or month_number(word)):
        return None
    is_own = word in _own_months(language)
    if match.start("month") < match.start("day"):
        return number if word in _own_months("en") or (is_own and match["year"]) else None
    return number if is_own or match["year"] or (not language and len(word) >= MIN_FOREIGN_MONTH_LENGTH) else None


@cache
def _own_months(language: str | None) -> frozenset[str]:
    return frozenset("".join(words_of(word)) for word in month_words(["en", language or "en"]))
