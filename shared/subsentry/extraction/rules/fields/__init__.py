"""The choice among a page's amounts, dates, periods and numbers. Start at `prices.py`."""
