"""Read one mail into documents: MIME, forwards, Outlook and Apple Mail files. Start at `documents.py`."""
