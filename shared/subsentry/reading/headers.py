"""A mail's own header fields, decoded from the raw bytes."""

import binascii
import re
from dataclasses import dataclass
from itertools import groupby

from subsentry.reading.charsets import decode
from subsentry.reading.rows import clean

BLANK_LINE = re.compile(rb"\n\r{0,2}\n")
FIELD = re.compile(rb"^([!-9;-~]{1,80})[ \t]?:(.*(?:\n[ \t].*)*+)", re.MULTILINE)
ENCODED_WORD = re.compile(rb"=\?([\w.:-]{1,40})(?:\*[\w-]{1,20})?\?([BbQq])\?([^?]*)\?=")
CHARSET = re.compile(rb"""charset\s?=\s?["']?([\w.:-]{1,40})""", re.IGNORECASE)
LONGEST_FIELD = 8192


@dataclass(frozen=True, slots=True)
class Headers:
    fields: dict[str, bytes]
    """The first of each, by lower-case name."""
    charset: str | None
    """The body's, which is the best hint for raw bytes in a header."""

    @classmethod
    def parse(cls, mail: bytes) -> "Headers":
        head = head_of(mail)
        found = FIELD.findall(head)
        charset = None if head.isascii() and b"\x1b" not in head else CHARSET.search(mail, 0, 16 * LONGEST_FIELD)
        fields = {name.decode().lower(): value for name, value in reversed(found)}
        return cls(fields, charset[1].decode() if charset else None)

    def get(self, name: str) -> str:
        """One line of text; empty if the field is missing."""
        value = self.fields.get(name, b"")[:LONGEST_FIELD]
        return clean(self._decoded(value) if b"=?" in value else decode(value, self.charset))

    def _decoded(self, value: bytes) -> str:
        # A character may be split over two encoded words, so neighbours are joined before they are decoded.
        runs = groupby(self._pieces(value), key=lambda piece: piece[0])
        return "".join(decode(b"".join(data for _, data in run), charset or self.charset) for charset, run in runs)

    @staticmethod
    def _pieces(value: bytes) -> list[tuple[str | None, bytes]]:
        pieces: list[tuple[str | None, bytes]] = []
        end = 0
        for word in ENCODED_WORD.finditer(value):
            if (between := value[end : word.start()]).strip():
                pieces.append((None, between))
            pieces.append((word[1].decode().lower(), _word_bytes(word[2], word[3])))
            end = word.end()
        return [*pieces, (None, value[end:])]


def head_of(mail: bytes) -> bytes:
    blank = BLANK_LINE.search(mail)
    return mail[: blank.start()] if blank else mail


def _word_bytes(encoding: bytes, text: bytes) -> bytes:
    if encoding in b"Qq":
        return binascii.a2b_qp(text, header=True)
    try:
        return binascii.a2b_base64(text + b"==")
    except binascii.Error:
        return text
