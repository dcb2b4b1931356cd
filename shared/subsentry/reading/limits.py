"""Limits on the size and complexity of one message or file. Each refusal names its limit."""

from subsentry.model import Phrase, _
from subsentry.reading.document import Unreadable

MEGABYTE = 1024 * 1024
MAX_BYTES = 40 * MEGABYTE
MAX_UNZIPPED_BYTES = 100 * MEGABYTE
MAX_PARTS = 2000
MAX_NESTING = 20
MAX_PAGES = 500
MAX_LINES = 4_000_000
MAX_CELLS = 1_000_000
MAX_ARCHIVE_LEVELS = 2
# Mail packs to about a third of its size, and a run of zeros to a thousandth.
MAX_EXPANSION = 500

TOO_LARGE = _("It is larger than the limit of {limit} MB.", limit=MAX_BYTES // MEGABYTE)
TOO_LONG = _("Only its start was read: it has more text than the limit of {limit} pages.", limit=MAX_PAGES)
TOO_DEEP = _("Its parts or forwards are nested deeper than the limit of {limit}.", limit=MAX_NESTING)
TOO_EXPANDED = _("It unpacks to more than the limit of {limit} times its size.", limit=MAX_EXPANSION)


def check_size(size: int) -> None:
    _check(size <= MAX_BYTES, TOO_LARGE)


def check_unzipped_size(size: int) -> None:
    cause = _("Unzipped, it is larger than the limit of {limit} MB.", limit=MAX_UNZIPPED_BYTES // MEGABYTE)
    _check(size <= MAX_UNZIPPED_BYTES, cause)


def check_parts(count: int) -> None:
    _check(count <= MAX_PARTS, _("It has more than the limit of {limit} parts.", limit=MAX_PARTS))


def check_nesting(depth: int) -> None:
    _check(depth <= MAX_NESTING, TOO_DEEP)


def check_pages(count: int) -> None:
    _check(count <= MAX_PAGES, _("It has more than the limit of {limit} pages.", limit=MAX_PAGES))


def check_lines(count: int) -> None:
    _check(count <= MAX_LINES, _("It has more than the limit of {limit} lines.", limit=MAX_LINES))


def check_cells(count: int) -> None:
    _check(count <= MAX_CELLS, _("It has more than the limit of {limit} cells.", limit=MAX_CELLS))


def _check(within: bool, cause: Phrase) -> None:
    if not within:
        raise Unreadable(cause)
