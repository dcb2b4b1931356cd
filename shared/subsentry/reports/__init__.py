"""Subscriptions to things that people read: the workbook, the summary and the drafts."""
