"""HTML, PDF, Word, plain text and tables, laid out as rows of cells. Start at `layout.py`."""
