"""A cap on how much of one file is laid out. A close read of 40 MB of text would take minutes and gigabytes."""

from collections.abc import Sequence
from itertools import chain

from subsentry.reading import limits
from subsentry.reading.document import Row

# A full page of a contract: its text, weighed as `_weight` does, and its tags.
PAGE_TEXT, PAGE_TAGS = 5000, 2000
# Each cell, sentence and figure takes as long to read as many letters do.
CELL_WEIGHT, MARK_WEIGHT = 30, 10
MARKS = "0123456789.!?。"
PAGES_FOR_EACH_PART = 5


class Budget:
    """The text and tags that may still be laid out, shared by a mail and all its attachments."""

    def __init__(self) -> None:
        self.text = limits.MAX_PAGES * PAGE_TEXT
        self.tags = limits.MAX_PAGES * PAGE_TAGS
        self.parts = 0
        self.ran_out = False
        """Something of the current part was left out."""

    def count_parts(self, count: int) -> None:
        self.parts += count
        limits.check_parts(self.parts)

    def start_part(self) -> None:
        """Add a few pages for a new part, so that an invoice behind an endless log file is still read."""
        self.text = min(self.text + PAGES_FOR_EACH_PART * PAGE_TEXT, limits.MAX_PAGES * PAGE_TEXT)
        self.tags = min(self.tags + PAGES_FOR_EACH_PART * PAGE_TAGS, limits.MAX_PAGES * PAGE_TAGS)
        self.ran_out = False

    def take_tags(self, count: int) -> int:
        """Spend up to `count` tags, and return how many may be read."""
        taken = min(count, self.tags)
        self.tags -= taken
        self.ran_out |= taken < count
        return taken

    def clip(self, text: str, used: int = 0) -> str:
        """Cut a text to what fits after `used` characters. Only `take` spends the budget."""
        if len(text) + used <= self.text:
            return text
        self.ran_out = True
        return _whole_words(text, max(0, self.text - used))

    def take(self, rows: list[Row]) -> list[Row]:
        """Return the leading rows that fit, and spend their weight."""
        if (weight := _weight(list(chain.from_iterable(rows)))) <= self.text:
            self.text -= weight
            return rows
        self.ran_out = True
        taken: list[Row] = []
        for row in rows:
            if (weight := _weight(row)) > self.text:
                # Half of a short row might say something else, but one endless line may be all there is.
                if weight > PAGE_TEXT and (start := _whole_words(row[0], self.text // (1 + MARK_WEIGHT))):
                    taken.append((start,))
                break
            self.text -= weight
            taken.append(row)
        self.text = 0
        return taken


def _weight(cells: Sequence[str]) -> int:
    text = "".join(cells)
    return len(text) + CELL_WEIGHT * (len(cells) + text.count("\n")) + MARK_WEIGHT * sum(map(text.count, MARKS))


def _whole_words(text: str, length: int) -> str:
    """Cut a text at a space within `length`, since half of a number would be read as another number."""
    return text[: max(0, *(text.rfind(space, 0, length + 1) for space in " \n"))]
