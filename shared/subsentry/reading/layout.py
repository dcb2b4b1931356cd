"""The rows and links of a file or of a mail's body, whatever its format."""

from collections.abc import Iterable
from dataclasses import dataclass, field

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


def lay_out_file(data: bytes, kind: Format, charset: str | None = None) -> Layout:
    if kind is Format.PDF:
        return Layout(pdf_rows(data))
    if kind is Format.DOCX:
        return Layout(docx_rows(data))
    if kind is Format.HTML:
        return Layout(*html_layout(file_text(data, charset)))
    text = decode(data, charset)
    return Layout(plain_rows(text), plain_links(text))


def lay_out_body(parts: Iterable[Part]) -> Layout:
    """Apple Mail cuts a body in pieces around its attachments, so all of the parts are read, in order."""
    body = Layout()
    plain_texts = []
    has_html = False
    for part in parts:
        text = file_text(part.data, part.parameters.get("charset")) if part.type == "text/html" else part.text()
        if part.type == "text/html" or is_html(text):
            rows, links = html_layout(text)
            if part.type == "text/plain" and part.alternative:
                body.plain_rows += rows
                continue
            has_html = has_html or bool(rows)
            body.rows += rows
            body.links += links
        else:
            (body.plain_rows if part.alternative else body.rows).extend(plain_rows(text))
            plain_texts.append(text)
    if not has_html:
        body.rows, body.plain_rows = body.plain_rows + body.rows, []
    body.links = body.links or plain_links("\n".join(plain_texts))
    return body
