"""Finds the trials and subscriptions in a message: one, several in a row, or a store's pasted Subscriptions screen."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from subsentry.bot.intents import Entry, Terms
from subsentry.bot.parsing.cues import Do, Mood, is_a_cue
from subsentry.bot.parsing.parts import Parts
from subsentry.bot.parsing.words import tidied, words
from subsentry.text.spelling import lowered

MAX_SEGMENTS = 150
SHARED_VALUES = ("length", "day", "price", "period")

Reader = Callable[[str], Parts]


def entries_in(text: str, read: Reader, is_trial: bool) -> tuple[Entry, ...]:
    """Return several entries if each has a name and a value of its own, else the whole text as one."""
    whole, groups = read(text), [(read(group), name) for group, name in _groups(text, read)]
    several = [replace(parts.terms, service=name) for parts, name in groups]
    if whole.has(Mood.BOTH) and len(several) > 1:
        several = [_with_shared(terms, several[-1]) for terms in several]
    if len(several) < 2 or not all(terms.price or terms.length or terms.day for terms in several):
        return (Entry(whole.terms, is_trial),)
    # One start may be meant for all, and the earlier warning is the safer.
    start = next((terms.start for terms in several if terms.start), None)
    return tuple(
        Entry(replace(terms, start=terms.start or start, unread=()), True)
        if parts.has(Do.TRIAL) or (is_trial and not terms.period)
        else Entry(terms, False)
        for terms, (parts, _name) in zip(several, groups, strict=True)
    )


def _with_shared(terms: Terms, last: Terms) -> Terms:
    return replace(terms, **{name: getattr(terms, name) or getattr(last, name) for name in SHARED_VALUES})


def _groups(text: str, read: Reader) -> Iterator[tuple[str, str]]:
    """Yield each entry's text and name. A name begins a new entry once the one before it has its values."""
    group, name, has_price, has_time = "", None, False, False
    is_shared = read(text).has(Mood.BOTH)
    for segment, begins_a_line in list(_segments(text))[:MAX_SEGMENTS]:
        parts = read(segment)
        if begins_a_line and parts.has(Mood.PAST) and not parts.runs and not parts.has_values:
            break
        own, is_known = parts.terms, bool(parts.mentions) or not (parts.terms.service or "").islower()
        is_next = (has_price and own.price) or (has_time and (begins_a_line or parts.has_time or own.price))
        if (
            name
            and len(own.service or "") > 1
            and (is_known or (own.price and not is_a_cue(own.service or "")))
            and (is_next or is_shared)
        ):
            yield group, name
            group, name, has_price, has_time = "", None, False, False
        group, name = f"{group}, {segment}".lstrip(", "), name or own.service
        has_price, has_time = has_price or bool(own.price), has_time or parts.has_time
    if name:
        yield group, name


def _segments(text: str) -> Iterator[tuple[str, bool]]:
    """Yield the pieces between line ends, commas and `and`, each with whether it begins a line."""
    for line in map(tidied, text.splitlines()):
        line = re.sub(r"^(?:[-*•]|\d\d?[.)]) ", "", line)
        breaks = re.finditer(rf"(?<!\d),|,(?!\d| 20\d\d)|[;、。]|{words('conjunction')}(?! \d\d cents)", lowered(line))
        edges = [0, *(edge for found in breaks for edge in found.span()), len(line)]
        pieces = (line[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
        yield from ((piece, not number) for number, piece in enumerate(filter(None, pieces)))
