"""Amounts, dates, durations and billing words in running text, with data files by language. Start at `amounts.py`."""
