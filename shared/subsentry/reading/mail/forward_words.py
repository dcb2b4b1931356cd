"""The words that mail programs put around a forward, looked up in `forwards.toml`."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

FIELDS = ("from", "date", "subject", "reply_to", "to", "cc", "sensitivity", "other")


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The words of `forwards.toml`, indexed for look-up. The keys of each dictionary are folded."""

    prefixes: dict[str, str]
    """To `forward_prefixes` or `reply_prefixes`."""
    openers: dict[str, str]
    """To `forwarded` or `quoted`."""
    fields: dict[str, str]
    """From a label to one of `FIELDS`."""
    languages: dict[str, list[str]]
    """Of each label for the sender, and of each word for "wrote"."""
    any_label: re.Pattern[str]
    wrote: re.Pattern[str]
    on_behalf: re.Pattern[str]


def fold(words: str) -> str:
    """Fold case, spaces and apostrophes. Chinese programs pad labels to one width; Turkish has two kinds of I."""
    return words.casefold().replace(" ", "").replace("\u0307", "").replace("’", "'")


@cache
def vocabulary() -> Vocabulary:
    text = unicodedata.normalize("NFKC", (files(__package__) / "forwards.toml").read_text("utf-8"))
    table: dict[str, dict[str, list[str]]] = tomllib.loads(text)

    def kinds_of(*kinds: str) -> dict[str, str]:
        return {fold(word): kind for words in table.values() for kind in kinds for word in words.get(kind, ())}

    def any_of(*kinds: str) -> str:
        found = {word for words in table.values() for kind in kinds for word in words.get(kind, ())}
        return "|".join(map(re.escape, sorted(found, key=len, reverse=True)))

    languages: dict[str, list[str]] = {}
    for language, words in table.items():
        for word in words["from"] + words.get("wrote", []):
            languages.setdefault(fold(word), []).append(language)
    return Vocabulary(
        prefixes=kinds_of("forward_prefixes", "reply_prefixes"),
        openers=kinds_of("forwarded", "quoted"),
        fields=kinds_of(*FIELDS),
        languages=languages,
        any_label=re.compile(rf"(?:{any_of(*FIELDS)}|CC) ?:"),
        wrote=re.compile(any_of("wrote")),
        on_behalf=re.compile(rf"(?<=[\s>\]])(?:{any_of('on_behalf')}) ", re.IGNORECASE),
    )
