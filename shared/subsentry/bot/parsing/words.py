"""The words that mark the role of a typed value, as `until` does. They are data, in `words/`."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

# Not three ranges: for such a class `re` builds a table, in each of the hundreds of places where it stands.
LATIN = "(?:[a-zß-ɏ](?<!÷))"
EDGE = f"(?!(?<={LATIN}){LATIN})"
SYNTAX = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|", " ": f"[ -]?{EDGE}", "'": "['’ ]?"}
KEYBOARD_SPELLINGS = {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"}


@cache
def word_lists() -> dict[str, dict[str, Any]]:
    found = sorted(files(__package__).joinpath("words").iterdir(), key=lambda file: file.name)
    return {file.name[:-5]: tomllib.loads(file.read_text("utf-8")) for file in found if file.name.endswith(".toml")}


def tidied(text: str) -> str:
    """Normalise text: make full-width characters plain, drop invisible ones, and collapse spaces."""
    visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).replace("\0", " ").split())


def pattern_of(template: str, language: str) -> str:
    """Turn a template into a pattern for lower-case text. `en.toml` describes the syntax."""
    lists = word_lists()[language]

    def translate(token: re.Match[str]) -> str:
        if token["list"]:
            return f"(?:{pattern_of(lists['words'][token['list']], language)})"
        return SYNTAX.get(token[0]) or _spellings(token[0], lists.get("variants", "").split())

    return re.sub(r"<(?P<list>\w+)>|.", translate, template)


def _spellings(char: str, variants: list[str]) -> str:
    bare = unicodedata.normalize("NFD", char)[0] if re.match(LATIN, char) else char
    forms = {char, bare, KEYBOARD_SPELLINGS.get(char, char), *(pair[1] for pair in variants if pair[0] == char)}
    return f"(?:{'|'.join(sorted(forms))})" if len(forms) > 1 else re.escape(char)


@cache
def words(key: str, language: str | None = None) -> str:
    """Return a pattern for one list of whole words, in one language or in all."""
    codes = [code for code, data in word_lists().items() if language in (None, code) and key in data["words"]]
    return f"{EDGE}(?:{'|'.join(pattern_of(f'<{key}>', code) for code in codes) or '(?!)'}){EDGE}"
