"""Word documents to rows."""

import re
import zipfile
import zlib
from io import BytesIO
from typing import IO

from subsentry.model.phrase import _
from subsentry.reading import limits
from subsentry.reading.allowance import Allowance
from subsentry.reading.document import Row, Unreadable
from subsentry.reading.rows import Grid, clean
from subsentry.reading.xml_stream import parse_in_steps

BODY = re.compile(r"word/document\d*\.xml")
MARGINS = re.compile(r"word/(?:header\d*|footer\d*|footnotes)\.xml")
# Tracked removals, the second copy of a text box, and tab stops, which share their name with tabs.
SKIPPED = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPrChange"})
UNSEEN = frozenset({"strike", "dstrike", "vanish"})
CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, ValueError)


def docx_rows(data: bytes, allowance: Allowance) -> list[Row]:
    """The body, then its headers, footers and footnotes."""
    page = _Page(allowance)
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
    return allowance.take(page.grid.rows)


class _Page:
    def __init__(self, allowance: Allowance) -> None:
        self.grid = Grid()
        self._allowance = allowance
        self._letters = 0
        self._paragraph: list[str] = []
        self._skipped_depth = 0
        self._in_text = False
        self._run_is_seen = True

    def read(self, part: IO[bytes]) -> None:
        for tags in parse_in_steps(part, self._start, self._text, self._end):
            self._allowance.take_tags(tags)
            if self._allowance.ran_out:
                self._end_paragraph()
                return

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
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

    def _text(self, text: str) -> None:
        if self._in_text and self._run_is_seen and not self._skipped_depth:
            self._paragraph.append(self._allowance.clip(text, self._letters))
            self._letters += len(text)

    def _end(self, name: str) -> None:
        tag = name.rpartition(":")[2]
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
