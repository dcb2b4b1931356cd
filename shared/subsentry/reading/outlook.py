"""An Outlook .msg file, as a mail. The same file always gives the same bytes, and so the same document id."""

import base64
import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.header import Header
from email.utils import format_datetime, quote
from typing import TYPE_CHECKING
from urllib.parse import quote as percent_encode

from subsentry.model.phrase import _
from subsentry.reading import limits
from subsentry.reading.charsets import decode
from subsentry.reading.document import Unreadable
from subsentry.reading.formats import OFFICE_BINARY
from subsentry.reading.headers import FIELD

if TYPE_CHECKING:
    from oxmsg.storage import Storage

STREAM = "__substg1.0_"
# Property ids and types, from Microsoft's MS-OXPROPS.
SUBJECT, HEADERS, SENSITIVITY = 0x0037, 0x007D, 0x0036
SENDER_NAMES, SENDER_ADDRESSES = (0x0042, 0x0C1A), (0x5D02, 0x0065, 0x5D01, 0x0C1F)
SENT, DELIVERED = 0x0039, 0x0E06
PLAIN, RTF, HTML = 0x1000, 0x1009, 0x1013
CODE_PAGE, INTERNET_CODE_PAGE = 0x3FFD, 0x3FDE
FILE_DATA, FILE_NAMES, FILE_TYPE = 0x3701, (0x3707, 0x3704, 0x3001), 0x370E
UNICODE, EIGHT_BIT, BINARY, EMBEDDED = 0x001F, 0x001E, 0x0102, 0x000D
# How many bytes come before the list of properties.
TOP_HEAD, EMBEDDED_HEAD, ATTACHMENT_HEAD = 32, 24, 8
PROPERTY = struct.Struct("<2xH4xQ")
SENSITIVITIES = {1: "Personal", 2: "Private", 3: "Company-Confidential"}
CHARSETS = {20127: "ascii", 20866: "koi8-r", 28591: "latin-1", 28592: "iso-8859-2", 28605: "iso-8859-15"}
CHARSETS |= {50220: "iso-2022-jp", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65001: "utf-8"}
EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
PLAUSIBLE_YEARS = range(1980, 2200)
MEDIA_TYPE = re.compile(r"(?!multipart/)[a-z]{1,20}/[a-z0-9.+-]{1,100}")


def is_msg(data: bytes, name: str) -> bool:
    return data.startswith(OFFICE_BINARY) and (name.lower().endswith(".msg") or _has_streams(data, name))


def msg_to_mail(data: bytes) -> bytes:
    from olefile import OleFileIO  # type: ignore[import-untyped]
    from oxmsg.storage import Storage

    try:
        with OleFileIO(io.BytesIO(data)) as file:
            limits.check_unzipped_size(sum(entry.size for entry in file.direntries if entry))
            mail = _mail(_Properties(Storage.from_ole(file), TOP_HEAD), depth=0)
    except Unreadable:
        raise
    except Exception as error:  # The libraries raise whatever the damage happens to cause.
        raise Unreadable(_("The Outlook message is damaged.")) from error
    limits.check_size(len(mail))
    return mail


def _has_streams(data: bytes, name: str) -> bool:
    return STREAM.encode("utf-16-le") in data and not name.lower().endswith((".doc", ".xls"))


class _Properties:
    """oxmsg's own `Message` cannot open an embedded message, and stops at a code page that it does not know."""

    def __init__(self, storage: "Storage", head: int) -> None:
        self.storage = storage
        self._streams = {stream.name: stream.bytes_ for stream in storage.streams}
        table = storage.properties_stream_bytes[head:]
        self.numbers: dict[int, int] = dict(PROPERTY.iter_unpack(table[: len(table) - len(table) % PROPERTY.size]))

    def integer(self, key: int) -> int:
        return self.numbers.get(key, 0) & 0xFFFFFFFF

    def binary(self, key: int, kind: int = BINARY) -> bytes:
        return self._streams.get(_stream_name(key, kind), b"")

    def text(self, key: int) -> str:
        wide = self.binary(key, UNICODE).decode("utf-16-le", "replace")
        return (wide or decode(self.binary(key, EIGHT_BIT), self.charset(CODE_PAGE))).rstrip("\0")

    def first(self, keys: tuple[int, ...]) -> str:
        return next(filter(None, map(self.text, keys)), "")

    def charset(self, key: int) -> str | None:
        page = self.integer(key) or self.integer(INTERNET_CODE_PAGE)
        return CHARSETS.get(page, f"cp{page}") if page else None


def _stream_name(key: int, kind: int) -> str:
    return f"{STREAM}{key:04X}{kind:04X}"


def _mail(message: _Properties, depth: int) -> bytes:
    limits.check_nesting(depth)
    body = _multipart("alternative", f"body-{depth}", list(_bodies(message)))
    attachments = [_attachment(each, depth) for each in message.storage.iter_attachment_storages()]
    return _head(message) + _multipart("mixed", f"mail-{depth}", [body, *attachments])


def _head(message: _Properties) -> bytes:
    """The header that it arrived with, if it did, and whatever that lacks from Outlook's own properties."""
    arrived = FIELD.findall(message.text(HEADERS).replace("\r", "").encode())
    fields = [(name, value) for name, value in arrived if not name.lower().startswith((b"content-", b"mime-"))]
    present = {name.decode().lower() for name, _value in fields}
    own = {
        "From": _sender(message),
        "Subject": _encoded(message.text(SUBJECT)),
        "Date": _date(message),
        "Sensitivity": SENSITIVITIES.get(message.integer(SENSITIVITY), ""),
        "MIME-Version": "1.0",
    }
    fields += [(key.encode(), f" {text}".encode()) for key, text in own.items() if text and key.lower() not in present]
    return b"".join(b"%s:%s\n" % field for field in fields)


def _sender(message: _Properties) -> str:
    # Within one Exchange server, the address is a directory path.
    address = next((text for text in map(message.text, SENDER_ADDRESSES) if "@" in text), "")
    name = " ".join(message.first(SENDER_NAMES).split())
    shown = f'"{quote(name)}"' if name and name.isascii() else _encoded(name)
    return f"{shown} <{''.join(address.split())}>".strip() if address else shown


def _encoded(text: str) -> str:
    line = " ".join(text.split())
    return line if line.isascii() else Header(line, "utf-8").encode()


def _date(message: _Properties) -> str:
    """Outlook writes the year 1601 or 4501 for no date."""
    for key in (SENT, DELIVERED):
        with suppress(OverflowError):
            moment = EPOCH + timedelta(microseconds=message.numbers.get(key, 0) // 10)
            if moment.year in PLAUSIBLE_YEARS:
                return format_datetime(moment)
    return ""


def _bodies(message: _Properties) -> Iterator[bytes]:
    html = message.text(HTML) or decode(message.binary(HTML), message.charset(INTERNET_CODE_PAGE)).rstrip("\0")
    plain = message.text(PLAIN)
    if not (html or plain.strip()) and (rich := message.binary(RTF)):
        plain = _rtf_text(rich)
    if plain or not html:
        yield _part("text/plain; charset=utf-8", plain.encode(errors="replace"))
    if html:
        yield _part("text/html; charset=utf-8", html.encode())


def _rtf_text(packed: bytes) -> str:
    from compressed_rtf import decompress  # type: ignore[import-untyped]
    from striprtf.striprtf import rtf_to_text

    text: str = rtf_to_text(decompress(packed).decode("cp1252", "replace"), errors="replace")  # type: ignore[no-untyped-call]
    # RTF writes a character outside the basic plane as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").rstrip("\0")


def _attachment(storage: "Storage", depth: int) -> bytes:
    attachment = _Properties(storage, ATTACHMENT_HEAD)
    for inner in storage.storages:
        is_message = any(stream.name.startswith(STREAM) for stream in inner.streams)
        if inner.name == _stream_name(FILE_DATA, EMBEDDED) and is_message:
            return b"Content-Type: message/rfc822\n\n" + _mail(_Properties(inner, EMBEDDED_HEAD), depth + 1)
    kind, data = attachment.text(FILE_TYPE).lower(), attachment.binary(FILE_DATA)
    # A signed message is kept whole, as MIME, in its only attachment.
    if kind == "multipart/signed":
        return data
    disposition = f"Content-Disposition: attachment; filename*=utf-8''{percent_encode(attachment.first(FILE_NAMES))}\n"
    is_plain_file = MEDIA_TYPE.fullmatch(kind) and not kind.startswith("message/")
    return disposition.encode() + _part(kind if is_plain_file else "application/octet-stream", data)


def _part(kind: str, data: bytes) -> bytes:
    return f"Content-Type: {kind}\nContent-Transfer-Encoding: base64\n\n".encode() + base64.encodebytes(data)


def _multipart(kind: str, label: str, parts: list[bytes]) -> bytes:
    if len(parts) == 1:
        return parts[0]
    boundary = f"=_{label}_=".encode()
    body = b"".join(b"\n--%s\n%s" % (boundary, part) for part in parts)
    return b'Content-Type: multipart/%s; boundary="%s"\n%s\n--%s--\n' % (kind.encode(), boundary, body, boundary)
