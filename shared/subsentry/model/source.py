"""A document as it is kept: its findings, and what could not be recovered from its bytes later."""

import datetime
from dataclasses import dataclass
from enum import StrEnum

from subsentry.model.finding import Doubt, Finding, Reader


class Channel(StrEnum):
    SCAN = "scan"
    UPLOAD = "upload"
    TYPED = "typed"
    SES = "ses"
    IMAP = "imap"
    """Polled as it arrives. A one-time read of an IMAP account is a scan."""
    BANK = "bank"
    """One line of a statement. Such a source is made when the ledger is, and is not stored by itself."""


@dataclass(frozen=True, slots=True)
class Envelope:
    """What SES knew on delivery. Unlike headers, a sender cannot write these."""

    sender: str
    recipient: str
    spf: str | None = None
    dkim: str | None = None
    dmarc: str | None = None
    spam: str | None = None
    signer: str | None = None
    """The domain whose DKIM signature passed. The first release did not keep it."""


@dataclass(frozen=True, slots=True)
class Source:
    id: str
    """The SHA-256 of the document's bytes."""
    suffix: str
    channel: Channel
    first_seen: datetime.datetime
    seen_on: datetime.date
    """When its findings were learned, on the user's own calendar: `first_seen`, or a later reread."""
    findings: tuple[Finding, ...] = ()
    parser: int = 0
    name: str | None = None
    sender: str | None = None
    subject: str | None = None
    date: datetime.date | None = None
    forwarded: bool = False
    label: str | None = None
    envelope: Envelope | None = None
    recipient: str | None = None
    """The address that it was first sent to, before any forwarding."""
    recipient_name: str | None = None
    spoofed: bool = False
    """The mailbox that took it in found that it failed DMARC."""
    vetted: bool = False
    """False for what the first release stored, which believed every sender. Its cancellations still stand."""
    parts: int = 1
    """How many records its findings are stored in."""
    doubt: Doubt | None = None
    dismissed: bool = False
    """It was read as something else, such as a promotion, which is more than finding nothing in it."""
    read_by: Reader = Reader.RULES
    """The last reader that saw it, whoever's findings stand."""

    @property
    def title(self) -> str:
        return self.subject or self.name or self.id[:8]

    @property
    def authentic(self) -> bool:
        """Whether to trust the sender. Anyone may mail a forwarding address, so there only their own DKIM counts."""
        if self.envelope is None:
            return True
        signer = self.envelope.signer
        is_theirs = signer is None or (self.sender or "").endswith((f"@{signer}", f".{signer}"))
        return self.envelope.dkim == "PASS" and is_theirs and not self.forwarded

    @property
    def failed_dmarc(self) -> bool:
        return self.spoofed or (self.envelope is not None and self.envelope.dmarc == "FAIL")
