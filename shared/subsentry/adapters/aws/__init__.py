"""AWS behind the ports, and the tools that set a stack up and examine it. Start at `wiring.py`."""
