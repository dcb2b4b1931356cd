"""The stored format, accounts, users and claims, behind the `Store` and `Files` ports. Start at `account.py`."""
