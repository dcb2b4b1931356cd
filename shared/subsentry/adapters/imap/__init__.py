"""A mailbox over IMAP."""

from subsentry.adapters.imap.login import SCHEMES, Address, MailboxError, TokenCommand, stored_password
from subsentry.adapters.imap.mailbox import connect

__all__ = ["SCHEMES", "Address", "MailboxError", "TokenCommand", "connect", "stored_password"]
