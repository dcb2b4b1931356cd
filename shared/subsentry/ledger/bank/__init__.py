"""Joins the payments of bank statements to the evidence from mail. Start at `join.py`."""
