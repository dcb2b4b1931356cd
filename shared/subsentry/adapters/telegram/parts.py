"""Split a reply into messages within Telegram's limits, between blocks where possible."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import reduce

from subsentry.adapters.telegram.markup import MAX_SIZE, Size, cleaned, encodable, size_of, to_html, to_plain, units
from subsentry.model import Block, Button, Span

log = logging.getLogger(__name__)

_MAX_ROW_WIDTH = 8
_MAX_DATA_BYTES = 64
# A span is kept whole if it leaves room for a heading above it. A longer one is cut into short pieces.
_MAX_WHOLE_SPAN = 3500
_MAX_PIECE_LENGTH = 500


class Boundary(IntEnum):
    """A place where a message can be split. A higher one is preferred."""

    LAST_RESORT = 0
    SPAN = 1
    LINE = 2
    BLOCK = 3


@dataclass(slots=True)
class Atom:
    """A piece that is never split: some text or a row of buttons."""

    boundary: Boundary
    """The kind of boundary before it."""
    span: Span = field(default_factory=lambda: Span(""))
    gap: str = ""
    """The line breaks before it."""
    row: Sequence[Button] = ()
    ends: Block | None = None

    def size(self) -> Size:
        return size_of(self.span).plus(Size(len(self.gap), len(self.gap), buttons=len(self.row)))


@dataclass(slots=True)
class Part:
    """One Telegram message."""

    atoms: list[Atom] = field(default_factory=list)
    size: Size = field(default_factory=Size)

    def html(self) -> str:
        return "".join(atom.gap + to_html(atom.span) for atom in self.atoms).strip("\n")

    def plain(self) -> str:
        """Return the text without markup, with its links spelled out if there is room."""
        text = "".join(atom.gap + to_plain(atom.span) for atom in self.atoms).strip("\n")
        if units(text) <= MAX_SIZE.units:
            return text
        return "".join(atom.gap + atom.span.text for atom in self.atoms).strip("\n")

    def rows(self) -> list[Sequence[Button]]:
        return [atom.row for atom in self.atoms if atom.row]

    def finished(self) -> list[Block]:
        return [atom.ends for atom in self.atoms if atom.ends]


def split(blocks: Sequence[Block]) -> list[Part]:
    parts = [Part()]
    _pack(parts, list(_message_atoms(blocks)), Boundary.BLOCK)
    return [part for part in parts if part.atoms]


def _pack(parts: list[Part], atoms: list[Atom], boundary: Boundary) -> None:
    for run in _runs(atoms, boundary):
        size = reduce(Size.plus, map(Atom.size, run))
        if boundary > Boundary.LAST_RESORT and not size.fits():
            _pack(parts, run, Boundary(boundary - 1))
            continue
        if not parts[-1].size.plus(size).fits():
            parts.append(Part())
        parts[-1].atoms += run
        parts[-1].size = parts[-1].size.plus(size)


def _runs(atoms: list[Atom], boundary: Boundary) -> list[list[Atom]]:
    runs: list[list[Atom]] = []
    for atom in atoms:
        if not runs or atom.boundary >= boundary:
            runs.append([])
        runs[-1].append(atom)
    return runs


def _message_atoms(blocks: Sequence[Block]) -> Iterator[Atom]:
    after_heading = False
    for block in blocks:
        atoms = list(_block_atoms(block)) or [Atom(Boundary.BLOCK)]
        atoms[0].boundary = Boundary.LAST_RESORT if after_heading else Boundary.BLOCK
        if block.lines and not block.joined:
            atoms[0].gap = "\n\n"
        atoms[-1].ends = block
        after_heading = block.heading
        yield from atoms


def _block_atoms(block: Block) -> Iterator[Atom]:
    for line in block.lines:
        first, *rest = [piece for span in line for piece in _pieces(cleaned(span))] or [Span("")]
        yield Atom(Boundary.LAST_RESORT if block.heading else Boundary.LINE, first, gap="\n")
        yield from (Atom(Boundary.LAST_RESORT if block.heading else Boundary.SPAN, piece) for piece in rest)
    for row in block.buttons:
        buttons = [button for button in row if _sendable(button)]
        for start in range(0, len(buttons), _MAX_ROW_WIDTH):
            yield Atom(Boundary.LAST_RESORT, row=buttons[start : start + _MAX_ROW_WIDTH])


def _pieces(span: Span) -> Iterator[Span]:
    text, start = span.text, 0
    if units(text) > _MAX_WHOLE_SPAN:
        while len(text) - start > _MAX_PIECE_LENGTH:
            end = start + _MAX_PIECE_LENGTH
            cut = text.rfind("\n", start, end) + 1 or text.rfind(" ", start, end) + 1 or end
            yield replace(span, text=text[start:cut])
            start = cut
    yield replace(span, text=text[start:])


def _sendable(button: Button) -> bool:
    """Whether Telegram accepts the button. A bad one would fail the whole message, which matters more."""
    if button.label.strip() and 1 <= len(encodable(button.data).encode()) <= _MAX_DATA_BYTES:
        return True
    log.error("Left out a button: it needs a label and 1 to %d bytes of data", _MAX_DATA_BYTES)
    return False
