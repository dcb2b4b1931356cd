"""Detect a file's format, by its content first and its name second."""

import codecs
import re
from enum import StrEnum

from subsentry.model import _
from subsentry.reading.document import Unreadable

UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
OFFICE_BINARY = b"\xd0\xcf\x11\xe0"
OUTLOOK_STORE = b"!BDN"
BLANK_LINE = re.compile(rb"\n\r?\n")
FIELD = re.compile(rb"^([!-9;-~]{1,80})[ \t]?:(.*(?:\n[ \t].*)*+)", re.MULTILINE)
CONTROL = re.compile(rb"[\x00-\x08\x10-\x19\x1c-\x1f]")
HTML_START = re.compile(r"\s*+<(?:!doctype html|\?xml[^>]{0,200}>\s*+<(?:!doctype )?html|html|head|body)", re.I)
HTML_TAG = re.compile(r"</(?:div|p|td|table|span|body|h\d)>|<br ?/?>", re.IGNORECASE)
# Fields that a person might type or paste, and those that only a mail program writes.
SHOWN_FIELDS = frozenset({b"from", b"to", b"cc", b"reply-to", b"subject", b"date"})
TRANSPORT_FIELDS = frozenset({b"message-id", b"mime-version", b"content-type", b"return-path", b"delivered-to"})
PICTURE = re.compile(rb"(?P<png>\x89PNG)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)", re.DOTALL)
SAMPLE = 4096
HEAD_SAMPLE = 64 * SAMPLE


class Format(StrEnum):
    MAIL = ".eml"
    PDF = ".pdf"
    DOCX = ".docx"
    HTML = ".html"
    TEXT = ".txt"


def sniff(data: bytes, name: str) -> Format:
    name = name.lower()
    if not data.removeprefix(codecs.BOM_UTF8).strip():
        raise Unreadable(_("It is empty."))
    refuse_outlook_store(data, name)
    if _is_mail(bare_mail(data[:HEAD_SAMPLE]), named_so=name.endswith(".eml")):
        return Format.MAIL
    if data.find(b"%PDF-", 0, 1024) >= 0:
        return Format.PDF
    if data.startswith(b"PK") and (b"word/document" in data or name.endswith(".docx")):
        return Format.DOCX
    if name.endswith(".eml"):
        raise Unreadable(_("It is not a mail: it has no headers."))
    return _text_format(data, name)


def picture_suffix(data: bytes) -> str | None:
    match = PICTURE.match(data)
    return f".{match.lastgroup}" if match else None


def refuse_outlook_store(start: bytes, name: str) -> None:
    if start.startswith(OUTLOOK_STORE) or name.lower().endswith((".pst", ".ost", ".olm")):
        raise Unreadable(
            _(
                "Outlook data files cannot be read. In Outlook, drag the messages into a folder and scan that, "
                "or convert a .pst or .ost file with readpst."
            )
        )


def bare_mail(data: bytes) -> bytes:
    """Undo what an editor or a mailbox did to a mail on saving: UTF-16, line ends, a BOM or a separator line."""
    if data.startswith(UTF_16):
        data = data.decode("utf-16", "replace").encode()
    if data.find(b"\n", 0, SAMPLE) < 0:
        data = data.replace(b"\r", b"\n")
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    return data.partition(b"\n")[2] if data.startswith((b"From ", b">From ")) and not FIELD.match(data) else data


def is_html(text: str) -> bool:
    start = text[:SAMPLE]
    return bool(HTML_START.match(start) or (start.lstrip().startswith("<") and HTML_TAG.search(start)))


def head_of(mail: bytes) -> bytes:
    blank = BLANK_LINE.search(mail)
    return mail[: blank.start()] if blank else mail


def _is_mail(data: bytes, named_so: bool) -> bool:
    if not FIELD.match(data):
        return False
    head = head_of(data)
    names = {name.lower() for name, _value in FIELD.findall(head)}
    if names & SHOWN_FIELDS and (named_so or names & TRANSPORT_FIELDS):
        return True
    if named_so:
        # The telling fields of a huge header may lie beyond the sample.
        return bool(names & TRANSPORT_FIELDS) or len(head) > HEAD_SAMPLE // 2
    # A pasted receipt may also start "From:", and go on "Amount:".
    only_fields = not FIELD.sub(b"", head).strip()
    known = all(name in SHOWN_FIELDS or name.startswith((b"x-", b"list-", b"received")) for name in names)
    return b"from" in names and len(names) > 1 and only_fields and known


def _text_format(data: bytes, name: str) -> Format:
    sample = data[:SAMPLE]
    if sample.startswith(OFFICE_BINARY) and name.endswith(".docx"):
        raise Unreadable(_("The Word document is locked with a password."))
    # One stray control character does not make a short text binary.
    is_binary = not sample.startswith(UTF_16) and len(CONTROL.findall(sample)) > max(1, len(sample) // 100)
    if not is_binary and (
        is_html(sample.decode("utf-16" if sample.startswith(UTF_16) else "utf-8-sig", "replace"))
        or name.endswith((".html", ".htm"))
    ):
        return Format.HTML
    if name.endswith(".pdf"):
        raise Unreadable(_("The PDF is damaged."))
    if name.endswith(".docx"):
        raise Unreadable(_("The Word document is damaged."))
    if is_binary or sample.startswith((b"{\\rtf", b"PK\x03\x04", OFFICE_BINARY)):
        raise Unreadable(_("It is not a mail, PDF, Word (.docx), HTML or text file."))
    return Format.TEXT
