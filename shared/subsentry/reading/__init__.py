"""Read files and mail into documents. `sources` splits folders and archives into files; `reader.py` opens each."""

from subsentry.reading.document import Attachment, Document, Link, Preview, Row, Unreadable
from subsentry.reading.reader import open_file, read

__all__ = ["Attachment", "Document", "Link", "Preview", "Row", "Unreadable", "open_file", "read"]
