"""The rows and links of a file or of a mail's body, whatever its format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import unescape

from subsentry.reading.budget import Budget
from subsentry.reading.document import Link, Row
from subsentry.reading.formats.charsets import decode
from subsentry.reading.formats.detect import Format, is_html
from subsentry.reading.formats.docx import docx_rows
from subsentry.reading.formats.html import html_layout
from subsentry.reading.formats.pdf import pdf_rows
from subsentry.reading.formats.plain import plain_links, plain_rows

# A style sheet, or any tag. Whatever this leaves in, such as hidden text, can only get a mail past screening.
MARKUP = re.compile(r"<(?:style\b[^>]*+>[^<]*+</style|[a-zA-Z/!])[^>]*+>")
# Python refuses to convert a number of thousands of digits.
ENDLESS_ENTITY = re.compile(r"&#\d{100,}")
# Text saved from a terminal keeps these.
COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,40}m")


@dataclass(slots=True)
class Layout:
    rows: list[Row] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    plain_rows: list[Row] = field(default_factory=list)
    is_cut: bool = False
    """It was too long, and this is its start."""


def lay_out_file(data: bytes, kind: Format, budget: Budget) -> Layout:
    budget.start_part()
    if kind is Format.PDF:
        layout = Layout(pdf_rows(data, budget))
    elif kind is Format.DOCX:
        layout = Layout(docx_rows(data, budget))
    elif kind is Format.HTML:
        layout = Layout(*html_layout(decode(data), budget))
    else:
        layout = _lay_out_text(COLOUR_CODE.sub("", decode(data)), budget)
    return replace(layout, is_cut=budget.ran_out)


def lay_out_body(html: Sequence[str], plain: Sequence[str], has_alternatives: bool, budget: Budget) -> Layout:
    """Lay out a mail's body: its HTML if that has text, else its plain text. Apple Mail cuts a body in pieces."""
    budget.start_part()
    rich = _joined([Layout(*html_layout(text, budget)) for text in html])
    bare = _joined([Layout(*html_layout(t, budget)) if is_html(t) else _lay_out_text(t, budget) for t in plain])
    rows, plain_rows = (rich.rows, bare.rows) if has_alternatives and rich.rows else (bare.rows + rich.rows, [])
    return Layout(rows, rich.links or bare.links, plain_rows, budget.ran_out)


def words_in(body: str, *, as_html: bool) -> str:
    """Return all the words of a body, at a fraction of the cost of laying it out."""
    if as_html or is_html(body):
        # The last mark ends any tag left open, which would be searched to the end again and again.
        return unescape(ENDLESS_ENTITY.sub("", MARKUP.sub("", f"{body}>")))
    return body.replace(">", "")  # A forward's quote marks may stand inside a phrase.


def _lay_out_text(text: str, budget: Budget) -> Layout:
    text = budget.clip(text)
    return Layout(budget.take(plain_rows(text)), plain_links(text))


def _joined(parts: Sequence[Layout]) -> Layout:
    return Layout([row for part in parts for row in part.rows], [link for part in parts for link in part.links])
