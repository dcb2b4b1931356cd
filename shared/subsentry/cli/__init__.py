"""The `subsentry` command."""
