"""AWS behind the ports, and the tools that set a stack up and examine it."""
