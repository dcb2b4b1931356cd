"""Lengths of time (`14 days`) and billing periods (`per month`) in running text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import cast

from ahocorasick_rs import AhoCorasick

from subsentry.model import DAY, Period, Unit
from subsentry.text.amounts import find_amounts
from subsentry.text.found import Found, longest
from subsentry.text.locale import Locale
from subsentry.text.spelling import LETTER, any_of, in_any_language, lowered, meanings, spellings

CONTEXT = 48
# Above these a number is something else, such as the year in 2026年.
MAX_COUNT = {"D": 9999, "W": 520, "M": 600, "Y": 99}
PRICE_AHEAD = re.compile(r" ?(?:[¥₩]|\d[\d,]{0,12} ?[원円元])")
MULTIPLIERS = {"十": 10, "百": 100}


@dataclass(frozen=True, slots=True)
class _Counting:
    """How one language counts. Its number words go only with its own units: `due giorni`, but not `due days`."""

    numbers: dict[str, int]
    count: re.Pattern[str]
    word: re.Pattern[str]


def find_lengths(text: str) -> list[Found[Period]]:
    low = lowered(text)
    lengths = longest([*_phrases(low, "lengths"), *_counted(low)])
    # `14d` is a length; `3D` and `5W` are not.
    return [found for found in lengths if not re.fullmatch(r"\d+[A-Z]", text[found.start : found.end])]


def has_time_word(text: str) -> bool:
    """Whether a text may hold a length or a period. It misses none, and is much quicker than finding them."""
    low = lowered(text)
    return bool(_long_words().find_matches_as_indexes(low) or _short_words().search(low))


def _time_words() -> set[str]:
    return {word.rstrip("*") for key in ("units", "bare_units", "lengths", "periods") for word in meanings(key)}


@cache
def _long_words() -> AhoCorasick:
    return AhoCorasick([word for word in _time_words() if len(word) > 3 or not word.isascii()])


@cache
def _short_words() -> re.Pattern[str]:
    short = (word for word in _time_words() if len(word) <= 3 and word.isascii())
    return re.compile(rf"(?<![a-z]){any_of(short)}(?![a-z])")


def find_periods(text: str, lengths: Sequence[Found[Period]] | None = None) -> list[Found[Period]]:
    """Find how often something is billed. A plain length is no period, and nor is `every day`."""
    low = lowered(text)
    lengths = find_lengths(text) if lengths is None else list(lengths)
    bare = [Found(Period(1, _unit(match[0])), *match.span()) for match in _units(bare=True).finditer(low)]
    repeated = [found for length in lengths + bare if (found := _repeated(low, length))]
    priced = [length for length in lengths if _follows_price(text, length)]
    priced += [unit for unit in bare if _leads_price(text, unit)]
    return [found for found in longest([*_phrases(low, "periods"), *repeated, *priced]) if found.value != DAY]


def _leads_price(text: str, unit: Found[Period]) -> bool:
    """Whether a bare unit stands before a price, as in `월 9,900원` and `月980円`, and is no date's month."""
    word, stands_alone = text[unit.start : unit.end], not text[unit.start - 1 : unit.start].isalnum()
    return (word in meanings("bare_units") or word == "年") and stands_alone and bool(PRICE_AHEAD.match(text, unit.end))


@cache
def _phrase_pattern(key: str) -> re.Pattern[str]:
    """Compile the phrases under `key`. One that ends in `*` takes any ending."""
    whole = any_of((phrase for phrase in meanings(key) if not phrase.endswith("*")), ends_word=True)
    stems = any_of(phrase[:-1] for phrase in meanings(key) if phrase.endswith("*"))
    return re.compile(rf"(?!(?<={LETTER}){LETTER})(?:(?P<stem>{stems}){LETTER}*+|(?!(?<=\d)\d){whole})")


def _phrases(text: str, key: str) -> Iterator[Found[Period]]:
    for match in _phrase_pattern(key).finditer(text):
        yield Found(Period.parse(meanings(key)[f"{match['stem']}*" if match["stem"] else match[0]]), *match.span())


@cache
def _units(bare: bool) -> re.Pattern[str]:
    """Compile the unit words. Bare ones, such as the 月 of 3月 (March) and 每月, are units only with no count."""
    words = meanings("units").keys() | (meanings("bare_units").keys() if bare else set())
    units = any_of((word for word in words if not bare or not re.fullmatch(LETTER, word)), ends_word=True)
    # `permonth` has lost a space, but `promo` has not.
    return re.compile(rf"(?={units})(?!(?<=[a-z])[a-z]{{1,3}}(?![a-z])){units}")


def _unit(word: str) -> Unit:
    return cast(Unit, meanings("units").get(word) or meanings("bare_units")[word])


@cache
def _countings(unit_word: str) -> list[_Counting]:
    owners = (code for code, spelling in spellings().items() if any(unit_word in w for w in spelling["units"].values()))
    return [_counting(language) for language in owners]


@cache
def _counting(language: str) -> _Counting:
    spelling = spellings()[language]
    word = any_of(spelling["numbers"])
    spelled = rf"{word}(?:[ -]?(?:{any_of(spelling.get('and', ()))}[ -]?)?{word}){{0,4}}"
    count = rf"""(?x)
        (?: (?<![\d$€£¥])(?<!\d[.,])(?<![a-z]) (?P<digits>\d{{1,4}}) (?:\ ?\([^()\d]{{2,24}}\))?     # 3, 3 (three)
          | (?:(?<!{LETTER}){spelled}\ ?)? \((?P<bracketed>\d{{1,4}})\)      # three (3)
          | (?!(?<={LETTER}){LETTER})(?<![가-힣]) (?P<spelled>{spelled})
          | (?<!{LETTER}) {any_of(spelling.get("articles", ()))}(?=\s) )
        (?:\s{any_of(spelling.get("between_count_and_unit", ()))}(?=\s)){{0,2}} (?:\s{{0,2}}|[-‐–])\Z"""
    return _Counting(spelling["numbers"], re.compile(count), re.compile(word))


def _counted(text: str) -> Iterator[Found[Period]]:
    for unit in _units(bare=False).finditer(text):
        for counting in _countings(unit[0]):
            match = counting.count.search(text, max(unit.start() - CONTEXT, 0), unit.start())
            if not match or _is_no_length(text, match, unit):
                continue
            digits = match["digits"] or match["bracketed"]
            count = int(digits) if digits else _spelled(match["spelled"] or "", counting)
            if 1 <= count <= MAX_COUNT[_unit(unit[0])]:
                yield Found(Period(count, _unit(unit[0])), match.start(), unit.end())
                break


def _spelled(words: str, counting: _Counting) -> int:
    """Add up `twenty-four`, `vierundzwanzig` or `二十四`. In `one three-month term` only the last word counts."""
    total = 0
    for word in counting.word.findall(words):
        value, ones = counting.numbers[word], total % 10
        if word in MULTIPLIERS or value == 100:
            total += (ones or 1) * value - ones
        elif (total and not ones) or (value >= 20 and " " not in words):
            total += value
        else:
            total = value
    return total or 1


def _is_no_length(text: str, count: re.Match[str], unit: re.Match[str]) -> bool:
    if re.fullmatch(LETTER, unit[0]):
        return not count[0].isdigit()
    before, after = text[max(count.start() - 12, 0) : count.start()], text[unit.end() : unit.end() + 5]
    if unit[0] in ("年", "년"):
        is_era = before.rstrip().endswith(tuple(meanings("eras")))
        is_year = re.match(r" ?[\d一二三四五六七八九十]{1,2} ?[月월]", after) or before.endswith(("〇", "零"))
        return is_era or bool(is_year)
    # The day of a month: 3月14日, 毎月15日, 3月1日~31日.
    month = r"[\d一二三四五六七八九十毎每매翌当今来本次下] ?[月월]の? ?(?:\d\d?[日일]? ?(?:[-–~〜至到]|から) ?)?\Z"
    return unit[0] in ("日", "일") and bool(re.search(month, before))


@cache
def _repetition() -> tuple[re.Pattern[str], re.Pattern[str]]:
    every = any_of(in_any_language("every"), starts_word=True)
    return re.compile(rf"(?:{every}|/)\s?\Z"), re.compile(rf" ?{any_of(in_any_language('every_after'))}")


def _repeated(text: str, length: Found[Period]) -> Found[Period] | None:
    """Return a length as a period if it repeats: `every 2 weeks`, `/yr`, `3か月ごと`."""
    before, after = _repetition()
    if match := before.search(text, max(length.start - CONTEXT, 0), length.start):
        is_link = re.search(r"(?:https?://|www\.)\S*\Z", text[max(match.start() - 200, 0) : match.start()])
        # Italian "per un mese" is "for a month": only a slash or a true "every" takes a count in words.
        *count, unit = text[length.start : length.end].split()
        is_span = bool(count) and any(
            match[0].strip() in spelling.get("every_without_count", ())
            and any(unit in w for w in spelling["units"].values())
            for spelling in spellings().values()
        )
        return None if is_link or is_span else Found(length.value, match.start(), length.end)
    match = after.match(text, length.end)
    return Found(length.value, length.start, match.end()) if match else None


def _follows_price(text: str, length: Found[Period]) -> bool:
    """Whether a length such as `a year` follows a price, which makes it a period: `$60 a year`."""
    if text[length.start : length.end].split()[0].lower() not in in_any_language("every_after_price"):
        return False
    before = text[max(length.start - CONTEXT, 0) : length.start].rstrip()
    return before[-1:].isdigit() or any(found.end == len(before) for found in find_amounts(before, Locale()))
