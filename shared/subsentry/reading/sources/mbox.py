"""The messages of an mbox file, read in chunks so that memory stays flat however large it is."""

import codecs
import re
from collections.abc import Iterable, Iterator

from subsentry.reading import limits

# Not every program escapes a "From " in a body, so the whole line must fit, and a header must follow.
SEPARATOR = rb"""
    From[ ](?:
        [^\r\n]{0,200}?(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),?[ ]{1,2}
        (?:[A-Za-z]{3}[ ]{1,2}\d{1,2} | \d{1,2}[ ][A-Za-z]{3}[ ]\d{4})[ ]{1,2}
        \d{1,2}:\d\d[ \w:+()-]{0,40}
        \r?\n(?=[!-9;-~]{1,80}:)
    |                                       # with no date, only a header that mails begin with will do
        (?:[^\s@]{1,100}@\S{1,100} | - | MAILER-DAEMON)?[ ]{0,2}
        \r?\n(?=(?i:From|Return-Path|Received|Delivered-To|Date|Message-ID|MIME-Version|Content-Type|X-[\w-]{1,60}):)
    )
"""
FIRST = re.compile(rb"(?:" + codecs.BOM_UTF8 + rb")?\s{0,100}+" + SEPARATOR, re.VERBOSE)
NEXT = re.compile(rb"\n" + SEPARATOR, re.VERBOSE)
BLANK = re.compile(rb"(?:" + codecs.BOM_UTF8 + rb")?\s*+")
MAX_SEPARATOR_LENGTH = 512
ESCAPED = re.compile(rb"\n>(>*+From )")


def is_mbox(start: bytes) -> bool:
    return FIRST.match(start) is not None


def split_mbox(chunks: Iterable[bytes]) -> Iterator[bytes | None]:
    """Yield each message, or None for one that is over the size limit."""
    buffer = bytearray()
    dropped = 0
    for chunk in chunks:
        # A separator may have begun in the chunk before.
        searched = max(0, len(buffer) - MAX_SEPARATOR_LENGTH)
        buffer += chunk
        while separator := NEXT.search(buffer, searched):
            end = separator.start() + 1
            if dropped or not BLANK.fullmatch(buffer, 0, end):
                yield _message(bytes(buffer[:end]), dropped)
                del buffer[:end]
                dropped = end = 0
            searched = end
        if len(buffer) > limits.MAX_BYTES + 2 * MAX_SEPARATOR_LENGTH:
            dropped += len(buffer) - MAX_SEPARATOR_LENGTH
            del buffer[:-MAX_SEPARATOR_LENGTH]
    if buffer:
        yield _message(bytes(buffer), dropped)


def _message(text: bytes, dropped: int) -> bytes | None:
    separator = FIRST.match(text)
    message = text[separator.end() :] if separator else text
    # The blank line at the end belongs to the mailbox.
    if message.endswith((b"\n\n", b"\r\n\r\n")):
        message = message[:-1].removesuffix(b"\r")
    return None if dropped or len(message) > limits.MAX_BYTES else ESCAPED.sub(rb"\n\1", message)
