"""The translator, and a .po file for each language. Start at `translator.py`."""
