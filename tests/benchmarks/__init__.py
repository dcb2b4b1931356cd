"""Speed and memory, as ratios within one run, so that they mean the same on any machine. `make bench` runs them."""
