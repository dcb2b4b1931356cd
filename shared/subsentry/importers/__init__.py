"""Tables to findings. Start at `lists/importer.py`."""
