"""A mail or file laid out as rows of text, with the forwarding taken off."""

import datetime
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from subsentry.model import Phrase, Refusal

PICTURE_SUFFIXES = (".png", ".jpeg", ".gif", ".webp")

Row = tuple[str, ...]
"""The cells of one visual row: trimmed, NFKC-normalised and never empty. A block inside a cell follows a newline."""


class Unreadable(Refusal):
    """A file or message that cannot be opened, or that is over a limit."""


@contextmanager
def refusing_damage(cause: Phrase) -> Iterator[None]:
    """Turn any error into `Unreadable`, for libraries that raise whatever the damage happens to cause."""
    try:
        yield
    except Unreadable:
        raise
    except Exception as error:
        raise Unreadable(cause) from error


@dataclass(frozen=True, slots=True)
class Link:
    text: str
    url: str


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    rows: tuple[Row, ...]


@dataclass(frozen=True, slots=True)
class Document:
    raw: bytes = field(repr=False)
    """What is kept as the source. Reading it again gives this document again."""
    suffix: str
    """The file type of `raw`, such as `.eml` or `.pdf`."""
    name: str
    rows: tuple[Row, ...] = ()
    """The body: from the HTML where there is any, else from the plain text."""
    plain_rows: tuple[Row, ...] = ()
    """The plain-text alternative of an HTML body."""
    links: tuple[Link, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    files: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)
    """The name and content of each attachment that may be a bank statement."""

    sender: str | None = None
    """The address, in lower case. For a forward, this and the next six are the innermost original's."""
    sender_name: str | None = None
    reply_to: str | None = None
    subject: str | None = None
    date: datetime.date | None = None
    """The day that it was sent, in the sender's own zone."""
    recipient: str | None = None
    recipient_name: str | None = None
    forwarded: bool = False
    is_reply: bool = False
    bulk: bool = False
    """It carries mailing-list headers. Some receipts do too."""
    own: bool = False
    """Subsentry wrote it, or it is an unsent draft."""
    failed_dmarc: bool = False
    """The mailbox that took it in found that it may not be from its sender."""
    label: str | None = None
    """Its confidentiality marking."""
    problems: tuple[Phrase, ...] = ()
    """Parts that could not be read, such as a scanned or locked attachment."""
    is_cut: bool = False
    """The body was too long, and the rows are its start."""

    @property
    def is_picture(self) -> bool:
        return self.suffix in PICTURE_SUFFIXES

    @property
    def id(self) -> str:
        return hashlib.sha256(self.raw).hexdigest()


@dataclass(frozen=True, slots=True)
class Preview:
    """A document that is parsed but perhaps not laid out. Most mail is screened out before that cost is paid."""

    head: Document
    """It has at least the mail's own subject."""
    text: str
    """The subject, and all the words of the body and the attachments, with no white space."""
    lay_out: Callable[[], Document]

    @classmethod
    def of(cls, document: Document) -> "Preview":
        """Wrap a document that is laid out already."""
        bodies = (document.rows, document.plain_rows, *(attachment.rows for attachment in document.attachments))
        cells = (cell for rows in bodies for row in rows for cell in row)
        return cls(document, "".join(" ".join([document.subject or "", *cells]).split()), lambda: document)
