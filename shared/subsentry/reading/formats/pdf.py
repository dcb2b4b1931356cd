"""Lay out a PDF as rows. Text comes in the order it was drawn, so rows are rebuilt from where each word stands."""

import re
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any, NamedTuple

from subsentry.model import _
from subsentry.reading import limits
from subsentry.reading.budget import Budget
from subsentry.reading.document import Row, Unreadable
from subsentry.reading.formats.rows import clean

# PDFium is not thread-safe.
PDFIUM = threading.Lock()
# It marks a hyphen at the end of a line with one of these, and leaves out the line break.
LINE_END_HYPHENS = "\x02\ufffe"
WORD = re.compile(rf"[^\s{LINE_END_HYPHENS}]+[{LINE_END_HYPHENS}]?")
HYPHENS = str.maketrans(dict.fromkeys(LINE_END_HYPHENS, "-"))
# Both are shares of the height of the line.
SAME_LINE = 0.4
CELL_GAP = 0.8
DEFLATED_STREAM = re.compile(rb"stream\r?\n(?=[\x08\x18(8HXhx])")
MAX_DEFLATE_RATIO, MAX_DICTIONARY_LENGTH, STEP = 1032, 1000, 16 * 1024


class Word(NamedTuple):
    left: float
    right: float
    middle: float
    height: float
    text: str


def pdf_rows(data: bytes, budget: Budget) -> list[Row]:
    import pypdfium2  # type: ignore[import-untyped]

    _check_inflation(data)
    try:
        with PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
            limits.check_pages(len(document))
            rows = list(_rows(document, budget))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable(_("The PDF is locked with a password.")) from error
        raise Unreadable(_("The PDF is damaged.")) from error
    if not rows:
        raise Unreadable(_("The PDF has no text in it. It may be a scanned image."))
    return rows


def _check_inflation(data: bytes) -> None:
    """Refuse a PDF whose streams unpack to too much: PDFium unpacks each whole, and would end the process."""
    if len(data) * MAX_DEFLATE_RATIO <= limits.MAX_UNZIPPED_BYTES:
        return
    size = 0
    for start in DEFLATED_STREAM.finditer(data):
        # PDFium leaves pictures packed.
        if b"/Image" in data[max(0, start.start() - MAX_DICTIONARY_LENGTH) : start.start()].rpartition(b" obj")[2]:
            continue
        inflater, at = zlib.decompressobj(), start.end()
        with suppress(zlib.error):
            while at < len(data) and not inflater.eof:
                size += len(inflater.decompress(data[at : at + STEP]))
                limits.check_unzipped_size(size)
                at += STEP


def _rows(document: Any, budget: Budget) -> Iterator[Row]:
    for page in document:
        yield from budget.take([row for line in _lines(_words(page, budget)) if (row := _cells(line))])
        if budget.ran_out:
            return


def _words(page: Any, budget: Budget) -> list[Word]:
    from pypdfium2 import raw

    with closing(page), closing(page.get_textpage()) as letters:
        # Letter by letter, since only then does a place in the text match the index of its box.
        handle, count = letters.raw, min(letters.count_chars(), budget.text + 1)
        codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
        text = budget.clip("".join(chr(code) if code <= sys.maxunicode else " " for code in codes))
        turns = page.get_rotation() // 90
        return [_word(letters, match, turns) for match in WORD.finditer(text)]


def _word(letters: Any, match: re.Match[str], turns: int) -> Word:
    first, last = (letters.get_charbox(index, loose=True) for index in (match.start(), match.end() - 1))
    left, bottom = min(first[0], last[0]), min(first[1], last[1])
    right, top = max(first[2], last[2]), max(first[3], last[3])
    for _turn in range(turns):
        left, bottom, right, top = bottom, -right, top, -left
    return Word(left, right, (top + bottom) / 2, top - bottom, match[0].translate(HYPHENS))


def _lines(words: list[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: -word.middle):
        if lines and lines[-1][0].middle - word.middle <= SAME_LINE * min(word.height, lines[-1][0].height):
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


def _cells(line: list[Word]) -> Row:
    cells: list[list[str]] = []
    previous = None
    for word in sorted(line):
        if previous is None or word.left - previous.right > CELL_GAP * min(word.height, previous.height):
            cells.append([])
        cells[-1].append(word.text)
        previous = word
    return tuple(filter(None, (clean(" ".join(cell)) for cell in cells)))
