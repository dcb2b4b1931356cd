"""Turn a parsed mail into documents: itself, or the mails that it carries."""

from dataclasses import dataclass, field, replace
from functools import cache

from fast_mail_parser import ParseError, PyLazyAttachment

from subsentry.model import Phrase, _
from subsentry.reading import limits
from subsentry.reading.budget import Budget
from subsentry.reading.document import Attachment, Document, Preview, Unreadable
from subsentry.reading.formats.detect import Format, bare_mail, sniff
from subsentry.reading.formats.layout import Layout, lay_out_body, lay_out_file, words_in
from subsentry.reading.formats.rows import clean, unspaced
from subsentry.reading.mail.addresses import parse_sender
from subsentry.reading.mail.forwards import Original, is_reply, unwrap
from subsentry.reading.mail.mime import BROKEN, Mail, parse_mail
from subsentry.reading.mail.outlook import is_msg, msg_to_mail
from subsentry.reading.mail.sent_dates import header_date
from subsentry.reading.markings import file_label, microsoft_label, sensitivity_label, subject_label

MAX_PREVIEWED = 4 * limits.MEGABYTE
ATTACHED_MAIL = ("message/rfc822", "message/global")
LIST_HEADERS = ("list-unsubscribe", "list-id")
# An attachment of one of these kinds may be the receipt, so failing to read it is worth saying.
DOCUMENT_NAMES = (".eml", ".msg", ".pdf", ".docx", ".doc", "winmail.dat")
DOCUMENT_TYPES = (*ATTACHED_MAIL, "application/pdf", "application/ms-tnef")
DATA_NAMES = (".csv", ".tsv", ".xlsx", ".ofx", ".qfx", ".xml")
TEXT_NAMES = (".txt", ".html", ".htm")
SEALED_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime", "application/pgp-encrypted")
MAX_NAME_LENGTH = 200


@dataclass(slots=True)
class _Enclosures:
    attachments: list[Attachment] = field(default_factory=list)
    mails: list[Document] = field(default_factory=list)
    files: list[tuple[str, bytes]] = field(default_factory=list)
    problems: list[Phrase] = field(default_factory=list)
    lost_mail: bool = False

    def attach(self, name: str, layout: Layout) -> None:
        if layout.rows:
            self.attachments.append(Attachment(name, tuple(layout.rows)))
        if layout.is_cut:
            self.problems.append(_("{name}: {cause}", name=name, cause=limits.TOO_LONG))


def open_mail(raw: bytes, name: str) -> list[Preview]:
    """Parse a mail. One with no attachments is laid out only if its preview is asked for that."""
    mail = parse_mail(bare_mail(raw))
    if mail.attachments or sum(map(len, mail.html + mail.plain)) > MAX_PREVIEWED:
        return list(map(Preview.of, _documents(raw, mail, name, Budget(), depth=0)))
    subject = mail.header("subject")
    words = [words_in(text, as_html=True) for text in mail.html] + [words_in(t, as_html=False) for t in mail.plain]
    head, text = Document(raw, Format.MAIL.value, name, subject=subject), unspaced(" ".join([subject, *words]))
    return [Preview(head, text, cache(lambda: _documents(raw, mail, name, Budget(), depth=0)[0]))]


def _documents(raw: bytes, mail: Mail, name: str, budget: Budget, depth: int) -> list[Document]:
    """Lay out the mail itself, or the mails that it carries. `depth` is how far down in other mails it is."""
    limits.check_nesting(depth)
    budget.count_parts(len(mail.attachments))
    original, body = _unwrap_body(mail, lay_out_body(mail.html, mail.plain, mail.has_alternatives, budget))
    enclosed = _enclosures(mail, name, budget, depth)
    own = "x-subsentry" in mail.headers or mail.header("x-unsent") == "1"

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
            files=tuple(enclosed.files),
            label=next(filter(None, labels), None),
            bulk=_is_bulk(mail),
            own=own,
            failed_dmarc="dmarc=fail" in mail.header("authentication-results").lower(),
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
        recipient=original.recipient.address,
        recipient_name=original.recipient.name,
        forwarded=original.forwarded,
        is_reply=is_reply(original.subject),
        label=original.label,
        problems=(limits.TOO_LONG,) if body.is_cut else (),
        is_cut=body.is_cut,
    )


def _unwrap_body(mail: Mail, body: Layout) -> tuple[Original, Layout]:
    subject = mail.header("subject")
    label = microsoft_label(mail.header("msip_labels")) or sensitivity_label(mail.header("sensitivity"))
    outer = Original(
        rows=body.rows,
        subject=subject or None,
        sender=parse_sender(mail.header("from")),
        reply_to=parse_sender(mail.header("reply-to")).address,
        date=header_date(mail.header("date")),
        label=label or subject_label(subject),
        recipient=parse_sender(mail.header("to")),
    )
    original = unwrap(outer)
    if not (original.forwarded and body.plain_rows):
        return original, body
    plain = unwrap(replace(outer, rows=body.plain_rows))
    # Some programs copy the address, or the whole header, into the plain text alone.
    if plain.sender.address and not original.sender.address:
        original = replace(plain, rows=original.rows)
    return original, replace(body, plain_rows=list(plain.rows))


def _is_bulk(mail: Mail) -> bool:
    return any(name in mail.headers for name in LIST_HEADERS) or mail.header("precedence").lower() in ("bulk", "list")


def _enclosures(mail: Mail, name: str, budget: Budget, depth: int) -> _Enclosures:
    found = _Enclosures()
    for number, part in enumerate(mail.attachments, 1):
        is_mail = part.mimetype in ATTACHED_MAIL or part.filename.lower().endswith((".eml", ".msg"))
        shown = clean(part.filename[:MAX_NAME_LENGTH]) or f"#{number}"
        try:
            converted = msg_to_mail(part.content) if is_msg(part.content, part.filename) else None
            if part.filename.lower().endswith(DATA_NAMES):
                found.files.append((shown, part.content))
            elif converted or (kind := _format(part)) is Format.MAIL:
                raw = converted or part.content
                found.mails += _documents(raw, parse_mail(bare_mail(raw)), name, budget, depth + 1)
            elif kind:
                found.attach(shown, lay_out_file(part.content, kind, budget))
        except ParseError:
            if _is_document(part):
                found.problems.append(_attachment_problem(shown, BROKEN))
        except Unreadable as refusal:
            # The attachments of attached mails count together, and too many refuse the whole.
            limits.check_parts(budget.parts)
            found.lost_mail = found.lost_mail or is_mail
            found.problems.append(_attachment_problem(shown, refusal.cause))
    return found


def _attachment_problem(name: str, cause: Phrase) -> Phrase:
    """Describe an unreadable attachment, naming only the innermost one however deep it lies."""
    if "cause" in cause.values:
        return cause
    return _("The attachment {name} could not be read. {cause}", name=name, cause=cause)


def _format(part: PyLazyAttachment) -> Format | None:
    """Return an attachment's format, or None if it is no document: a calendar entry, a signature."""
    name = part.filename.lower()
    if part.mimetype in SEALED_TYPES:
        raise Unreadable(_("It is encrypted."))
    is_document = _is_document(part)
    try:
        kind = sniff(part.content, Format.MAIL if part.mimetype in ATTACHED_MAIL else name)
    except Unreadable:
        if is_document:
            raise
        return None
    if kind in (Format.PDF, Format.DOCX) or is_document or name.endswith(TEXT_NAMES):
        return kind
    is_text = part.mimetype in ("text/plain", "text/html") and "." not in name
    return kind if is_text or (kind is Format.MAIL and part.mimetype == "application/octet-stream") else None


def _is_document(part: PyLazyAttachment) -> bool:
    return part.mimetype in DOCUMENT_TYPES or part.filename.lower().endswith(DOCUMENT_NAMES)
