"""Reads a list of subscriptions: a spreadsheet, or another tracker's export. Start at `importer.py`."""
