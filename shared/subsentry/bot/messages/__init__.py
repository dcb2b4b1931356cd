"""What the user reads: warnings, lists, and answers to mail. Start at `warnings.py`."""
