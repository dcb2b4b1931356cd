"""A parsed mail to its documents: itself, or the mails that it carries."""

from dataclasses import dataclass, field, replace

from subsentry.model.phrase import Phrase, _
from subsentry.reading import limits
from subsentry.reading.addresses import parse_sender
from subsentry.reading.allowance import Allowance
from subsentry.reading.document import Attachment, Document, Unreadable
from subsentry.reading.formats import Format, bare_mail, sniff
from subsentry.reading.forwards import Original, is_reply, unwrap
from subsentry.reading.headers import Headers
from subsentry.reading.layout import Layout, lay_out_body, lay_out_file
from subsentry.reading.markings import file_label, microsoft_label, sensitivity_label, subject_label
from subsentry.reading.mime import ATTACHED_MAIL, Mail, Part, parse_mail
from subsentry.reading.outlook import is_msg, msg_to_mail
from subsentry.reading.rows import clean
from subsentry.reading.sent_dates import header_date

LIST_HEADERS = ("list-unsubscribe", "list-id")
# An attachment of one of these kinds may be the receipt, so failing to read it is worth saying.
DOCUMENT_NAMES = (".eml", ".msg", ".pdf", ".docx", ".doc", "winmail.dat")
DOCUMENT_TYPES = (*ATTACHED_MAIL, "application/pdf", "application/ms-tnef")
TEXT_NAMES = (".txt", ".html", ".htm")
SEALED_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime", "application/pgp-encrypted")
LONGEST_NAME = 200


@dataclass(slots=True)
class _Enclosures:
    attachments: list[Attachment] = field(default_factory=list)
    mails: list[Document] = field(default_factory=list)
    problems: list[Phrase] = field(default_factory=list)
    lost_mail: bool = False

    def attach(self, name: str, layout: Layout) -> None:
        if layout.rows:
            self.attachments.append(Attachment(name, tuple(layout.rows)))
        if layout.is_cut:
            self.problems.append(_("{name}: {cause}", name=name, cause=limits.TOO_LONG))


def read_mail(raw: bytes, name: str, allowance: Allowance, depth: int = 0) -> list[Document]:
    """The mail itself, or the mails that it carries. `depth` is how far down in other mails it is."""
    mail = parse_mail(bare_mail(raw), depth)
    allowance.count_parts(sum(not part.is_body for part in mail.parts))
    headers = mail.headers
    original, body = _unwrap_body(headers, lay_out_body((part for part in mail.parts if part.is_body), allowance))
    enclosed = _enclosures(mail, name, allowance)
    own = "x-subsentry" in headers.fields or headers.get("x-unsent") == "1"

    documents = [
        replace(inner, forwarded=True, own=own or inner.own, label=inner.label or original.label)
        for inner in enclosed.mails
    ]
    is_wrapper = bool(documents) or (enclosed.lost_mail and (original.forwarded or not body.rows))
    if original.copied or enclosed.attachments or not is_wrapper:
        labels = (original.label, *(file_label(attachment.rows) for attachment in enclosed.attachments))
        document = replace(
            document_of(raw, Format.MAIL, name, original, body),
            attachments=tuple(enclosed.attachments),
            label=next(filter(None, labels), None),
            bulk=_is_bulk(headers),
            own=own,
            failed_dmarc="dmarc=fail" in headers.get("authentication-results").lower(),
        )
        documents.insert(0, document)
    if not documents:
        raise Unreadable(enclosed.problems[0])
    if enclosed.problems:
        documents[0] = replace(documents[0], problems=(*documents[0].problems, *enclosed.problems))
    return documents


def document_of(raw: bytes, kind: Format, name: str, original: Original, body: Layout) -> Document:
    return Document(
        raw=raw,
        suffix=kind.value,
        name=name,
        rows=tuple(original.rows),
        plain_rows=tuple(body.plain_rows),
        links=tuple(dict.fromkeys(body.links)),
        sender=original.sender.address,
        sender_name=original.sender.name,
        reply_to=original.reply_to,
        subject=original.subject,
        date=original.date,
        forwarded=original.forwarded,
        is_reply=is_reply(original.subject),
        label=original.label,
        problems=(limits.TOO_LONG,) if body.is_cut else (),
        is_cut=body.is_cut,
    )


def _unwrap_body(headers: Headers, body: Layout) -> tuple[Original, Layout]:
    subject = headers.get("subject")
    outer = Original(
        rows=body.rows,
        subject=subject or None,
        sender=parse_sender(headers.get("from")),
        reply_to=parse_sender(headers.get("reply-to")).address,
        date=header_date(headers.get("date")),
        label=_label(headers) or subject_label(subject),
    )
    original = unwrap(outer)
    if not (original.forwarded and body.plain_rows):
        return original, body
    plain = unwrap(replace(outer, rows=body.plain_rows))
    # Some programs copy the address, or the whole header, into the plain text alone.
    if plain.sender.address and not original.sender.address:
        original = replace(plain, rows=original.rows)
    return original, replace(body, plain_rows=list(plain.rows))


def _label(headers: Headers) -> str | None:
    return microsoft_label(headers.get("msip_labels")) or sensitivity_label(headers.get("sensitivity"))


def _is_bulk(headers: Headers) -> bool:
    return any(name in headers.fields for name in LIST_HEADERS) or headers.get("precedence").lower() in ("bulk", "list")


def _enclosures(mail: Mail, name: str, allowance: Allowance) -> _Enclosures:
    found = _Enclosures()
    for number, part in enumerate(mail.parts, 1):
        if part.is_body:
            continue
        is_mail = part.type in ATTACHED_MAIL or part.name.lower().endswith((".eml", ".msg"))
        shown = clean(part.name[:LONGEST_NAME]) or f"#{number}"
        try:
            if is_msg(part.data, part.name):
                found.mails += read_mail(msg_to_mail(part.data), name, allowance, part.depth + 1)
            elif (kind := _format(part)) is Format.MAIL:
                found.mails += read_mail(part.data, name, allowance, part.depth + 1)
            elif kind:
                found.attach(shown, lay_out_file(part.data, kind, allowance, part.parameters.get("charset")))
        except Unreadable as refusal:
            # The attachments of attached mails count together, and too many refuse the whole.
            limits.check_parts(allowance.parts)
            found.lost_mail = found.lost_mail or is_mail
            found.problems.append(_attachment_problem(shown, refusal.cause))
    return found


def _attachment_problem(name: str, cause: Phrase) -> Phrase:
    """Only the innermost attachment is named, however deep it lies."""
    if "cause" in cause.values:
        return cause
    return _("The attachment {name} could not be read. {cause}", name=name, cause=cause)


def _format(part: Part) -> Format | None:
    """None for what is no document: a calendar entry, a signature, a spreadsheet."""
    name = part.name.lower()
    if part.type in SEALED_TYPES:
        raise Unreadable(_("It is encrypted."))
    is_document = part.type in DOCUMENT_TYPES or name.endswith(DOCUMENT_NAMES)
    try:
        kind = sniff(part.data, Format.MAIL if part.type in ATTACHED_MAIL else name)
    except Unreadable:
        if is_document:
            raise
        return None
    if kind in (Format.PDF, Format.DOCX) or is_document or name.endswith(TEXT_NAMES):
        return kind
    is_text = part.type in ("text/plain", "text/html") and "." not in name
    return kind if is_text or (kind is Format.MAIL and part.type == "application/octet-stream") else None
