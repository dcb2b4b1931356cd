"""Finds the names that are known in a message: the user's own rows first, then the catalogue's."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from subsentry.bot.parsing.cues import is_a_cue
from subsentry.catalogue.services import Service, find_service, is_ordinary_word, mentioned_in, service
from subsentry.model import Subscription
from subsentry.text.names import vendor_key, words_of
from subsentry.text.spelling import LETTER, lowered

WORD = re.compile(rf"(?:{LETTER}|\d)+(?:[&.'’-](?!s\b)(?:{LETTER}|\d)+)*\+?")
MAX_WORDS = 6
MIN_PART_LENGTH = 4
MIN_TYPO_LENGTH = 5
MIN_SIMILARITY = 0.85


class Mention(NamedTuple):
    start: int
    end: int
    is_row: bool
    is_whole: bool = True
    """False for the first words of a row's name, or a slip of the finger."""


def mentions_in(text: str, rows: Sequence[Subscription]) -> list[Mention]:
    """Return the names in a text, in order. Of two that overlap, the longer counts."""
    kept: list[Mention] = []
    for found in sorted((*_spaced(text, rows), *_unspaced(text, rows)), key=lambda m: (m.start - m.end, not m.is_row)):
        if not any(found.start < other.end and other.start < found.end for other in kept):
            kept.append(found)
    return sorted(kept)


def _spaced(text: str, rows: Sequence[Subscription]) -> Iterator[Mention]:
    """Try each run of words as a row's name, its first words or a slip of the finger, and then as a known service."""
    ids = {row.catalogue_id for row in rows}
    names = [name for row in rows for name in (row.service, row.name)]
    keys = {key for name in names for key in (vendor_key(name), "".join(words_of(name)))}
    starts = {"".join(words[:n]) for words in (words_of(row.service) for row in rows) for n in range(1, len(words))}
    words = list(WORD.finditer(text))
    for at, first in enumerate(words):
        for last in words[at : at + MAX_WORDS]:
            name = text[first.start() : last.end()]
            key, known = "".join(words_of(name)), _exactly(name)
            if "\n" in name:
                break
            if len(name) < 2 or (is_a_cue(name) and not _stands_out(text, first.start(), last.end())):
                continue
            if key in keys or (known and known.id in ids):
                yield Mention(first.start(), last.end(), is_row=True)
            elif known and not (name.islower() and is_ordinary_word(name)):
                yield Mention(first.start(), last.end(), is_row=False)
            elif (len(key) >= MIN_PART_LENGTH and key in starts) or (first is last and _is_slip(key, keys)):
                yield Mention(first.start(), last.end(), is_row=True, is_whole=False)


def _stands_out(text: str, start: int, end: int) -> bool:
    """Whether an everyday word is written as a name: in capitals, with one inside a sentence, or among Chinese."""
    word = text[start:end]
    return word.isupper() != text.isupper() or (word.istitle() and start > 0) or text[end : end + 1] > "\u2e80"


def _exactly(name: str) -> Service | None:
    """Find a service by the whole name, with no word such as `monthly` after it."""
    known = find_service(name)
    names = (known.name, *known.aliases) if known else ()
    keys = {key for each in names for key in (vendor_key(each), "".join(words_of(each)))}
    return known if "".join(words_of(name.removesuffix(".com"))) in keys else None


def _is_slip(key: str, keys: set[str]) -> bool:
    return len(key) >= MIN_TYPO_LENGTH and bool(get_close_matches(key, keys, 1, MIN_SIMILARITY))


def _unspaced(text: str, rows: Sequence[Subscription]) -> Iterator[Mention]:
    """Find the names in scripts that have no spaces, and those with signs in them."""
    low, ids = lowered(text), {row.catalogue_id for row in rows}
    own = [(row.service, True) for row in rows if not WORD.fullmatch(row.service.replace(" ", ""))]
    known = [] if text.isascii() else mentioned_in(text)
    known += filter(None, (service(row.catalogue_id) for row in rows if row.catalogue_id))
    for name, is_row in (*own, *((a, each.id in ids) for each in known for a in each.aliases if not a.isascii())):
        if len(name) > 1 and (start := low.find(lowered(name))) >= 0:
            yield Mention(start, start + len(name), is_row)
