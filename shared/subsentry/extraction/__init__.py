"""A document to findings: `screening.py` first, then an `Extractor`, then `validator.py`. Start at `extractor.py`."""

PARSER_VERSION = 1
