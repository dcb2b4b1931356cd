"""Rows of cells: the shape that HTML, PDF, Word and plain text are all laid out in."""

import re
import unicodedata
from itertools import pairwise

from subsentry.reading.document import Row

UNSEEN = re.compile(
    r"[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff"  # control characters and broken pairs
    r"\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff"  # zero width
    r"\ufffe\uffff"  # no characters, and not allowed in a workbook
    r"™℠]"  # normalising would make these letters of the name before them
)
# Normalising would make this a digit of the price. It looks behind after its first digit, which is faster.
FOOTNOTE = re.compile(r"[⁰¹²³⁴-⁹](?<=\d.)[⁰¹²³⁴-⁹]*")
# Arabic-Indic, Persian, Devanagari, Bengali and Thai digits, and the Arabic decimal and thousands separators.
ASCII_DIGITS = {zero + n: str(n) for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50) for n in range(10)} | {
    0x66B: ".",
    0x66C: ",",
}
NATIVE_DIGIT = re.compile(f"[{''.join(map(chr, ASCII_DIGITS))}]")
GAP = re.compile(r"\t|[ \u00a0\u3000]{2}")
# A cell with more lines than this is a column of the page, not a value in a table.
MAX_CELL_LINES = 12
# The time to normalise a pile of accents grows with the square of its height.
MAX_WORD_LENGTH = 1000


def clean(text: str) -> str:
    """Return a text as one trimmed, normalised line."""
    text = " ".join(text.split())
    if text.isascii() and text.isprintable():
        return text
    words = NATIVE_DIGIT.sub(lambda digit: ASCII_DIGITS[ord(digit[0])], UNSEEN.sub("", text)).split()
    # Normalising is slow, and most words do not need it.
    return " ".join([word if word.isascii() else _normalised(word) for word in words])


def unspaced(text: str) -> str:
    """Return a text normalised and without white space. Taking the usual spaces out first leaves less to do."""
    return clean(text.encode(errors="ignore").translate(None, b" \t\r\n").decode()).replace(" ", "")


def _normalised(word: str) -> str:
    if len(word) > MAX_WORD_LENGTH:
        return "".join(_normalised(word[at : at + MAX_WORD_LENGTH]) for at in range(0, len(word), MAX_WORD_LENGTH))
    if unicodedata.is_normalized("NFKC", word):
        return word
    return " ".join(unicodedata.normalize("NFKC", FOOTNOTE.sub("", word)).split())


def split_cells(line: str) -> Row:
    """Split a line of fixed-width text into cells, at tabs or runs of spaces."""
    return tuple(filter(None, map(clean, GAP.split(line))))


class Grid:
    """Collects rows in reading order, and joins those that stand side by side in a table."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._cell_starts: list[list[int]] = []

    def open_row(self) -> None:
        self._cell_starts.append([len(self.rows)])

    def next_cell(self) -> None:
        if self._cell_starts and self._cell_starts[-1][-1] != len(self.rows):
            self._cell_starts[-1].append(len(self.rows))

    def close_row(self) -> None:
        """Join a table row's cells, unless they hold tables or long passages and so only lay out the page."""
        self.next_cell()
        spans = list(pairwise(self._cell_starts.pop()))
        if len(spans) < 2 or any(end - start > MAX_CELL_LINES for start, end in spans):
            return
        cells: list[str] = []
        for start, end in spans:
            block = self.rows[start:end]
            if len(block) == 1:
                cells += block[0]
            elif all(len(row) == 1 for row in block):
                cells.append("\n".join(row[0] for row in block))
            else:
                return
        self.rows[spans[0][0] :] = [tuple(cells)]
