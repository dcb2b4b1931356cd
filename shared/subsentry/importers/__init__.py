"""Tables to findings and payments: `lists` and `statements`. Start at `importer.py`."""
