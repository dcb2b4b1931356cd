"""The values that every other package speaks in. No I/O, and no imports from the rest."""
