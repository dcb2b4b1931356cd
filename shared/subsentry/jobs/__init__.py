"""The use cases, which the command line and the Lambdas both call. Start at `check.py`."""
