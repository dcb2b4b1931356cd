"""Readers for platforms whose mail has a layout of its own. Start at `apple.py`."""
