"""What the user said, to a reply and records; and the daily warning's words. No I/O."""
