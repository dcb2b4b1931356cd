"""Word documents to rows."""

import re
import zipfile
import zlib
from io import BytesIO
from xml.parsers import expat

from subsentry.model.phrase import _
from subsentry.reading import limits
from subsentry.reading.document import Row, Unreadable
from subsentry.reading.rows import Grid, clean

BODY = re.compile(r"word/document\d*\.xml")
MARGINS = re.compile(r"word/(?:header\d*|footer\d*|footnotes)\.xml")
# Tracked removals, the second copy of a text box, and tab stops, which share their name with tabs.
SKIPPED = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPrChange"})
UNSEEN = frozenset({"strike", "dstrike", "vanish"})
CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
DAMAGE = (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, OSError, RuntimeError, LookupError, ValueError)


def docx_rows(data: bytes) -> list[Row]:
    """The body, then its headers, footers and footnotes."""
    page = _Page()
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            limits.check_unzipped_size(sum(entry.file_size for entry in archive.infolist()))
            names = sorted(set(archive.namelist()))
            for name in [*filter(BODY.fullmatch, names), *filter(MARGINS.fullmatch, names)]:
                with archive.open(name) as part:
                    page.parser().ParseFile(part)
    except DAMAGE as error:
        raise Unreadable(_("The Word document is damaged.")) from error
    if not page.grid.rows:
        raise Unreadable(_("The Word document has no text in it. It may be a scanned image."))
    return page.grid.rows


class _Page:
    def __init__(self) -> None:
        self.grid = Grid()
        self._paragraph: list[str] = []
        self._skipped_depth = 0
        self._in_text = False
        self._run_is_seen = True

    def parser(self) -> expat.XMLParserType:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        return parser

    def _refuse_doctype(self, *declaration: object) -> None:
        raise ValueError("Word writes no DOCTYPE, and the entities of one could grow past the size limit")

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
            self._paragraph.append(text)

    def _end(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        self._in_text = False
        if self._skipped_depth:
            self._skipped_depth -= 1
        elif tag == "tr":
            self.grid.close_row()
        elif tag == "p":
            for line in "".join(self._paragraph).split("\n"):
                if row := tuple(filter(None, map(clean, line.split("\t")))):
                    self.grid.rows.append(row)
            self._paragraph = []
