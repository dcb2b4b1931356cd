"""What the user said, to a reply and decisions. No I/O. Start at `conversation.py`."""
