"""The words that lists use in their titles and cells."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from subsentry.model import Period
from subsentry.text.durations import find_lengths, find_periods
from subsentry.text.names import words_of


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


def key(text: str) -> str:
    return "".join(words_of(text)) or text.strip()


def says(text: str, meaning: str) -> bool:
    return key(text) in _cell_words(meaning)


def is_blank(text: str) -> bool:
    return not words_of(text) or says(text, "unknown")


def store_named(text: str) -> str | None:
    return _cell_words("stores").get(key(text))


def period_stated(text: str) -> Period | None:
    """Return the period in a text such as `Monthly`, `every 2 weeks`, `€9 per month` or `Jahr`."""
    return _period_words().get(key(text)) or next((found.value for found in find_periods(text)), None)


def length_stated(text: str) -> Period | None:
    return next((found.value for found in find_lengths(text)), None)


@cache
def _cell_words(meaning: str) -> dict[str, str]:
    return {key(word): word.strip() for word in table()["cells"][meaning].split(",")}


@cache
def _period_words() -> dict[str, Period]:
    return {key(word): Period.parse(iso) for iso, words in table()["periods"].items() for word in words.split(",")}
