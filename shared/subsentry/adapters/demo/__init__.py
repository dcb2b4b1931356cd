"""The sample data of `subsentry demo`. Start at `mailbox.py`."""
