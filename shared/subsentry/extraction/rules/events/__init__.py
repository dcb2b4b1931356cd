"""Finds the event that a mail reports, such as a charge, a trial or a cancellation. Start at `cues.py`."""
