"""Turns findings, decisions and a date into subscriptions and due warnings, with no I/O. Start at `build.py`."""
