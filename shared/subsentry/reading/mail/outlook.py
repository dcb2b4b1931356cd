"""Convert an Outlook .msg file to MIME. The same file always gives the same bytes, and so the same document id."""

import codecs
import io
import re
import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email import message_from_bytes
from email.message import EmailMessage
from email.policy import SMTPUTF8
from email.utils import format_datetime
from typing import Any

from subsentry.model import _
from subsentry.model.bounds import is_plausible
from subsentry.reading import limits
from subsentry.reading.document import Unreadable, refusing_damage
from subsentry.reading.formats.detect import OFFICE_BINARY
from subsentry.reading.mail.mime import parse_mail

POLICY = SMTPUTF8.clone(refold_source="none")
STREAM, ATTACHMENT, PROPERTIES = "__substg1.0_", "__attach_version1.0_", "__properties_version1.0"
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
MEDIA_TYPE = re.compile(r"(?!multipart/|message/)[a-z]{1,20}/[a-z0-9.+-]{1,100}")


def is_msg(data: bytes, name: str) -> bool:
    name = name.lower()
    if not data.startswith(OFFICE_BINARY):
        return False
    return name.endswith(".msg") or (STREAM.encode("utf-16-le") in data and not name.endswith((".doc", ".xls")))


def msg_to_mail(data: bytes) -> bytes:
    from olefile import OleFileIO  # type: ignore[import-untyped]

    with refusing_damage(_("The Outlook message is damaged.")), OleFileIO(io.BytesIO(data)) as file:
        limits.check_unzipped_size(sum(entry.size for entry in file.direntries if entry))
        mail = _mail(_Storage(file, [], TOP_HEAD)).as_bytes()
    limits.check_size(len(mail))
    return mail


class _Storage:
    """The properties of one message or attachment: a folder inside the file."""

    def __init__(self, file: Any, path: list[str], head: int) -> None:
        self.file, self.path = file, path
        table = file.openstream([*path, PROPERTIES]).read()[head:]
        self.numbers: dict[int, int] = dict(PROPERTY.iter_unpack(table[: len(table) - len(table) % PROPERTY.size]))

    def path_to(self, key: int, kind: int) -> list[str]:
        return [*self.path, f"{STREAM}{key:04X}{kind:04X}"]

    def integer(self, key: int) -> int:
        return self.numbers.get(key, 0) & 0xFFFFFFFF

    def binary(self, key: int, kind: int = BINARY) -> bytes:
        path = self.path_to(key, kind)
        return self.file.openstream(path).read() if self.file.exists(path) else b""

    def text(self, key: int) -> str:
        wide = self.binary(key, UNICODE).decode("utf-16-le", "replace")
        return (wide or self.binary(key, EIGHT_BIT).decode(self.charset(CODE_PAGE), "replace")).rstrip("\0")

    def first(self, keys: tuple[int, ...]) -> str:
        return next(filter(None, map(self.text, keys)), "")

    def charset(self, key: int) -> str:
        page = self.integer(key) or self.integer(INTERNET_CODE_PAGE)
        with suppress(LookupError):
            return codecs.lookup(CHARSETS.get(page, f"cp{page}")).name
        return "cp1252"

    def attachments(self) -> list["_Storage"]:
        folders = self.file.listdir(streams=False, storages=True)
        inside = (path for path in folders if path[:-1] == self.path and path[-1].startswith(ATTACHMENT))
        return [_Storage(self.file, path, ATTACHMENT_HEAD) for path in inside]


def _mail(message: _Storage) -> EmailMessage:
    limits.check_nesting(len(message.path) // 2)
    mail = EmailMessage(POLICY)
    for name, value in _headers(message).items():
        mail.set_raw(name, " ".join(value.split()))
    html = message.text(HTML) or message.binary(HTML).decode(message.charset(INTERNET_CODE_PAGE), "replace")
    plain = message.text(PLAIN)
    if not (html or plain.strip()) and (rich := message.binary(RTF)):
        plain = _rtf_text(rich)
    mail.set_content(plain, cte="base64")
    if html:
        mail.add_alternative(html.rstrip("\0"), subtype="html", cte="base64")
    for attachment in message.attachments():
        _attach(mail, attachment)
    # Left to itself, the library would draw boundaries at random.
    for number, part in enumerate(mail.walk()):
        if part.get_content_maintype() == "multipart":
            part.set_boundary(f"=_{len(message.path)}_{number}_=")
    return mail


def _headers(message: _Storage) -> dict[str, str]:
    """Return the header that it arrived with, if any, filled in from Outlook's own properties."""
    # Within one Exchange server, the address is a directory path.
    address = next((f"<{text}>" for text in map(message.text, SENDER_ADDRESSES) if "@" in text), "")
    fields = {
        "from": f"{message.first(SENDER_NAMES)} {address}".strip(),
        "subject": message.text(SUBJECT),
        "date": _date(message),
        "sensitivity": SENSITIVITIES.get(message.integer(SENSITIVITY), ""),
    }
    with suppress(Unreadable):
        arrived = re.sub(r"(?im)^(?:content-|mime-|microsoft mail).*\n?(?:[ \t].*\n?)*", "", message.text(HEADERS))
        fields |= {name: values[0] for name, values in parse_mail(arrived.lstrip().encode()).headers.items()}
    return {name.title(): value for name, value in fields.items() if value and name != "content-type"}


def _date(message: _Storage) -> str:
    """Format the time of sending or delivery. Outlook writes the year 1601 or 4501 for none."""
    for key in (SENT, DELIVERED):
        with suppress(OverflowError):
            if is_plausible(moment := EPOCH + timedelta(microseconds=message.numbers.get(key, 0) // 10)):
                return format_datetime(moment)
    return ""


def _rtf_text(packed: bytes) -> str:
    from compressed_rtf import decompress  # type: ignore[import-untyped]
    from striprtf.striprtf import rtf_to_text

    text: str = rtf_to_text(decompress(packed).decode("cp1252", "replace"), errors="replace")  # type: ignore[no-untyped-call]
    # RTF writes a character outside the basic plane as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").rstrip("\0")


def _attach(mail: EmailMessage, attachment: _Storage) -> None:
    embedded = attachment.path_to(FILE_DATA, EMBEDDED)
    kind, data = attachment.text(FILE_TYPE).lower(), attachment.binary(FILE_DATA)
    if attachment.file.exists([*embedded, PROPERTIES]):
        mail.add_attachment(_mail(_Storage(attachment.file, embedded, EMBEDDED_HEAD)))
    elif kind == "multipart/signed":  # A signed message is kept whole, as MIME, in its only attachment.
        mail.make_mixed()
        mail.attach(message_from_bytes(data, policy=POLICY))
    else:
        maintype, subtype = (kind if MEDIA_TYPE.fullmatch(kind) else "application/octet-stream").split("/")
        mail.add_attachment(data, maintype, subtype, filename=" ".join(attachment.first(FILE_NAMES).split()))
