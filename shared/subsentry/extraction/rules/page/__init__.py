"""A document's text as passages that know their neighbours and labels. Start at `layout.py`."""
