"""Chooses each field's value from a page's amounts, dates, periods and numbers. Start at `prices.py`."""
