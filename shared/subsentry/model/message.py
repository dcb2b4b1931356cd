"""Messages to and from a user, with no markup: text from mail cannot become formatting if there is none to forge."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    bold: bool = False
    code: bool = False
    """Something to copy or type."""
    url: str | None = None


Line = Sequence[Span]


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    data: str
    """What comes back when it is pressed: at most 64 bytes."""


@dataclass(frozen=True, slots=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """Lines that belong together. A message is a list of blocks, and is split only between them where it can be."""

    lines: Sequence[Line]
    buttons: Sequence[Sequence[Button]] = ()
    joined: bool = False
    """It follows the block before it with no blank line."""
    heading: bool = False
    """It must not end a part, since it introduces the next block."""
    table: Table | None = None
    """The same content for a wide screen, which shows it in place of the lines."""
    typed: Sequence[Line] = ()
    """What to type where there are no buttons."""
    pinned: bool = False
    """It must never be behind a page."""


@dataclass(frozen=True, slots=True)
class Upload:
    file_id: str
    name: str
    size: int


@dataclass(frozen=True, slots=True)
class Update:
    """One thing that a user did."""

    id: str
    chat: int
    private: bool = True
    language: str | None = None
    """Their Telegram app's, as a lower-case first subtag such as `de`."""
    text: str = ""
    upload: Upload | None = None
    press: str | None = None
    """The id of a button press. `text` is then the button's data."""
    message: int | None = None
    keyboard: tuple[tuple[Button, ...], ...] = ()
    """The message whose button was pressed, and its buttons."""
    blocked: bool | None = None
    """They blocked the bot (true) or unblocked it (false)."""


class Action(StrEnum):
    """Work that needs I/O, which the bot leaves to the job that called it."""

    REPORT = auto()
    CALENDAR = auto()
    EXPORT = auto()
    ERASE = auto()
    INVITE = auto()
    READ = auto()
    ADDRESS = auto()
    NEW_ADDRESS = auto()
    NEW_LINK = auto()
    REMOVE_STATEMENT = auto()
    CHART = auto()
    INTERPRET = auto()
