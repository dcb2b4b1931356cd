"""Answering one message, and the slow work that it asks for. Start at `converse.py`."""
