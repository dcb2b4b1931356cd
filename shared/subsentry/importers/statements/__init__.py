"""Reads statements: `table.py`, `ofx.py` and `camt.py` give the payments, and `selection.py` picks what to keep."""
