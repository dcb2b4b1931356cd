"""Bytes to documents: MIME, charsets, HTML, PDF, forwards and mailboxes."""

from subsentry.reading.document import Attachment, Document, Link, Row, Unreadable
from subsentry.reading.reader import read

__all__ = ["Attachment", "Document", "Link", "Row", "Unreadable", "read"]
