"""One row's period, price, schedule, contract and status. Start at `row.py`."""
