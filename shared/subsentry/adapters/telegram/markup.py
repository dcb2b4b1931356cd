"""Render spans as Telegram's HTML, and measure them against the limits of one message."""

import re
from html import escape
from operator import add, le
from typing import NamedTuple

from subsentry.model import Span

_WEB_LINK = re.compile(r"https?://[^\s/?#]\S*", re.IGNORECASE)
_MAX_LINK_LENGTH = 4000
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Size(NamedTuple):
    units: int = 0
    """The length of the text as shown, in UTF-16 code units."""
    raw_bytes: int = 0
    entities: int = 0
    entity_bytes: int = 0
    buttons: int = 0

    def plus(self, other: "Size") -> "Size":
        return Size(*map(add, self, other))

    def fits(self) -> bool:
        return all(map(le, self, MAX_SIZE))


# Telegram silently drops formatting past the 100th entity, and refuses about 9,500 bytes of entity data.
MAX_SIZE = Size(units=4096, raw_bytes=32_768, entities=100, entity_bytes=8000, buttons=96)
_ENTITY_OVERHEAD = 16


def encodable(text: str) -> str:
    """Replace lone surrogates, which JSON and badly decoded mail can carry, and UTF-8 cannot."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def cleaned(span: Span) -> Span:
    """Return the span as Telegram can show it: only web links, and code never inside other formatting."""
    text, url = encodable(span.text), encodable(span.url or "").strip()
    if not text.strip():
        return Span(text)
    if _WEB_LINK.fullmatch(url) and len(escape(url).encode()) <= _MAX_LINK_LENGTH:
        return Span(text, bold=span.bold, url=url)
    return Span(text, bold=span.bold and not span.code, code=span.code)


def to_html(span: Span) -> str:
    html = escape(span.text, quote=False)
    if span.code:
        html = f"<code>{html}</code>"
    if span.bold:
        html = f"<b>{html}</b>"
    return f'<a href="{escape(span.url)}">{html}</a>' if span.url else html


def to_plain(span: Span) -> str:
    return f"{span.text} ({span.url})" if span.url and span.url != span.text else span.text


def size_of(span: Span) -> Size:
    entities = span.bold + span.code + bool(span.url)
    entity_bytes = entities * _ENTITY_OVERHEAD + len((span.url or "").encode())
    return Size(units(span.text), len(to_html(span).encode()), entities, entity_bytes)
