"""One mail to its documents: MIME, forwards, Outlook and Apple Mail files. Start at `documents.py`."""
