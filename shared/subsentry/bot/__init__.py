"""Turn a user's message into a reply and decisions. No I/O. Start at `conversation.py`."""
