"""The outside world, behind the ports of `jobs` and `storage`. Start at `local/home.py` or `aws/wiring.py`."""
