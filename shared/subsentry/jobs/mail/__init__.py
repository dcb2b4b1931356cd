"""Taking in mail and files: scans, uploads, SES and IMAP. Start at `ingest.py`."""
