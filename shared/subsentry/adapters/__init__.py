"""The outside world, behind the ports in `jobs.ports`."""
