"""How items get read: in this process, or by whatever keeps a hostile one from ending it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Protocol, TypeVar

from subsentry.jobs.mail.ingest import Reading, readings_of
from subsentry.model import Settings
from subsentry.reading.document import Unreadable
from subsentry.reading.sources.items import Item

T = TypeVar("T")


class Runner(Protocol):
    def __call__(self, work: Callable[[Item], T], items: Iterable[Item]) -> Iterator[tuple[Item, T | Unreadable]]:
        """Yield each item with its result, or with why it has none, in any order."""


def in_this_process(work: Callable[[Item], T], items: Iterable[Item]) -> Iterator[tuple[Item, T | Unreadable]]:
    for item in items:
        try:
            yield item, work(item)
        except Unreadable as error:
            yield item, error


def read_item(item: Item, settings: Settings, run: Runner) -> list[Reading]:
    """Read one item, or raise `Unreadable`."""
    [(_item, result)] = run(partial(_readings_of, settings=settings), [item])
    if isinstance(result, Unreadable):
        raise result
    return result


def _readings_of(item: Item, settings: Settings) -> list[Reading]:
    return readings_of(item.data, item.name, settings)
