"""Bytes to documents: MIME, charsets, HTML, PDF, forwards and mailboxes."""
