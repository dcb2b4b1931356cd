"""Inline forwards, unwrapped to the innermost original. Replies are left alone."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile

from subsentry.reading import limits
from subsentry.reading.document import Preview, Row
from subsentry.reading.mail.addresses import Sender, parse_sender
from subsentry.reading.mail.copied_headers import CopiedHeader, copied_headers
from subsentry.reading.mail.forward_words import fold, vocabulary
from subsentry.reading.mail.sent_dates import written_date
from subsentry.reading.markings import sensitivity_label, subject_label

# "Fwd:", "[Fwd:" or "Re[2]:", perhaps after tags such as "[External]".
PREFIX = re.compile(r"(?:[\[【(][^\]】):]{1,40}[\]】)]:? ?){0,3}(\[?)([^\s:\[][^:\[]{0,14}?) ?(?:\[\d+\])?: ?")
PINE_SUFFIX = " (fwd)"
QUOTE_MARKS = "> \n"
NOBODY = Sender()


@dataclass(frozen=True, slots=True)
class Original:
    """A mail as its first sender wrote it. What a forward does not tell is None, never the forwarder's."""

    rows: Sequence[Row]
    subject: str | None = None
    sender: Sender = NOBODY
    reply_to: str | None = None
    date: datetime.date | None = None
    label: str | None = None
    forwarded: bool = False
    copied: bool = False
    """The body held the original's header."""
    recipient: Sender = NOBODY


def unwrap(mail: Original) -> Original:
    rows, start = mail.rows, 0
    forwarded_on = mail.date
    depth = 0
    while True:
        intent, bare_subject = _intent(mail.subject)
        header = None if intent == "reply_prefixes" else _next_forward(mail, start, intent is not None)
        if header is None:
            break
        depth += 1
        limits.check_nesting(depth)
        mail = _inner(mail, header, bare_subject, forwarded_on)
        start, forwarded_on = header.end, mail.date or forwarded_on
    if intent == "forward_prefixes":
        mail = Original(rows, bare_subject, label=mail.label, forwarded=True, copied=mail.copied)
    return replace(mail, rows=_unquoted(rows[start:])) if mail.forwarded else mail


def is_reply(subject: str | None) -> bool:
    return _intent(subject)[0] == "reply_prefixes"


def _intent(subject: str | None) -> tuple[str | None, str | None]:
    """Return the kind of a subject's first prefix (forward or reply), and the subject without it."""
    if not subject:
        return None, None
    if (match := PREFIX.match(subject)) and (kind := vocabulary().prefixes.get(fold(match[2]))):
        rest = subject[match.end() :]
        return kind, (rest.removesuffix("]") if match[1] else rest) or None
    if subject.endswith(PINE_SUFFIX):
        return "forward_prefixes", subject.removesuffix(PINE_SUFFIX)
    return None, subject


def _next_forward(mail: Original, start: int, announced: bool) -> CopiedHeader | None:
    headers = copied_headers(mail.rows, start, attributions=announced)
    return next((header for header in headers if _is_forward(header, mail, announced)), None)


def _is_forward(header: CopiedHeader, mail: Original, announced: bool) -> bool:
    if header.opener in ("forwarded", "wrote"):
        return announced or bool(header.fields)
    fields = header.fields
    if "from" not in fields:
        return False
    has_address = "@" in fields["from"]
    if announced or (mail.subject is None and not mail.copied):
        return bool(header.opener) or "subject" in fields or (announced and has_address and "date" in fields)
    # The forwarder typed a subject of their own. Receipts have From and Date lines too, so only a full header will do.
    is_full = has_address and "date" in fields and "subject" in fields
    return is_full and not mail.copied and fields["subject"] != mail.subject


def _inner(
    outer: Original, header: CopiedHeader, bare_subject: str | None, forwarded_on: datetime.date | None
) -> Original:
    fields = header.fields
    subject = fields.get("subject") or bare_subject
    return Original(
        rows=outer.rows,
        subject=subject,
        sender=_author(fields.get("from", "")),
        reply_to=parse_sender(fields.get("reply_to", "")).address,
        date=written_date(fields.get("date", ""), header.languages, forwarded_on),
        label=outer.label or sensitivity_label(fields.get("sensitivity", "")) or subject_label(subject or ""),
        forwarded=True,
        copied=True,
        recipient=parse_sender(fields.get("to", "")),
    )


def _author(text: str) -> Sender:
    """Parse a sender, resolving Outlook's "<service> on behalf of <vendor>". In one domain, both are the vendor."""
    agent, *others = map(parse_sender, vocabulary().on_behalf.split(text, maxsplit=1))
    if not others:
        return agent
    author = others[0]
    if author.address and author.address.partition("@")[2] != (agent.address or "").partition("@")[2]:
        return author
    return Sender(author.name or agent.name, agent.address)


def _unquoted(rows: Sequence[Row]) -> list[Row]:
    unquoted = []
    for row in rows:
        if not row[0].startswith(">"):
            unquoted.append(row)
        elif cells := list(dropwhile(lambda cell: not cell.strip(QUOTE_MARKS), row)):
            unquoted.append((cells[0].lstrip(QUOTE_MARKS), *cells[1:]))
    return unquoted


def original_subject(preview: Preview) -> str:
    """Return the subject that counts, which for a forward is inside the text. Only a forward is laid out for it."""
    text = fold(preview.text)
    may_be_forward = any(f"{label}:" in text for label, field in vocabulary().fields.items() if field == "subject")
    return (preview.lay_out() if may_be_forward else preview.head).subject or ""
