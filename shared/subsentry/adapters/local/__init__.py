"""One machine: SQLite, a folder, the terminal and a process pool. Start at `home.py`."""
