"""Sorts evidence into vendors, payments and rows. Start at `rows.py`."""
