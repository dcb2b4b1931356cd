"""Subsentry reads receipts, works out what renews when, and warns in time.

The command line, its JSON and the stored data are the public surface. The modules are internal.
"""
