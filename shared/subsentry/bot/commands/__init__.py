"""Turn an intent into decisions and a reply. Start at `decisions.py`."""
