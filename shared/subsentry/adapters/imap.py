"""A mailbox over IMAP. It is opened read-only and fetched with PEEK, so nothing is marked as read."""

import os
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import unquote, urlsplit

from subsentry.jobs.mail.mailbox import Cursor
from subsentry.model import Refusal, _
from subsentry.reading import limits
from subsentry.reading.sources.items import Failure, Item
from subsentry.reading.sources.selection import is_discarded_folder

SCHEMES = ("imaps://", "imap://")
TIMEOUT_SECONDS = 120
MAX_WORDS_PER_SEARCH = 30
MAX_BATCH_ITEMS, MAX_BATCH_BYTES = 100, 8_000_000
LEFT_OUT_FLAGS = {b"\\noselect", b"\\nonexistent", b"\\junk", b"\\trash", b"\\drafts", b"\\sent"}


class MailboxError(Refusal):
    pass


@dataclass(frozen=True, slots=True)
class Address:
    user: str
    host: str
    port: int
    starttls: bool
    folder: str | None

    @classmethod
    def parse(cls, url: str) -> "Address":
        """Parse a URL. The user may be a whole mail address, as in `imaps://me@example.com@imap.example.com`."""
        unclear = MailboxError(_("Write a mailbox as imaps://user@host, with no password in it."))
        try:
            parts = urlsplit(url)
            starttls = parts.scheme == "imap"
            port = parts.port or (143 if starttls else 993)
        except ValueError:
            raise unclear from None
        if not (parts.username and parts.hostname and parts.scheme in ("imap", "imaps")) or parts.password is not None:
            raise unclear
        return cls(unquote(parts.username), parts.hostname, port, starttls, unquote(parts.path.strip("/")) or None)

    def __str__(self) -> str:
        return f"{self.user}@{self.host}"


def stored_password(address: Address) -> str | None:
    if password := os.environ.get("SUBSENTRY_IMAP_PASSWORD"):
        return password
    import keyring
    import keyring.errors

    with suppress(keyring.errors.KeyringError):
        return keyring.get_password("subsentry", str(address))
    return None


@contextmanager
def connect(address: Address, password: str) -> Iterator["ImapMailbox"]:
    """Log in, always over TLS with certificate and host name checked. SSL_CERT_FILE names a private authority."""
    from imapclient import IMAPClient

    context = ssl.create_default_context()
    with _named_errors():
        client = IMAPClient(
            address.host, address.port, ssl=not address.starttls, ssl_context=context, timeout=TIMEOUT_SECONDS
        )
    try:
        with _named_errors():
            if address.starttls:
                client.starttls(context)
            # LOGIN cannot carry a password outside ASCII.
            (client.login if (address.user + password).isascii() else client.plain_login)(address.user, password)
        yield ImapMailbox(client, address)
    finally:
        with suppress(Exception):
            client.logout()


@contextmanager
def _named_errors() -> Iterator[None]:
    from imapclient.exceptions import IMAPClientError, LoginError

    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise MailboxError(_("The server's certificate is not trusted: {cause}", cause=error.verify_message)) from None
    except LoginError:
        cause = _("The server refused the password. Gmail, iCloud and Yahoo need an app password.")
        raise MailboxError(cause) from None
    except (IMAPClientError, OSError) as error:
        raise MailboxError(_("The mail server failed: {cause}", cause=str(error)[:200])) from None


class ImapMailbox:
    def __init__(self, client: Any, address: Address) -> None:
        self._client, self._address, self.name = client, address, str(address)

    def folders(self) -> Sequence[str]:
        """Return the folders to read: only Gmail's "All Mail" where there is one, as it holds every other label."""
        if self._address.folder:
            return [self._address.folder]
        with _named_errors():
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
        with _named_errors():
            state = self._client.select_folder(folder, readonly=True)
            validity, newest = int(state[b"UIDVALIDITY"]), int(state.get(b"UIDNEXT", 1)) - 1
            after = after if after.validity == validity else Cursor(validity)
            # "n:*" always matches the last message, even when its UID is below n.
            uids = sorted(uid for uid in self._search(after.uid + 1, since, words) if uid > after.uid)
        for start in range(0, len(uids), MAX_BATCH_ITEMS):
            for items, last in self._fetch(folder, uids[start : start + MAX_BATCH_ITEMS]):
                yield items, Cursor(validity, last, after.caught_up)
        yield [], Cursor(validity, max(newest, after.uid, *uids[-1:]), caught_up=True)

    def _search(self, first: int, since: date, words: Sequence[str]) -> set[int]:
        from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

        window = ["UID", f"{first}:*", "SINCE", since, "NOT", "DELETED"]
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
        with _named_errors():
            sizes = {uid: data[b"RFC822.SIZE"] for uid, data in self._client.fetch(uids, ["RFC822.SIZE"]).items()}
        batch: list[int] = []
        for uid in uids:
            batch.append(uid)
            if uid == uids[-1] or sum(sizes.get(one, 0) for one in batch) > MAX_BATCH_BYTES:
                yield self._download(folder, {one: sizes[one] for one in batch if one in sizes}), uid
                batch = []

    def _download(self, folder: str, sizes: dict[int, int]) -> list[Item | Failure]:
        small = [uid for uid, size in sizes.items() if size <= limits.MAX_BYTES]
        with _named_errors():
            mails = self._client.fetch(small, ["BODY.PEEK[]"]) if small else {}
        named = {uid: f"{self.name}/{folder}/{uid}.eml" for uid in sizes}
        large = [Failure(named[uid], limits.TOO_LARGE) for uid in sizes if uid not in small]
        return [*large, *(Item(named[uid], mails[uid][b"BODY[]"]) for uid in small if uid in mails)]

    def add_draft(self, message_id: str, mail: bytes) -> None:
        with _named_errors():
            folder = self._client.find_special_folder(b"\\Drafts")
            if folder is None:
                self._client.create_folder(folder := "Drafts")
            self._client.select_folder(folder, readonly=True)
            if not self._client.search(["HEADER", "Message-ID", message_id]):
                self._client.append(folder, mail, flags=[b"\\Draft", b"\\Seen"])
