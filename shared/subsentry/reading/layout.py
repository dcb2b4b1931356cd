"""The rows and links of a file or of a mail's body, whatever its format."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from subsentry.reading.allowance import Allowance
from subsentry.reading.charsets import decode
from subsentry.reading.document import Link, Row
from subsentry.reading.docx import docx_rows
from subsentry.reading.formats import Format, file_text, is_html
from subsentry.reading.html import html_layout
from subsentry.reading.mime import Part
from subsentry.reading.pdf import pdf_rows
from subsentry.reading.plain import plain_links, plain_rows


@dataclass(slots=True)
class Layout:
    rows: list[Row] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    plain_rows: list[Row] = field(default_factory=list)
    is_cut: bool = False
    """It was too long, and this is its start."""


def lay_out_file(data: bytes, kind: Format, allowance: Allowance, charset: str | None = None) -> Layout:
    allowance.start_part()
    if kind is Format.PDF:
        layout = Layout(pdf_rows(data, allowance))
    elif kind is Format.DOCX:
        layout = Layout(docx_rows(data, allowance))
    elif kind is Format.HTML:
        layout = Layout(*html_layout(file_text(data, charset), allowance))
    else:
        text = allowance.clip(decode(data, charset))
        layout = Layout(allowance.take(plain_rows(text)), plain_links(text))
    return replace(layout, is_cut=allowance.ran_out)


def lay_out_body(parts: Iterable[Part], allowance: Allowance) -> Layout:
    """Apple Mail cuts a body in pieces around its attachments, so all of the parts are read, in order."""
    body = Layout()
    plain_texts = []
    has_html = False
    allowance.start_part()
    for part in parts:
        text = part.text()
        if part.type == "text/html" or is_html(text):
            rows, links = html_layout(text, allowance)
            if part.type == "text/plain" and part.alternative:
                body.plain_rows += rows
                continue
            has_html = has_html or bool(rows)
            body.rows += rows
            body.links += links
        else:
            text = allowance.clip(text)
            (body.plain_rows if part.alternative else body.rows).extend(allowance.take(plain_rows(text)))
            plain_texts.append(text)
    if not has_html:
        body.rows, body.plain_rows = body.plain_rows + body.rows, []
    body.links = body.links or plain_links("\n".join(plain_texts))
    body.is_cut = allowance.ran_out
    return body
