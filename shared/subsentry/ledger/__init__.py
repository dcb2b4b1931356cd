"""Findings, decisions and a date, to subscriptions and the warnings that are due. Pure. Start at `build.py`."""
