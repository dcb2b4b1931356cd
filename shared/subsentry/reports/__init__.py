"""Turns subscriptions into the workbook, summary, drafts and calendar. Start at `contents.py`."""
