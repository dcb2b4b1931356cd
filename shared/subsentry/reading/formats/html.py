"""Lay out HTML as the rows that its reader would see."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from subsentry.reading.budget import Budget
from subsentry.reading.document import Link, Row
from subsentry.reading.formats.markup import BLOCKS, limit_nesting
from subsentry.reading.formats.rows import Grid, clean, split_cells
from subsentry.reading.formats.styles import StyleSheet

UNSEEN = "-comment del head iframe img object s script select strike style svg template title"
ROLES = {
    **dict.fromkeys(BLOCKS, "block"),
    **dict.fromkeys(UNSEEN.split(), "hidden"),
    "tr": "row",
    "td": "cell",
    "th": "cell",
    "pre": "pre",
    "sup": "raised",
    "a": "link",
}
# Styles restack a table for phones, but its cells still belong together.
TABLE_PARTS = frozenset({"table", "tbody", "tr", "td", "th"})
WHOLE_NUMBER = re.compile(r"(?<![\d.,])\d+(?P<thousands>[.,]\d{3})*$")
FOOTNOTE = re.compile(r"[\d, ]{1,5}")
SCHEMES = ("http://", "https://", "mailto:")
MAX_LINK_TEXT_LENGTH = 200

Closer = Callable[[], None] | None


def html_layout(html: str, budget: Budget) -> tuple[list[Row], list[Link]]:
    tree = LexborHTMLParser(limit_nesting(html, budget))
    page = _Page(StyleSheet("\n".join(node.text() for node in tree.tags("style"))), budget)
    page.walk(tree.body.child if tree.body else None)
    return budget.take(page.grid.rows), page.links


class _Page:
    def __init__(self, sheet: StyleSheet, budget: Budget) -> None:
        self.grid = Grid()
        self.links: list[Link] = []
        self._sheet = sheet
        self._budget = budget
        self._letters = 0
        self._line: list[str] = []
        self._preformatted = 0
        self._openers: dict[str, Callable[[LexborNode], Closer]] = {
            "block": self._open_block,
            "row": self._open_row,
            "flex": self._open_row,
            "cell": self._open_cell,
            "pre": self._open_pre,
            "right": self._open_right,
            "raised": self._open_raised,
            "link": self._open_link,
        }

    def walk(self, node: LexborNode | None) -> None:
        """Lay out a node and its later siblings, with an explicit stack: mail nests deeper than Python recurses."""
        stack: list[tuple[LexborNode, Closer, bool]] = []
        in_flex = False
        while node is not None or stack:
            if node is None:
                node, close, in_flex = stack.pop()
                if close:
                    close()
            elif (tag := node.tag or "") == "-text":
                self._add_text(node.text_content or "")
            elif (role := self._role(tag, node)) != "hidden":
                if in_flex:
                    self._next_cell()
                stack.append((node, self._openers[role](node) if role else None, in_flex))
                node, in_flex = node.child, role == "flex"
                continue
            node = node.next
        self._end_line()

    def _role(self, tag: str, node: LexborNode) -> str | None:
        role = ROLES.get(tag)
        if role == "hidden" or not (attributes := node.attributes):
            return role
        look = self._sheet.look(tag, attributes)
        if look is None or (look != "hidden" and (tag in TABLE_PARTS or tag == "a")):
            return role
        return role if look == "right" and role else look

    def _add_text(self, text: str) -> None:
        if not (self._line or self._preformatted) and text.isspace():
            return
        before, self._letters = self._letters, self._letters + len(text)
        text = self._budget.clip(text, before)
        if not self._preformatted:
            self._line.append(text)
            return
        first, *others = text.split("\n")
        self._line.append(first)
        for line in others:
            self._end_line()
            self._line.append(line)

    def _end_line(self) -> None:
        if not self._line:
            return
        line = "".join(self._line)
        self._line = []
        if self._preformatted:
            if row := split_cells(line):
                self.grid.rows.append(row)
        elif text := clean(line):
            self.grid.rows.append((text,))

    def _next_cell(self) -> None:
        self._end_line()
        self.grid.next_cell()

    def _open_block(self, node: LexborNode) -> Closer:
        self._end_line()
        return self._end_line

    def _open_cell(self, node: LexborNode) -> Closer:
        self._next_cell()
        return self._end_line

    def _open_row(self, node: LexborNode) -> Closer:
        self._end_line()
        self.grid.open_row()
        return self._close_row

    def _close_row(self) -> None:
        self._end_line()
        self.grid.close_row()

    def _open_pre(self, node: LexborNode) -> Closer:
        is_block = node.tag in ROLES

        def close() -> None:
            if is_block:
                self._end_line()
            self._preformatted -= 1

        if is_block:
            self._end_line()
        self._preformatted += 1
        return close

    def _open_right(self, node: LexborNode) -> Closer:
        self._line.append(" ")
        return None

    def _open_raised(self, node: LexborNode) -> Closer:
        line, start = self._line, len(self._line)

        def close() -> None:
            if line is not self._line or not FOOTNOTE.fullmatch("".join(line[start : start + 4]).strip()):
                return
            near = max(0, start - 4)
            cents = _cents("".join(piece[-30:] for piece in line[near:start]), "".join(line[start:]).strip())
            del line[start:]
            if cents:
                while not line[-1].strip():
                    line.pop()
                line[-1:] = [line[-1].rstrip(), cents]

        return close

    def _open_link(self, node: LexborNode) -> Closer:
        url = (node.attributes.get("href") or "").strip()
        if not url.lower().startswith(SCHEMES):
            return None
        line, start, first_row = self._line, len(self._line), len(self.grid.rows)

        def close() -> None:
            pieces = line[start : start + MAX_LINK_TEXT_LENGTH]
            if line is not self._line:
                blocks = self.grid.rows[first_row + bool(start) : first_row + 4]
                pieces = [*(pieces if start else ()), *(f" {cell} " for row in blocks for cell in row), *self._line[:4]]
            self.links.append(Link(clean("".join(pieces))[:MAX_LINK_TEXT_LENGTH], url))

        return close


def _cents(before: str, raised: str) -> str | None:
    """Return two raised digits after a whole price as its cents (`$34⁴⁷`), and None for a footnote's digits."""
    price = before.rstrip()
    if len(raised) != 2 or not raised.isdigit():
        return None
    if price.endswith((".", ",")):
        return raised if WHOLE_NUMBER.search(price[:-1]) else None
    if not (whole := WHOLE_NUMBER.search(price)):
        return None
    return ("," if (whole["thousands"] or "").startswith(".") else ".") + raised
