"""Evidence sorted into vendors, payments and rows. Start at `rows.py`."""
