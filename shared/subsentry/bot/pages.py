"""Cuts a reply into screens that fit a phone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from subsentry.model import Block

MAX_LINES = 20
MAX_BUTTONS = 8
TURNING_BUTTONS = 2

Page = tuple[Block, ...]


@dataclass(frozen=True, slots=True)
class Pages:
    """What is stored of a message that has several."""

    pages: tuple[Page, ...]


def screens(blocks: Sequence[Block]) -> tuple[list[Page], list[Page]]:
    """Return the messages to send in full, and the pages of the last one. A pinned block is never on a later page."""
    if fits(blocks, MAX_BUTTONS):
        return [], [tuple(blocks)]
    pages: list[list[Block]] = [[]]
    for group in _groups(blocks):
        if pages[-1] and not fits([*pages[-1], *group], MAX_BUTTONS - TURNING_BUTTONS):
            pages.append([])
        pages[-1] += group
    last_pinned = max((n for n, page in enumerate(pages) if any(block.pinned for block in page)), default=0)
    return list(map(tuple, pages[:last_pinned])), list(map(tuple, pages[last_pinned:]))


def fits(blocks: Sequence[Block], max_buttons: int) -> bool:
    gaps = sum(bool(block.lines) and not block.joined for block in blocks[1:])
    lines = sum(1 + sum(span.text.count("\n") for span in line) for block in blocks for line in block.lines)
    return lines + gaps <= MAX_LINES and sum(len(row) for block in blocks for row in block.buttons) <= max_buttons


def _groups(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Yield what must stay together: a block with the headings above it. A very long one comes a line at a time."""
    group: list[Block] = []
    for block in blocks:
        group.append(block)
        if block.heading:
            continue
        if len(block.lines) > MAX_LINES // 2:
            first, *rest = block.lines
            yield [*group[:-1], replace(block, lines=[first], buttons=())]
            yield from ([Block([line], joined=True, pinned=block.pinned)] for line in rest)
            group = [Block((), block.buttons)]
        yield group
        group = []
    if group:
        yield group
