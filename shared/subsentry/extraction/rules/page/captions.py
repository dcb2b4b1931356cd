"""Finds names and numbers that a label introduces, such as `Receipt from Acme` or `Invoice no. 1041`."""

import re
from collections.abc import Iterator, Sequence

from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Passage, Quoted
from subsentry.text.meanings import Meaning, Name
from subsentry.text.vocabulary import FIRST_UNSPACED_LETTER, Hit

_NAME_END = re.compile(r"[#,:;!?|(\[<\"”、。」』】]|\s[-–—·•]\s|\.\s|\.$")
_NAME_START = re.compile(r".*(?:[:;!?,|\]、。「『【]|\s[-–—·•]\s)")
_TAGLINE = re.compile(r"(?::|\s[-–—])\s.*")
_LINKING_WORDS = frozenset({"&", "of", "de", "du", "la", "der", "van", "von", "+"})
MAX_NAME_WORDS = 6


def texts_after(page: Page, meaning: Meaning) -> Iterator[tuple[Passage, str, bool]]:
    """Yield the text after each label, and whether it is a field: after a colon, or in a cell of its own."""
    for passage in page.saying(meaning):
        for hit in passage.find(meaning):
            if hit.follows:
                continue
            rest, starts = passage.text[hit.end :], hit.start <= 1
            if rest.strip(" .:#"):
                yield passage, rest.lstrip(" .:#"), starts and rest.lstrip().startswith(":")
            elif starts and (value := _value_cell(page, passage)):
                yield value, value.text, True


def names(page: Page, meaning: Meaning, among: Sequence[Passage]) -> Iterator[Quoted[str]]:
    """Yield the proper names that the label points to, in reading order."""
    following = [(passage, leading_name(text), is_field) for passage, text, is_field in texts_after(page, meaning)]
    preceding = [(p, _trailing_name(p, hit), False) for p in among for hit in p.find(meaning) if hit.follows]
    wanted = set(among)
    # Without capitals or spaces, nothing shows where a name ends inside a sentence.
    unspaced = page.language in ("ja", "zh")
    ordered = sorted(following + preceding, key=lambda found: (unspaced and not found[2], found[0].index))
    for passage, name, _ in ordered:
        if name and passage in wanted and not is_generic(page, name):
            yield Quoted(name, passage.quote())


def leading_name(text: str) -> str:
    """Return the name that a text starts with: `Acme Cloud` from `Acme Cloud was unsuccessful`."""
    name = _NAME_END.split(text.lstrip("\"'“「『【"), maxsplit=1)[0]
    words = name.split()[:MAX_NAME_WORDS]
    return " ".join(_capitalised_run(words)).strip("\"'”")


def is_generic(page: Page, name: str) -> bool:
    """Whether nothing is left once billing words, periods and values are taken out, as in `Monthly Subscription`."""
    passage = page.passage_of(name)
    spans = [part for hit in passage.hits for part in hit.parts]
    spans += [(found.start, found.end) for found in (*passage.periods, *passage.lengths)]
    taken = {at for start, end in spans for at in range(start, end)}
    rest = (letter for at, letter in enumerate(name) if at not in taken)
    return bool(passage.amounts or passage.dates) or "@" in name or not any(map(str.isalpha, rest))


def _trailing_name(passage: Passage, label: Hit[Meaning]) -> str:
    """Return the name before a label: `Acme Cloud` from `Your Acme Cloud subscription`."""
    owners = [hit.end for hit in passage.find(Name.OWNER) if hit.end <= label.start]
    text = passage.text[max(owners, default=0) : label.start]
    # Between "Your" and "subscription", what follows a dash is the app's tagline.
    text = _NAME_START.sub("", _TAGLINE.sub("", text) if owners and len(text) < 60 else text).strip(" 」』】")
    words = text.split()
    whole = len(words) <= MAX_NAME_WORDS and _capitalised_run(words) == words
    return text if whole and (owners or not passage.text[label.start].isascii()) else ""


def _capitalised_run(words: list[str]) -> list[str]:
    run: list[str] = []
    for word in words:
        if word.islower() and word[0].isalpha() and word not in _LINKING_WORDS and "." not in word:
            break
        if run and run[-1].isascii() and word[0] >= FIRST_UNSPACED_LETTER:
            break
        run.append(word)
    while run and run[-1] in _LINKING_WORDS:
        run.pop()
    return run


def _value_cell(page: Page, label: Passage) -> Passage | None:
    nearby = page.passages[label.index + 1 : label.index + 12]
    return next((passage for passage in nearby if passage.above is label), nearby[0] if nearby else None)
