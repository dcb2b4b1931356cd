"""The words of billing mail, and where a text uses them.

Each language is one file in `data/words/`, which lists phrases under their meaning, such as `price.total`.
Letter case and accents do not matter, a phrase matches whole words, and there are four marks:

    renews (on|at|)     a choice, which may be empty
    trial … ends        a gap of a few words
    *abo, verlänger*    the word may begin or end differently
    _ に更新             the phrase follows the value that it labels; any other comes before it

Within a table a longer phrase hides those inside it, so `subtotal` is never `total`. Phrases under `none` mean
nothing themselves and hide whatever they touch.
"""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar, cast

from ahocorasick_rs import AhoCorasick

from subsentry.text.meanings import MEANINGS, Meaning

M = TypeVar("M", bound=str)

MAX_GAP = 50
FIRST_UNSPACED_LETTER = "\u1100"  # Korean, Japanese and Chinese words do not end at a space
_SPACED = frozenset(filter(str.isalpha, map(chr, range(ord(FIRST_UNSPACED_LETTER)))))
_FOLDER = files(__package__) / "data" / "words"
_UNACCENTED = {letter: unicodedata.normalize("NFD", letter)[0] for letter in map(chr, range(0xC0, 0x180))}
_PLAIN = _UNACCENTED | dict(zip("’‘‐‑", "''--", strict=True))
_NOT_PLAIN = re.compile(f"[{''.join(_PLAIN)}]")


class Hit(NamedTuple, Generic[M]):
    start: int
    end: int
    table: str
    key: str
    meaning: M
    parts: tuple[tuple[int, int], ...]
    """The span of the words on each side of the phrase's gaps."""
    follows: bool

    def hides(self, other: "Hit[M]") -> bool:
        """Whether this hit hides another of the same table."""
        if self.key == "none":
            return self.start < other.end and other.start < self.end
        longer = self.end - self.start > other.end - other.start and self.follows == other.follows
        return longer and all(any(a <= start and end <= b for a, b in self.parts) for start, end in other.parts)


@dataclass(frozen=True, slots=True, eq=False)
class _Phrase(Generic[M]):
    table: str
    key: str
    meaning: M
    length: int
    follows: bool


# One spelling of the words between two gaps: the phrase, its place in that, and whether it starts and ends a word.
_Part = tuple[_Phrase[M], int, bool, bool]


class Vocabulary(Generic[M]):
    """Finds any number of phrases in one pass over a text, and those of the vocabulary that it `extends` in another."""

    def __init__(self, phrases: Iterable[tuple[M, str]], extends: "Vocabulary[M] | None" = None) -> None:
        self._base = extends
        parts: dict[str, list[_Part[M]]] = defaultdict(list)
        for meaning, phrase in phrases:
            for spelling, part in _parts_of(meaning, phrase):
                parts[spelling].append(part)
        self._parts = list(parts.values())
        self._automaton = AhoCorasick(list(parts))

    def find(self, text: str) -> list[Hit[M]]:
        """Return the hits in a sentence or a cell that no longer phrase hides, in order."""
        hits = self.find_all(text)
        if len(hits) < 2:
            return [] if hits and hits[0].key == "none" else hits
        hits = sorted(dict.fromkeys(hits), key=attrgetter("start", "end"))
        hidden: set[Hit[M]] = set()
        earlier: dict[str, list[Hit[M]]] = {}
        for hit in hits:
            touching = [other for other in earlier.get(hit.table, ()) if other.end > hit.start]
            if touching:
                hidden.update(b for other in touching for a, b in ((hit, other), (other, hit)) if a.hides(b))
            earlier[hit.table] = [*touching, hit]
        return [hit for hit in hits if hit.key != "none" and hit not in hidden]

    def find_all(self, text: str) -> list[Hit[M]]:
        text = fold(text)
        # Padded, so that the letters on either side of a match need no bounds check.
        spaced = f" {text} "
        hits: list[Hit[M]] = []
        begun: dict[tuple[_Phrase[M], int], tuple[tuple[int, int], ...]] = {}
        for index, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True):
            joined_left, joined_right = spaced[start] in _SPACED, spaced[end + 1] in _SPACED
            for phrase, position, starts_word, ends_word in self._parts[index]:
                if (starts_word and joined_left) or (ends_word and joined_right):
                    continue
                earlier = begun.get((phrase, position), ()) if position else ()
                if position and not (earlier and 0 <= start - earlier[-1][1] <= MAX_GAP):
                    continue
                spans = (*earlier, (start, end))
                if len(spans) == phrase.length:
                    hits.append(Hit(spans[0][0], end, phrase.table, phrase.key, phrase.meaning, spans, phrase.follows))
                else:
                    begun[phrase, position + 1] = spans
        return hits + self._base.find_all(text) if self._base else hits


def _parts_of(meaning: M, phrase: str) -> list[tuple[str, _Part[M]]]:
    """Spell a phrase out."""
    table, key = meaning.split(".")
    pieces = fold(phrase).removeprefix("_").split("…")
    whole = _Phrase(table, key, meaning, len(pieces), phrase.startswith("_"))
    return [
        (spelling.strip("*"), (whole, position, spelling[0] in _SPACED, spelling[-1] in _SPACED))
        for position, piece in enumerate(pieces)
        for spelling in spellings(piece)
    ]


def fold(text: str) -> str:
    """Lower-case a text and strip its accents, letter for letter, so that positions hold in the original."""
    lower = text.replace("İ", "i").lower().replace("\n", " ")
    # Several times as fast as `translate`, which looks every letter up.
    return lower if lower.isascii() else _NOT_PLAIN.sub(lambda letter: _PLAIN[letter[0]], lower)


def spellings(piece: str) -> list[str]:
    """Expand the choices in a phrase that has no gap."""
    if "(" not in piece and "|" not in piece:
        return [" ".join(piece.split())]
    choices = [chunk.split("|") for chunk in re.split(r"[()]", piece)]
    return list(dict.fromkeys(" ".join("".join(words).split()) for words in product(*choices)))


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(file.name.removesuffix(".toml") for file in _FOLDER.iterdir()))


@cache
def phrases_of(language: str) -> dict[str, list[str]]:
    """Load a language's phrases by meaning. `other_script` pairs letters, to repeat each in a second script."""
    tables = tomllib.loads((_FOLDER / f"{language}.toml").read_text(encoding="utf-8"))
    other_script = {ord(pair[0]): pair[1] for pair in tables.pop("other_script", "").split()}
    return {
        f"{table}.{key}": list(dict.fromkeys(phrases + [phrase.translate(other_script) for phrase in phrases]))
        for table, lists in tables.items()
        for key, phrases in lists.items()
    }


@cache
def vocabulary_of(language: str) -> Vocabulary[Meaning]:
    """Build a language's vocabulary, with English, which turns up in the billing mail of every language."""
    own = (
        (cast(Meaning, meaning) if meaning.endswith(".none") else MEANINGS[meaning], phrase)  # No hit means none.
        for meaning, phrases in phrases_of(language).items()
        if not meaning.startswith("language.")
        for phrase in phrases
    )
    return Vocabulary(own, extends=None if language == "en" else vocabulary_of("en"))


def detect_language(text: str) -> str:
    """Return the language with the most of its own words in the text, or English when there are none."""
    counts = Counter(hit.key for hit in _common_words().find_all(text[:1500]))
    # Other languages borrow English footers and product names; English mail borrows nothing back.
    return max(["en", *counts], key=lambda code: counts[code] * (1 if code == "en" else 2))


@cache
def _common_words() -> Vocabulary[str]:
    return Vocabulary(
        (f"language.{code}", phrase) for code in languages() for phrase in phrases_of(code)["language.common"]
    )
