"""A typed message to an intent. Start at `parser.py`."""
