"""The words that statements use, from `words.toml`."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from subsentry.text.names import words_of
from subsentry.text.vocabulary import Vocabulary


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


def listed(section: str, name: str) -> list[str]:
    return [word.strip() for word in table()[section][name].split(",")]


@lru_cache(maxsize=4096)
def cell_meaning(text: str) -> str | None:
    """Return what a whole cell says: `out`, `in`, `neither` or `pending`."""
    return _cells().get("".join(words_of(text)) or text)


def meanings_in(text: str, section: str) -> set[str]:
    return {hit.key for hit in vocabulary(section).find(text.replace("_", " "))}


@cache
def vocabulary(section: str) -> Vocabulary[str]:
    return Vocabulary((f"{section}.{name}", word) for name in table()[section] for word in listed(section, name))


@cache
def _cells() -> dict[str, str]:
    return {"".join(words_of(word)) or word: name for name in table()["cells"] for word in listed("cells", name)}
