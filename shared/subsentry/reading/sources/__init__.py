"""Folders, archives and mailboxes, split into single files and mails. Start at `files.py`."""
