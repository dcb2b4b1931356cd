"""Parse a typed message into an intent. Start at `parser.py`."""
