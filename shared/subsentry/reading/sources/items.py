"""The results of a walk over files and mailboxes: items and failures."""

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
    """Replace the surrogates of a name in a legacy charset, which could be neither stored nor printed."""
    return name.encode(errors="replace").decode()
