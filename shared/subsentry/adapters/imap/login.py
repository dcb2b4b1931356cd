"""A mailbox's address, and logging in to it with a password or an OAuth token."""

import os
import shlex
import ssl
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from subsentry.model import Refusal, _

SCHEMES = ("imaps://", "imap://")
TIMEOUT_SECONDS = 120
OAUTH_ONLY = (".office365.com", ".outlook.com", ".hotmail.com", ".live.com")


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

    @property
    def takes_only_oauth(self) -> bool:
        return f".{self.host}".endswith(OAUTH_ONLY)

    def __str__(self) -> str:
        return f"{self.user}@{self.host}"


@dataclass(frozen=True, slots=True)
class TokenCommand:
    """A command that prints an OAuth access token. It is run for each login, since a token lasts about an hour."""

    command: str

    def token(self) -> str:
        try:
            words = [str(Path(word).expanduser()) if word[:2] == "~/" else word for word in shlex.split(self.command)]
            done = subprocess.run(words, stdout=subprocess.PIPE, text=True, timeout=TIMEOUT_SECONDS, check=True)
            return done.stdout.split()[0]
        except (OSError, ValueError, IndexError, subprocess.SubprocessError) as error:
            cause = "it printed nothing" if isinstance(error, IndexError) else error
            raise MailboxError(_("The token command failed: {cause}", cause=str(cause)[:200])) from None


def stored_password(address: Address) -> str | None:
    if password := os.environ.get("SUBSENTRY_IMAP_PASSWORD"):
        return password
    import keyring
    import keyring.errors

    with suppress(keyring.errors.KeyringError):
        return keyring.get_password("subsentry", str(address))
    return None


@contextmanager
def logged_in(address: Address, secret: str | TokenCommand) -> Iterator[Any]:
    """Log in, always over TLS with certificate and host name checked. SSL_CERT_FILE names a private authority."""
    from imapclient import IMAPClient

    context = ssl.create_default_context()
    with named_errors():
        client = IMAPClient(
            address.host, address.port, ssl=not address.starttls, ssl_context=context, timeout=TIMEOUT_SECONDS
        )
    try:
        with named_errors():
            if address.starttls:
                client.starttls(context)
            _authenticate(client, address.user, secret)
        yield client
    finally:
        with suppress(Exception):
            client.logout()


def _authenticate(client: Any, user: str, secret: str | TokenCommand) -> None:
    from imapclient.exceptions import IMAPClientError, LoginError

    try:
        if isinstance(secret, TokenCommand):
            client.oauth2_login(user, secret.token())
        else:  # LOGIN cannot carry a password outside ASCII.
            (client.login if (user + secret).isascii() else client.plain_login)(user, secret)
    except LoginError:
        if isinstance(secret, TokenCommand):
            raise MailboxError(
                _("The server refused the token. It may have expired, or lack the IMAP scope.")
            ) from None
        raise MailboxError(
            _("The server refused the password. Gmail, iCloud and Yahoo need an app password.")
        ) from None
    if client.has_capability("ID"):  # NetEase opens no folder for a program that has not named itself.
        with suppress(IMAPClientError):
            client.id_({"name": "Subsentry"})


@contextmanager
def named_errors() -> Iterator[None]:
    from imapclient.exceptions import IMAPClientError

    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise MailboxError(_("The server's certificate is not trusted: {cause}", cause=error.verify_message)) from None
    except (IMAPClientError, OSError) as error:
        raise MailboxError(_("The mail server failed: {cause}", cause=str(error)[:200])) from None
