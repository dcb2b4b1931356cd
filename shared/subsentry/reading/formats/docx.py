"""Lay out a Word document as rows."""

import re
import zipfile
import zlib
from io import BytesIO
from typing import IO
from xml.etree.ElementTree import ParseError, XMLParser

from subsentry.model import _
from subsentry.reading import limits
from subsentry.reading.budget import Budget
from subsentry.reading.document import Row, Unreadable
from subsentry.reading.formats.rows import Grid, clean

BODY = re.compile(r"word/document\d*\.xml")
MARGINS = re.compile(r"word/(?:header\d*|footer\d*|footnotes)\.xml")
# Tracked removals, the second copy of a text box, and tab stops, which share their name with tabs.
SKIPPED = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPrChange"})
UNSEEN = frozenset({"strike", "dstrike", "vanish"})
CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, ValueError, ParseError)
CHUNK = 64 * 1024


def docx_rows(data: bytes, budget: Budget) -> list[Row]:
    """Return the rows of the body, then those of its headers, footers and footnotes."""
    page = _Page(budget)
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            limits.check_unzipped_size(sum(entry.file_size for entry in archive.infolist()))
            names = sorted(set(archive.namelist()))
            for name in [*filter(BODY.fullmatch, names), *filter(MARGINS.fullmatch, names)]:
                with archive.open(name) as part:
                    page.read(part)
    except DAMAGE as error:
        raise Unreadable(_("The Word document is damaged.")) from error
    if not page.grid.rows:
        raise Unreadable(_("The Word document has no text in it. It may be a scanned image."))
    return budget.take(page.grid.rows)


class _Page:
    """A target for ElementTree's parser, which collects rows without building a tree."""

    def __init__(self, budget: Budget) -> None:
        self.grid = Grid()
        self._budget = budget
        self._letters = 0
        self._paragraph: list[str] = []
        self._skipped_depth = 0
        self._in_text = False
        self._run_is_seen = True

    def read(self, part: IO[bytes]) -> None:
        parser = XMLParser(target=self)
        while chunk := part.read(CHUNK):
            parser.feed(chunk)
            self._budget.take_tags(chunk.count(b"<") - chunk.count(b"</"))
            if self._budget.ran_out:
                self._end_paragraph()
                return
        parser.close()

    def doctype(self, *declaration: object) -> None:
        raise ValueError("Office writes no DOCTYPE, and the entities of one could grow past the size limit")

    def start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition("}")[2]
        self._in_text = tag == "t"
        if self._skipped_depth or tag in SKIPPED:
            self._skipped_depth += 1
        elif tag == "r":
            self._run_is_seen = True
        elif tag in UNSEEN and {"0", "false", "off"}.isdisjoint(attributes.values()):
            self._run_is_seen = False
        elif tag in CHARACTERS:
            self._paragraph.append(CHARACTERS[tag])
        elif tag == "tr":
            self.grid.open_row()
        elif tag == "tc":
            self.grid.next_cell()

    def data(self, text: str) -> None:
        if self._in_text and self._run_is_seen and not self._skipped_depth:
            self._paragraph.append(self._budget.clip(text, self._letters))
            self._letters += len(text)

    def end(self, name: str) -> None:
        tag = name.rpartition("}")[2]
        self._in_text = False
        if self._skipped_depth:
            self._skipped_depth -= 1
        elif tag == "tr":
            self.grid.close_row()
        elif tag == "p" and self._paragraph:
            self._end_paragraph()

    def _end_paragraph(self) -> None:
        for line in "".join(self._paragraph).split("\n"):
            if row := tuple(filter(None, map(clean, line.split("\t")))):
                self.grid.rows.append(row)
        self._paragraph = []
