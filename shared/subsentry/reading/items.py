"""What a walk over files and mailboxes gives."""

from dataclasses import dataclass, field

from subsentry.model.phrase import Phrase


@dataclass(frozen=True, slots=True)
class Item:
    name: str
    data: bytes = field(repr=False)
    size: int
    """The bytes of input that it took up. Over a whole walk they add up to `total_size`."""


@dataclass(frozen=True, slots=True)
class Failure:
    name: str
    cause: Phrase
    size: int = 0


def printable(name: str) -> str:
    """A name in a legacy charset comes with surrogates, which could be neither stored nor printed."""
    return name.encode(errors="replace").decode()
