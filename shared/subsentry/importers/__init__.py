"""Import tables as findings. Start at `lists/importer.py`."""
