"""The way in: the bytes of one file, to its documents."""

import re
from dataclasses import replace

from subsentry.model.phrase import Phrase, _
from subsentry.reading import limits
from subsentry.reading.allowance import Allowance
from subsentry.reading.charsets import decode
from subsentry.reading.document import Document, Unreadable
from subsentry.reading.emlx import without_wrapping
from subsentry.reading.formats import UTF_16, Format, sniff
from subsentry.reading.forwards import Original, unwrap
from subsentry.reading.layout import lay_out_file
from subsentry.reading.mails import document_of, read_mail
from subsentry.reading.markings import file_label
from subsentry.reading.mbox import is_mbox, split_mbox
from subsentry.reading.outlook import is_msg, msg_to_mail
from subsentry.reading.selection import is_discarded

# Text saved from a terminal keeps these.
COLOUR_CODE = re.compile(rb"\x1b\[[\d;]{0,40}m")


def read(data: bytes, name: str) -> list[Document]:
    """At least one document, or `Unreadable` with the cause. `name` is a hint at the format, and names each one."""
    limits.check_size(len(data))
    data = msg_to_mail(data) if is_msg(data, name) else without_wrapping(data, name)
    mailbox = decode(data).encode() if data.startswith(UTF_16) else data
    if is_mbox(mailbox):
        messages = [entry.data for entry in split_mbox([mailbox]) if entry.data]
        if len(messages) > 1:
            return _read_mailbox(messages, name)
    kind = sniff(data, name)
    if kind is Format.MAIL:
        return read_mail(data, name, Allowance())
    layout = lay_out_file(COLOUR_CODE.sub(b"", data) if kind is Format.TEXT else data, kind, Allowance())
    if not layout.rows:
        raise Unreadable(limits.TOO_LONG if layout.is_cut else _("It is empty."))
    whole = Original(layout.rows, label=file_label(layout.rows))
    original = whole if kind in (Format.PDF, Format.DOCX) else unwrap(whole)
    return [document_of(data, kind, name, original, layout)]


def _read_mailbox(messages: list[bytes], name: str) -> list[Document]:
    """For a mailbox that was uploaded whole. One on disk is streamed by `files.walk`."""
    documents: list[Document] = []
    problems: list[Phrase] = []
    for number, message in enumerate(messages, 1):
        if is_discarded(message):
            continue
        try:
            documents += read_mail(message, f"{name}#{number}", Allowance())
        except Unreadable as refusal:
            problems.append(_("Message {number} could not be read. {cause}", number=number, cause=refusal.cause))
    if not documents:
        raise Unreadable(problems[0] if problems else _("It is empty."))
    return [replace(documents[0], problems=(*documents[0].problems, *problems)), *documents[1:]]
