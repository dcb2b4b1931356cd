"""Reads a document with a language model, and keeps only what the text bears out. No I/O. Start at `extractor.py`."""
