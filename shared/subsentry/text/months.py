"""Month names in many languages. The data is Unicode CLDR's, exported by `tools/export_months.py`."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files


def month_number(word: str, language: str | None = None) -> int | None:
    """The month that a name or abbreviation means, in any letter case, with or without its accents or dot.

    A word that languages disagree on (`listopada` is October in Croatian, November in Polish) needs its language.
    """
    meanings = _meanings().get(_fold(word), {})
    if language in meanings:
        return meanings[language]
    numbers = set(meanings.values())
    return numbers.pop() if len(numbers) == 1 else None


def month_words(languages: Iterable[str]) -> list[str]:
    """List the month names in these languages: lower case, no final dot, longest first for a pattern."""
    words = {word for language in languages for word in _table().get(language, ())}
    return sorted(words, key=lambda word: (-len(word), word))


@cache
def _table() -> dict[str, dict[str, int]]:
    table: dict[str, dict[str, int]] = json.loads((files(__package__) / "data/months.json").read_bytes())
    return table


@cache
def _meanings() -> dict[str, dict[str, int]]:
    meanings: dict[str, dict[str, int]] = defaultdict(dict)
    for language, words in _table().items():
        for word, number in words.items():
            meanings[_fold(word)][language] = number
    return dict(meanings)


def _fold(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.rstrip(".").casefold())
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f").replace("ı", "i")
