"""An intent to decisions and a reply. Start at `decisions.py`."""
