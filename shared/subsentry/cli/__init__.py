"""The `subsentry` command. Start at `main.py`, which names the module of each subcommand."""
