"""Apple Mail's files: a byte count, the mail, and a property list. Attachments may be kept beside them."""

import base64
import re
from collections.abc import Iterator
from email import message_from_bytes
from email.errors import MessageError
from email.message import Message
from email.policy import compat32
from pathlib import Path

from subsentry.reading import limits
from subsentry.reading.formats.detect import SAMPLE, bare_mail

BYTE_COUNT = re.compile(rb"\d{1,12}[ \t\r]*+\n")
PROPERTY_LIST = re.compile(rb"<\?xml[^>]{0,100}>\s{0,9}(?:<!DOCTYPE plist|<plist)")
PARTIAL = ".partial.emlx"
DETACHED = "X-Apple-Content-Length"


def without_wrapping(data: bytes, name: str) -> bytes:
    """Return the mail inside an .emlx file, and any other file as it is."""
    has_list = data[-SAMPLE:].rstrip().endswith(b"</plist>")
    if not (has_list or name.lower().endswith(".emlx")):
        return data
    text = bare_mail(data)
    if not (count := BYTE_COUNT.match(text)):
        return data
    # The count is wrong once line ends have been converted, so the list marks the end.
    end = text.rfind(b"<?xml")
    return text[count.end() : end if end > 0 and PROPERTY_LIST.match(text, end) else None]


def with_attachments(mail: bytes, path: Path) -> bytes:
    """Put back what Apple Mail moved from Messages/7.partial.emlx to Attachments/7/<number of the part>/."""
    folder = path.absolute().parent.parent / "Attachments" / path.name[: -len(PARTIAL)]
    room = limits.MAX_BYTES - len(mail)
    if not folder.is_dir():
        return mail
    try:
        message = message_from_bytes(mail)
        for number, part in _detached_parts(message, ()):
            file = next((file for file in sorted((folder / number).glob("[!.]*")) if file.is_file()), None)
            # An attachment that stays empty is reported when the mail is read.
            if file and (needed := file.stat().st_size * 7 // 5) <= room:
                room -= needed
                _fill(part, file.read_bytes())
        return message.as_bytes(policy=compat32.clone(max_line_length=0))
    except (OSError, ValueError, MessageError, RecursionError):
        return mail


def _detached_parts(part: Message, number: tuple[int, ...]) -> Iterator[tuple[str, Message]]:
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for position, child in enumerate(part.get_payload(), 1):
            assert isinstance(child, Message)
            yield from _detached_parts(child, (*number, position))
    elif DETACHED in part and part.get_content_maintype() not in ("image", "audio", "video"):
        yield ".".join(map(str, number or (1,))), part


def _fill(part: Message, data: bytes) -> None:
    del part[DETACHED], part["Content-Transfer-Encoding"]
    if part.get_content_maintype() == "message":
        part.set_payload([message_from_bytes(data)])
        return
    part["Content-Transfer-Encoding"] = "base64"
    part.set_payload(base64.encodebytes(data).decode())
