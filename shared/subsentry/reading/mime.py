"""A mail taken apart into headers and parts, with nothing laid out yet."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from itertools import islice
from typing import cast

from fast_mail_parser import ParseError, parse_email_tree

from subsentry.reading import limits
from subsentry.reading.charsets import decode
from subsentry.reading.formats import file_text
from subsentry.reading.headers import Headers, head_of
from subsentry.reading.plain import unflow

ATTACHED_MAIL = ("message/rfc822", "message/global")
MEDIA = ("image/", "audio/", "video/", "font/")
# The fast parser's time grows with the square of their number.
MOST_ENCODED_WORDS = 5000
MOST_PASSED_BYTES = 1000 * limits.MEGABYTE
# An attached mail is also copied.
ATTACHED_MAIL_WEIGHT = 5
LONGEST_PARAMETERS, MOST_CONTENT_FIELDS = 2000, 10
# The fields, and the blank line after them if there is one.
HEAD = re.compile(rb"(?:[!-9;-~]{1,200}[ \t]?:.*+(?:\n[ \t].*+)*+\n?)*+(?:\r?\n)?")
CONTENT_FIELD = re.compile(rb"(?im)^(content-(?:type|disposition|transfer-encoding))[ \t]?:(.*(?:\n[ \t].*)*+)")
PARAMETER = re.compile(r"""\b(charset|format|delsp)\s?=\s?["']?([\w.:-]+)""")
PADDED_START = re.compile(rb"(?:[^\n]*+(?:(?<=[ \t])|(?<=[ \t\r]\r))\n){3}")
PADDING = re.compile(rb"(?<![ \t])[ \t]++(?=\r?\n)|\r(?=\r\n)")
# A line that is neither a field nor the indented rest of one.
STRAY_LINE = re.compile(rb"\n(?![!-9;-~]{1,80}[ \t]?:|[ \t])")


@dataclass(frozen=True, slots=True)
class Part:
    type: str
    parameters: dict[str, str]
    name: str
    attached: bool
    alternative: bool
    """It is one of several versions of the same text."""
    depth: int
    data: bytes

    @property
    def is_body(self) -> bool:
        return self.type in ("text/plain", "text/html") and not self.attached

    def text(self) -> str:
        if self.type == "text/html":
            return file_text(self.data, self.parameters.get("charset"))
        text = decode(self.data, self.parameters.get("charset"))
        if self.parameters.get("format") == "flowed" and self.type == "text/plain":
            return unflow(text, delete_space=self.parameters.get("delsp") == "yes")
        return text


@dataclass(frozen=True, slots=True)
class Mail:
    headers: Headers
    parts: tuple[Part, ...]
    """In order, without pictures or sound. An attached mail is one part, holding its own bytes."""


def parse_mail(data: bytes, depth: int = 0) -> Mail:
    """`depth` is how far down in other mails this one is."""
    if len(data) > limits.MOST_LINES:
        limits.check_lines(data.count(b"\n"))
    data = _without_padding(data)
    head = head_of(data)
    limits.check_header(head.count(b"\n"))
    data = _fold_stray_lines(data, head)
    headers = Headers.parse(data)
    if _suits_fast_parser(data):
        with suppress(ParseError):
            return Mail(headers, _fast_parts(data, depth))
    return Mail(headers, tuple(_lenient_parts(data, depth)))


def _suits_fast_parser(data: bytes) -> bool:
    """It cannot be stopped at a limit, and goes through the whole mail again for each level of nesting."""
    if len(data) < 8 * MOST_ENCODED_WORDS:
        return True
    if data.count(b"=?") > MOST_ENCODED_WORDS:
        return False
    if len(data) < limits.MEGABYTE:
        return True
    levels = data.count(b"\n--") + ATTACHED_MAIL_WEIGHT * data.lower().count(b"message/")
    return levels * len(data) <= MOST_PASSED_BYTES


def _without_padding(data: bytes) -> bytes:
    """Copied from a terminal, each line ends in spaces. Saved as text on Windows, it may end in two returns."""
    return PADDING.sub(b"", data) if PADDED_START.match(data) else data


def _fold_stray_lines(data: bytes, head: bytes) -> bytes:
    """A badly wrapped field would end the header early, and the body's type and encoding would be lost."""
    end = head.lower().rfind(b"\ncontent-")
    if end < 0 or not STRAY_LINE.search(data, 0, end):
        return data
    return STRAY_LINE.sub(b"\n ", data[:end]) + data[end:]


def _fast_parts(data: bytes, depth: int) -> tuple[Part, ...]:
    parts = []
    count, is_ascii = 0, data.isascii()
    stack = [(parse_email_tree(data, mode="lazy"), depth, False)]
    while stack:
        node, level, alternative = stack.pop()
        limits.check_nesting(level)
        kind = node.content_type.lower()
        if kind.startswith("multipart/"):
            if not node.children:
                raise ParseError("the boundary is missing")
            count += len(node.children)
            limits.check_parts(count)
            alternative = alternative or kind == "multipart/alternative"
            stack += [(child, level + 1, alternative) for child in reversed(node.children)]
        elif _is_wanted(kind, node.filename):
            attached = _is_attached(node.disposition, node.filename, level == depth or alternative)
            fields = {name.lower(): values[0] for name, values in node.headers.items()}
            _check_encoding(fields.get("content-transfer-encoding", ""), is_ascii)
            parameters = _parameters(fields.get("content-type", ""))
            parts.append(Part(kind, parameters, node.filename, attached, alternative, level, node.content or b""))
    return tuple(parts)


def _check_encoding(encoding: str, is_ascii: bool) -> None:
    """The fast parser does not know `base64 `, and drops a `€` that quoted-printable text holds unquoted."""
    if encoding != encoding.strip() or (not is_ascii and encoding.lower() == "quoted-printable"):
        raise ParseError("the part would be decoded wrongly")


def _lenient_parts(data: bytes, depth: int) -> Iterator[Part]:
    """It survives damage, and stops as soon as it passes a limit."""
    count = 0
    stack = [(data, depth, False, "text/plain")]
    while stack:
        data, level, alternative, default_type = stack.pop()
        limits.check_nesting(level)
        node, body = _split_head(data)
        node.set_default_type(default_type)
        kind = node.get_content_type()
        if kind.startswith("multipart/") and (children := _children(body, node.get_boundary())):
            count += len(children)
            limits.check_parts(count)
            alternative = alternative or kind == "multipart/alternative"
            default_type = ATTACHED_MAIL[0] if kind == "multipart/digest" else "text/plain"
            stack += [(child, level + 1, alternative, default_type) for child in reversed(children)]
            continue
        name = Headers({"name": (node.get_filename() or "").encode(errors="replace")}, None).get("name")
        if _is_wanted(kind, name):
            attached = _is_attached(node.get_content_disposition(), name, level == depth or alternative)
            kind = "text/plain" if kind.startswith("multipart/") else kind
            parameters = _parameters(str(node.get("content-type", "")))
            yield Part(kind, parameters, name, attached, alternative, level, _decoded(node, body))


def _split_head(data: bytes) -> tuple[Message, bytes]:
    """The fields that describe the content, and the content."""
    head = HEAD.match(data)
    end = head.end() if head else 0
    node = Message()
    for name, value in islice(map(re.Match.groups, CONTENT_FIELD.finditer(data, 0, end)), MOST_CONTENT_FIELDS):
        # The time to split a field's parameters grows with the square of its length.
        node[name.decode()] = " ".join(decode(value[:LONGEST_PARAMETERS]).split())
    return node, data[end:]


def _children(body: bytes, boundary: str | None) -> list[bytes]:
    """One more than the limit at most. The closing boundary may be missing."""
    if boundary is None:
        return []
    delimiter = re.compile(rb"\n--%s(--)?[ \t\r]*+(?=\n|\Z)" % re.escape(boundary.encode(errors="replace")))
    children: list[bytes] = []
    body, start = b"\n" + body, None
    for line in islice(delimiter.finditer(body), limits.MOST_PARTS + 1):
        if start is not None:
            children.append(body[start : line.start()].removesuffix(b"\r"))
        if line[1]:
            return children
        start = line.end() + 1
    return children if start is None else [*children, body[start:]]


def _decoded(node: Message, body: bytes) -> bytes:
    if node.get("content-transfer-encoding", "8bit").lower() in ("7bit", "8bit", "binary"):
        return body
    node.set_payload(body.decode("ascii", "surrogateescape"))
    return cast(bytes, node.get_payload(decode=True))


def _parameters(content_type: str) -> dict[str, str]:
    return dict(PARAMETER.findall(content_type.lower()))


def _is_wanted(kind: str, name: str) -> bool:
    return not kind.startswith(MEDIA) or name.lower().endswith(".pdf")


def _is_attached(disposition: str | None, name: str, in_place_of_body: bool) -> bool:
    return (disposition or "").lower() == "attachment" or (bool(name) and not in_place_of_body)
