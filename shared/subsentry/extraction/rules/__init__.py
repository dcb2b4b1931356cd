"""The extractor that reads by rules. Its words are data, in `text/data/words`. Start at `extractor.py`."""
