"""Turns a document into findings: `screening.py`, then an `Extractor`, then `validator.py`. Start at `extractor.py`."""

PARSER_VERSION = 2
