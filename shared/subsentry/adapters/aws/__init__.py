"""AWS behind the ports, and the tools that set a stack up and examine it."""

import gc

# A cold start loads modules and service models, and makes no garbage. Looking for some takes a twentieth of its time.
gc.set_threshold(100_000)
