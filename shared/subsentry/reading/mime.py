"""A mail taken apart into headers and parts, with nothing laid out yet."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email import message_from_bytes
from email.message import Message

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
LONGEST_PARAMETERS = 2000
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
    if len(data) < 8 * MOST_ENCODED_WORDS or data.count(b"=?") <= MOST_ENCODED_WORDS:
        with suppress(ParseError):
            return Mail(headers, _fast_parts(data, depth))
    return Mail(headers, tuple(_lenient_parts(message_from_bytes(data, _LenientPart), depth)))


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


class _LenientPart(Message):
    """For the standard parser, which is slower but survives damage. It is stopped as soon as it passes a limit."""

    level = 0
    root: "_LenientPart | None" = None
    descendants = 0

    def attach(self, payload: "Message | str") -> None:
        assert isinstance(payload, _LenientPart)
        payload.root = root = self if self.root is None else self.root
        payload.level = self.level + 1
        root.descendants += 1
        limits.check_nesting(payload.level)
        limits.check_parts(root.descendants)
        super().attach(payload)

    def set_raw(self, name: str, value: str) -> None:
        """The time to split a field's parameters grows with the square of its length."""
        super().set_raw(name, value[:LONGEST_PARAMETERS].rstrip())

    def get_content_maintype(self) -> str:
        """The parser would open an attached mail, and its exact bytes would be gone."""
        return super().get_content_maintype().replace("message", "application")


def _lenient_parts(node: Message, depth: int, alternative: bool = False, alone: bool = True) -> Iterator[Part]:
    limits.check_nesting(depth)
    kind = node.get_content_type()
    if node.is_multipart():
        for child in node.get_payload():
            assert isinstance(child, Message)
            yield from _lenient_parts(child, depth + 1, alternative or kind == "multipart/alternative", alone=False)
        return
    name = Headers({"name": (node.get_filename() or "").encode(errors="replace")}, None).get("name")
    data = node.get_payload(decode=True)
    if _is_wanted(kind, name) and isinstance(data, bytes):
        attached = _is_attached(node.get_content_disposition(), name, alone or alternative)
        kind = "text/plain" if kind.startswith("multipart/") else kind
        yield Part(kind, _parameters(str(node.get("content-type", ""))), name, attached, alternative, depth, data)


def _parameters(content_type: str) -> dict[str, str]:
    return dict(PARAMETER.findall(content_type.lower()))


def _is_wanted(kind: str, name: str) -> bool:
    return not kind.startswith(MEDIA) or name.lower().endswith(".pdf")


def _is_attached(disposition: str | None, name: str, in_place_of_body: bool) -> bool:
    return (disposition or "").lower() == "attachment" or (bool(name) and not in_place_of_body)
