"""What a walk over files and mailboxes gives."""

from dataclasses import dataclass, field

from subsentry.model import Phrase


@dataclass(frozen=True, slots=True)
class Item:
    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Failure:
    name: str
    cause: Phrase


def printable(name: str) -> str:
    """A name in a legacy charset comes with surrogates, which could be neither stored nor printed."""
    return name.encode(errors="replace").decode()
