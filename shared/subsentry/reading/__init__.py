"""Bytes to documents. `sources` splits folders and archives into files, and `reader.py` opens each. Start there."""

from subsentry.reading.document import Attachment, Document, Link, Preview, Row, Unreadable
from subsentry.reading.reader import open_file, read

__all__ = ["Attachment", "Document", "Link", "Preview", "Row", "Unreadable", "open_file", "read"]
