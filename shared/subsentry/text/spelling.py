"""How each language spells numbers, dates and money (`data/values`), and patterns made from such words."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

# Only Latin words have edges: Chinese, Japanese and Korean attach to whatever stands beside them.
LETTER = "[A-Za-zÀ-ÖØ-öø-ɏ]"


def load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"data/{name}").read_text("utf-8"))


@cache
def spellings() -> dict[str, dict[str, Any]]:
    names = sorted(file.name for file in files(__package__).joinpath("data/values").iterdir())
    return {name.removesuffix(".toml"): load(f"values/{name}") for name in names if name.endswith(".toml")}


def spelling_of(language: str | None) -> dict[str, Any]:
    return spellings().get(language or "", {})


@cache
def in_any_language(key: str) -> frozenset[str]:
    return frozenset(word for spelling in spellings().values() for word in spelling.get(key, ()))


@cache
def meanings(key: str) -> dict[str, str]:
    """Map each word to its meaning, from every language's table of `meaning = [words]`."""
    tables = (spelling.get(key, {}) for spelling in spellings().values())
    return {word: meaning for table in tables for meaning, words in table.items() for word in words}


def any_of(words: Iterable[str], *, starts_word: bool = False, ends_word: bool = False) -> str:
    """Return a pattern for the longest of `words`, which matches nothing when there are none."""
    words = sorted(words, key=lambda word: (-len(word), word))
    if not words:
        return "(?!)"
    # One look at the first letter saves trying every word at every position.
    initials = re.escape("".join(sorted({word[0] for word in words})))
    edge = f"(?!(?<={LETTER}){LETTER})"
    return f"(?:(?=[{initials}]){edge * starts_word}(?:{'|'.join(map(re.escape, words))}){edge * ends_word})"


def lowered(text: str) -> str:
    """Lower-case a text with every offset kept. Only the Turkish İ would grow."""
    return text.replace("İ", "i").lower()
