"""A mailbox on a server: reading what is new in it, and leaving drafts there."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Protocol

from subsentry.jobs.app import App
from subsentry.jobs.mail.receive import receive
from subsentry.jobs.mail.scan import Scan
from subsentry.jobs.mail.ses import LEASE
from subsentry.model import Channel
from subsentry.reading.sources.items import Failure, Item
from subsentry.reports.drafts import Draft, as_mail
from subsentry.storage.account import Account
from subsentry.storage.claims import once
from subsentry.storage.records import encode
from subsentry.text.vocabulary import languages, phrases_of


@dataclass(frozen=True, slots=True)
class Cursor:
    """How far a folder has been read. UIDs mean something only while the server's UIDVALIDITY stays the same."""

    validity: int = 0
    uid: int = 0
    caught_up: bool = False
    """Its history is in, so whatever comes now is news."""


@dataclass(frozen=True, slots=True)
class SavedDraft:
    on: date


class Mailbox(Protocol):
    name: str

    def folders(self) -> Sequence[str]: ...

    def new_mail(
        self, folder: str, after: Cursor, since: date, words: Sequence[str]
    ) -> Iterator[tuple[Sequence[Item | Failure], Cursor]]:
        """Yield batches of mail, oldest first, each with the cursor to keep once it is stored."""

    def add_draft(self, message_id: str, mail: bytes) -> None:
        """Add a draft, unless the Drafts folder has one with that id."""


def scan_mailbox(scan: Scan, mailbox: Mailbox) -> None:
    for items, _is_news in _batches(scan, mailbox):
        scan.take(items)


def poll_mailbox(app: App, scan: Scan, mailbox: Mailbox) -> None:
    """Read new mail: the history silently, and after that each mail as if it had been forwarded automatically."""
    for items, is_news in _batches(scan, mailbox):
        if not is_news or scan.account.profile.chat is None:
            scan.take(items)
            continue
        for item in items:
            if isinstance(item, Failure):
                scan.fail(item.name, [item.cause])
            else:
                _receive_once(app, scan.account, item)


def _receive_once(app: App, account: Account, item: Item) -> None:
    name = f"mail#{hashlib.sha256(item.data).hexdigest()}#{account.user}"
    once(account.store, name, app.now(), LEASE, lambda: receive(app, account, item, Channel.IMAP))


def _batches(scan: Scan, mailbox: Mailbox) -> Iterator[tuple[Sequence[Item | Failure], bool]]:
    """Yield each batch and whether it is news. The cursor is saved on resuming, after the caller stored the batch."""
    account, settings = scan.account, scan.account.settings
    words = [word for code in languages() for word in phrases_of(code)["language.search"]]
    words += settings.billing_words
    for folder in mailbox.folders():
        key = f"imap#{_digest(mailbox.name, folder, scan.seen.fingerprint)}"
        before = account.get(Cursor, key) or Cursor()
        for items, cursor in mailbox.new_mail(folder, before, settings.lookback_start(scan.arrival.day), words):
            yield items, before.caught_up and before.validity == cursor.validity
            account.store.put(account.partition, key, encode(cursor))


def save_drafts(account: Account, mailbox: Mailbox, drafts: Sequence[Draft], now: datetime) -> int:
    """Save a draft once for each row and renewal, so one sent or thrown away stays gone. Return how many were new."""
    saved = 0
    for draft in drafts:
        row = draft.row
        about = row.recharge.charge.day if row.recharge else row.renewal.stoppable or row.renewal.next
        name = _digest(mailbox.name, row.reference.vendor, row.distinction, draft.purpose, about)
        if account.get(SavedDraft, f"draft#{name}") is None:
            message_id = f"<{name}@subsentry.invalid>"
            mailbox.add_draft(message_id, f"Message-ID: {message_id}\r\n".encode() + as_mail(draft, now))
            account.store.put(account.partition, f"draft#{name}", encode(SavedDraft(account.today(now))))
            saved += 1
    return saved


def _digest(*parts: object) -> str:
    return hashlib.sha256("|".join(map(str, parts)).encode()).hexdigest()[:32]
