"""Recognise Gmail's request to confirm a forwarding address, by its sender and link, since its wording is localised."""

import re
from dataclasses import dataclass

from subsentry.reading.document import Document

SENDER = "forwarding-noreply@google.com"
# The mail also holds a link that cancels the request; that one starts with "uf-".
CONFIRM = re.compile(r"https://mail(?:-settings)?\.google\.com/mail/(?:u/\d+/)?vf-[\w%\[\]-]+", re.ASCII)
ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}", re.ASCII)
CODE = re.compile(r"\(#(\d{6,12})\)")


@dataclass(frozen=True, slots=True)
class ForwardingRequest:
    mailbox: str | None
    link: str
    code: str | None


def forwarding_request(document: Document, our_address: str) -> ForwardingRequest | None:
    if document.sender != SENDER or document.forwarded:
        return None
    subject = document.subject or ""
    cells = (cell for row in (*document.plain_rows, *document.rows) for cell in row)
    text = "\n".join([subject, *cells, *(link.url for link in document.links)])
    link, code = CONFIRM.search(text), CODE.search(subject)
    mailbox = next((found for found in ADDRESS.findall(text) if found.lower() not in (our_address, SENDER)), None)
    return ForwardingRequest(mailbox, link[0], code[1] if code else None) if link else None
