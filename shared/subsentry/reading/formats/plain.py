"""Lay out plain text as rows and links."""

import re
from collections.abc import Iterator

from subsentry.reading.document import Link, Row
from subsentry.reading.formats.rows import clean, split_cells

URL = re.compile(r"https?://[^\s<>\"\[\]()（）。、，]+")
MAX_LINK_TEXT_LENGTH = 100


def plain_rows(text: str) -> list[Row]:
    return [row for line in text.splitlines() if line and (row := split_cells(line))]


def plain_links(text: str) -> list[Link]:
    """Return each URL, with the words that lead up to it on its line or the line above."""
    links = []
    end = 0
    for url in URL.finditer(text):
        before = text[max(end, url.start() - MAX_LINK_TEXT_LENGTH) : url.start()].rstrip(" \t\r\n<>[(:：")
        links.append(Link(clean(before.rpartition("\n")[2]).lstrip(">]) "), url[0].rstrip(".,;!?'")))
        end = url.end()
    return links


def unflow(text: str, delete_space: bool) -> str:
    """Undo `format=flowed` (RFC 3676), where a line that ends in a space goes on in the next."""
    return "\n".join(f"{'>' * depth} {line}" if depth else line for depth, line in _paragraphs(text, delete_space))


def _paragraphs(text: str, delete_space: bool) -> Iterator[tuple[int, str]]:
    pieces: list[str] = []
    open_depth = 0
    for quoted in text.splitlines():
        line = quoted.lstrip(">")
        depth = len(quoted) - len(line)
        line = line.removeprefix(" ")
        if pieces and depth != open_depth:
            yield open_depth, "".join(pieces)
            pieces = []
        open_depth = depth
        flows = line.endswith(" ") and line != "-- "
        pieces.append(line[:-1] if flows and delete_space else line)
        if not flows:
            yield depth, "".join(pieces)
            pieces = []
    if pieces:
        yield open_depth, "".join(pieces)
