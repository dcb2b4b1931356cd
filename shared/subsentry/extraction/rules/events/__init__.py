"""What a mail says has happened: a charge, a trial, a cancellation. Start at `cues.py`."""
