"""How much one message or file may ask of us. Each refusal names its limit."""

from subsentry.model.phrase import Phrase, _
from subsentry.reading.document import Unreadable

MEGABYTE = 1024 * 1024
MOST_BYTES = 40 * MEGABYTE
MOST_UNZIPPED_BYTES = 100 * MEGABYTE
MOST_PARTS = 2000
MOST_NESTING = 20
MOST_PAGES = 500
MOST_LINES = 4_000_000
MOST_HEADER_LINES = 100_000
MOST_CELLS = 1_000_000
MOST_ARCHIVE_LEVELS = 2
# Mail packs to about a third of its size, and a run of zeros to a thousandth.
MOST_EXPANSION = 500

TOO_LARGE = _("It is larger than the limit of {limit} MB.", limit=MOST_BYTES // MEGABYTE)
TOO_LONG = _("Only its start was read: it has more text than the limit of {limit} pages.", limit=MOST_PAGES)
TOO_EXPANDED = _("It unpacks to more than the limit of {limit} times its size.", limit=MOST_EXPANSION)


def check_size(size: int) -> None:
    _check(size <= MOST_BYTES, TOO_LARGE)


def check_unzipped_size(size: int) -> None:
    cause = _("Unzipped, it is larger than the limit of {limit} MB.", limit=MOST_UNZIPPED_BYTES // MEGABYTE)
    _check(size <= MOST_UNZIPPED_BYTES, cause)


def check_parts(count: int) -> None:
    _check(count <= MOST_PARTS, _("It has more than the limit of {limit} parts.", limit=MOST_PARTS))


def check_nesting(depth: int) -> None:
    cause = _("Its parts or forwards are nested deeper than the limit of {limit}.", limit=MOST_NESTING)
    _check(depth <= MOST_NESTING, cause)


def check_pages(count: int) -> None:
    _check(count <= MOST_PAGES, _("It has more than the limit of {limit} pages.", limit=MOST_PAGES))


def check_lines(count: int) -> None:
    _check(count <= MOST_LINES, _("It has more than the limit of {limit} lines.", limit=MOST_LINES))


def check_header(lines: int) -> None:
    cause = _("Its header is longer than the limit of {limit} lines.", limit=MOST_HEADER_LINES)
    _check(lines <= MOST_HEADER_LINES, cause)


def check_cells(count: int) -> None:
    _check(count <= MOST_CELLS, _("It has more than the limit of {limit} cells.", limit=MOST_CELLS))


def _check(within: bool, cause: Phrase) -> None:
    if not within:
        raise Unreadable(cause)
