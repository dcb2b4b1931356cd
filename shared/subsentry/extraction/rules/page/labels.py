"""Pairs each value with the words that say what it is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Passage, Quoted
from subsentry.text.found import Found
from subsentry.text.meanings import Meaning
from subsentry.text.vocabulary import Hit

T = TypeVar("T")

_ASIDE = re.compile(r"\((?:[^()\d]|\d\d? ?%){1,60}\)")

MAX_LEAD_IN = 14
"""A value with more letters than this before it is part of a sentence, and takes no label from a neighbour."""


@dataclass(frozen=True, slots=True)
class Reach:
    """How many characters may stand between a value and a label before it, or after it."""

    before: int
    after: int


@dataclass(frozen=True, slots=True)
class Candidate(Generic[T]):
    value: T
    start: int
    end: int
    passage: Passage
    label: Meaning | None = None
    caption: Passage | None = None
    """The neighbour that holds the label, if the passage itself does not."""

    @property
    def in_column(self) -> bool:
        return self.caption is not None and self.caption is self.passage.above

    @property
    def quoted(self) -> Quoted[T]:
        words = self.passage.quote(self.start)
        return Quoted(self.value, f"{self.caption.quote()} {words}" if self.caption else words)


def candidates(
    page: Page, table: type[Meaning], values_in: Callable[[Passage], Sequence[Found[T]]], reach: Reach
) -> list[Candidate[T]]:
    """Return every value on the page, with its nearest label from one table of the vocabulary."""
    found = []
    for passage in page.passages:
        if not (values := values_in(passage)):
            continue
        labels = _labels_in(passage, table)
        for number, value in enumerate(values):
            left = values[number - 1].end if number else 0
            right = values[number + 1].start if number + 1 < len(values) else len(passage.text)
            label, caption = _nearest(labels, value, left, right, reach), None
            if label is None and number == 0 and sum(map(str.isalpha, passage.text[: value.start])) <= MAX_LEAD_IN:
                label, caption = _from_neighbour(passage, table, values_in)
            found.append(Candidate(value.value, value.start, value.end, passage, label, caption))
    return found


def labelled(found: Sequence[Candidate[T]], *labels: Meaning | None) -> list[Candidate[T]]:
    """Return the candidates that have one of the labels, in the order of the labels."""
    return [candidate for label in labels for candidate in found if candidate.label == label]


def first(found: Sequence[Candidate[T]]) -> Quoted[T] | None:
    return found[0].quoted if found else None


def unanimous(found: Sequence[Candidate[T]]) -> Quoted[T] | None:
    return first(found) if len({candidate.value for candidate in found}) == 1 else None


def _labels_in(passage: Passage, table: type[Meaning]) -> list[Hit[Meaning]]:
    """Return a passage's labels, less those in brackets that qualify an earlier one: `Total (including taxes)`."""
    labels = [hit for hit in passage.hits if isinstance(hit.meaning, table)]
    asides = [match.span() for match in _ASIDE.finditer(passage.text) if labels and labels[0].end <= match.start()]
    return [hit for hit in labels if not any(start < hit.start < end for start, end in asides)]


def _nearest(labels: list[Hit[Meaning]], value: Found[T], left: int, right: int, reach: Reach) -> Meaning | None:
    """Return the value's nearest label. No label reaches past another value, which `left` and `right` mark."""
    distances = []
    for hit in labels:
        if hit.follows:
            if value.end <= hit.start < right and hit.start - value.end <= reach.after:
                distances.append((hit.start - value.end, hit.start - hit.end, hit.meaning))
        elif (
            left < hit.end <= value.start and value.start - hit.end <= reach.before and not _is_taken(hit, labels, left)
        ):
            distances.append((value.start - hit.end, hit.start - hit.end, hit.meaning))
    return min(distances)[2] if distances else None


def _is_taken(hit: Hit[Meaning], labels: list[Hit[Meaning]], left: int) -> bool:
    """Whether the label belongs to the previous value, as the `VAT` of `£10 + VAT, so £12` does."""
    return left > 0 and any(
        other.follows and other.start - left <= 1 and other.start < hit.end <= other.end for other in labels
    )


def _from_neighbour(
    passage: Passage, table: type[Meaning], values_in: Callable[[Passage], Sequence[Found[T]]]
) -> tuple[Meaning | None, Passage | None]:
    for neighbour in (passage.above, *passage.before):
        if neighbour is None or values_in(neighbour) or not _is_caption(neighbour):
            continue
        labels = [hit for hit in _labels_in(neighbour, table) if not hit.follows]
        if labels and labels[0].key == "other" and labels[0].start <= len("Tax "):
            return labels[0].meaning, neighbour  # "Tax included in the total"
        if labels:
            return max(labels, key=lambda hit: (hit.end, -hit.start)).meaning, neighbour
    return None, None


def _is_caption(passage: Passage) -> bool:
    return passage.text.endswith(":") or (passage.is_heading and not passage.text.endswith(("!", "。")))
