"""A mailbox over IMAP. It is opened read-only and fetched with PEEK, so nothing is marked as read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

from subsentry.adapters.imap.login import Address, TokenCommand, logged_in, named_errors
from subsentry.jobs.mail.mailbox import Cursor
from subsentry.model import _
from subsentry.reading import limits
from subsentry.reading.sources.items import Failure, Item
from subsentry.reading.sources.selection import is_discarded_folder

MAX_WORDS_PER_SEARCH = 30
MAX_BATCH_ITEMS, MAX_BATCH_BYTES = 100, 8_000_000
YAHOO_HOST, YAHOO_EXPORT_HOST = "imap.mail.yahoo.com", "export.imap.mail.yahoo.com"
# It shows about 10,000 of a folder's mails, and gives no sign of the rest.
NEAR_YAHOOS_LIMIT = 9_900
LEFT_OUT_FLAGS = {b"\\noselect", b"\\nonexistent", b"\\junk", b"\\trash", b"\\drafts", b"\\sent"}


@contextmanager
def connect(address: Address, secret: str | TokenCommand) -> Iterator["ImapMailbox"]:
    with logged_in(address, secret) as client:
        yield ImapMailbox(client, address)


class ImapMailbox:
    def __init__(self, client: Any, address: Address) -> None:
        self._client, self._address, self.name = client, address, str(address)
        self._is_gmail = client.has_capability("X-GM-EXT-1")

    def folders(self) -> Sequence[str]:
        """Return the folders to read: only Gmail's "All Mail" where there is one, as it holds every other label."""
        if self._address.folder:
            return [self._address.folder]
        with named_errors():
            listed = [({f.lower() for f in flags}, mark, name) for flags, mark, name in self._client.list_folders()]
        wanted = [
            name
            for flags, mark, name in listed
            if not flags & LEFT_OUT_FLAGS and not is_discarded_folder(name.split((mark or b"/").decode())[-1])
        ]
        return [name for flags, _mark, name in listed if b"\\all" in flags][:1] or wanted

    def new_mail(
        self, folder: str, after: Cursor, since: date, words: Sequence[str]
    ) -> Iterator[tuple[Sequence[Item | Failure], Cursor]]:
        with named_errors():
            state = self._client.select_folder(folder, readonly=True)
            validity, newest = int(state[b"UIDVALIDITY"]), int(state.get(b"UIDNEXT", 1)) - 1
            after = after if after.validity == validity else Cursor(validity)
            # "n:*" always matches the last message, even when its UID is below n.
            uids = sorted(uid for uid in self._search(after.uid + 1, since, words) if uid > after.uid)
        if self._address.host == YAHOO_HOST and state[b"EXISTS"] >= NEAR_YAHOOS_LIMIT and not after.caught_up:
            cause = _(
                "Yahoo shows only a folder's newest 10,000 mails. For the rest, scan {host}.", host=YAHOO_EXPORT_HOST
            )
            yield [Failure(f"{self.name}/{folder}", cause)], after
        for start in range(0, len(uids), MAX_BATCH_ITEMS):
            for items, last in self._fetch(folder, uids[start : start + MAX_BATCH_ITEMS]):
                yield items, Cursor(validity, last, after.caught_up)
        yield [], Cursor(validity, max(newest, after.uid, *uids[-1:]), caught_up=True)

    def _search(self, first: int, since: date, words: Sequence[str]) -> set[int]:
        from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

        window = ["UID", f"{first}:*", "SINCE", since, "NOT", "DELETED"]
        if self._is_gmail:  # It matches only whole words, so "Rechnung" would miss "Monatsrechnung".
            return set(self._client.search(window))
        found: set[int] = set()
        try:
            for start in range(0, len(words), MAX_WORDS_PER_SEARCH):
                some = words[start : start + MAX_WORDS_PER_SEARCH]
                # Flat, in prefix form: IMAPClient cannot nest criteria that hold anything but ASCII.
                criteria = [*window, *["OR"] * (len(some) - 1), *(part for word in some for part in ("TEXT", word))]
                found.update(self._client.search(criteria, charset="UTF-8"))
        except IMAPClientAbortError:
            raise
        except IMAPClientError:
            return set(self._client.search(window))  # It cannot search for these words, so we look at everything.
        return found

    def _fetch(self, folder: str, uids: Sequence[int]) -> Iterator[tuple[list[Item | Failure], int]]:
        with named_errors():
            sizes = {uid: data[b"RFC822.SIZE"] for uid, data in self._client.fetch(uids, ["RFC822.SIZE"]).items()}
            labels = self._client.get_gmail_labels(uids) if self._is_gmail else {}
        sizes = {uid: size for uid, size in sizes.items() if not _is_the_users_own(labels.get(uid, ()))}
        batch: list[int] = []
        for uid in uids:
            batch.append(uid)
            if uid == uids[-1] or sum(sizes.get(one, 0) for one in batch) > MAX_BATCH_BYTES:
                yield self._download(folder, {one: sizes[one] for one in batch if one in sizes}), uid
                batch = []

    def _download(self, folder: str, sizes: dict[int, int]) -> list[Item | Failure]:
        small = [uid for uid, size in sizes.items() if size <= limits.MAX_BYTES]
        with named_errors():
            mails = self._client.fetch(small, ["BODY.PEEK[]"]) if small else {}
        named = {uid: f"{self.name}/{folder}/{uid}.eml" for uid in sizes}
        large = [Failure(named[uid], limits.TOO_LARGE) for uid in sizes if uid not in small]
        return [*large, *(Item(named[uid], mails[uid][b"BODY[]"]) for uid in small if uid in mails)]

    def add_draft(self, message_id: str, mail: bytes) -> None:
        with named_errors():
            folder = self._client.find_special_folder(b"\\Drafts")
            if folder is None:
                self._client.create_folder(folder := "Drafts")
            self._client.select_folder(folder, readonly=True)
            if not self._client.search(["HEADER", "Message-ID", message_id]):
                self._client.append(folder, mail, flags=[b"\\Draft", b"\\Seen"])


def _is_the_users_own(labels: Sequence[str]) -> bool:
    """Whether Gmail's All Mail holds it as a draft, or as sent to someone else. What they sent themselves counts."""
    return "\\Draft" in labels or ("\\Sent" in labels and "\\Inbox" not in labels)
