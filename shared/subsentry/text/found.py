"""A value, and where in the text it was read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Found(Generic[T]):
    value: T
    start: int
    end: int


def without_overlaps(candidates: Iterable[Found[T]]) -> list[Found[T]]:
    """Return the candidates in reading order. Of two that overlap, keep the one listed first."""
    taken: set[int] = set()
    kept = []
    for found in candidates:
        span = range(found.start, found.end)
        if taken.isdisjoint(span):
            taken.update(span)
            kept.append(found)
    return sorted(kept, key=lambda found: found.start)


def longest(candidates: Iterable[Found[T]]) -> list[Found[T]]:
    """Return the candidates in reading order. Of two that overlap, keep the longer: `half a year`, not `a year`."""
    return without_overlaps(sorted(candidates, key=lambda found: found.start - found.end))
