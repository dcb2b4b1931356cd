"""Who may use this installation."""

import secrets
from dataclasses import dataclass

from subsentry.jobs.account import Account
from subsentry.jobs.ports import Files, Store
from subsentry.jobs.records import decode, encode


@dataclass(frozen=True, slots=True)
class Lookup:
    user: str


class Users:
    def __init__(self, store: Store, files: Files, default_zone: str) -> None:
        self.store, self.files, self.default_zone = store, files, default_zone

    def account(self, user: str) -> Account:
        return Account(self.store, self.files, user, self.default_zone)

    def owner(self) -> Account:
        """The account that the command line works on. The first call makes it."""
        while not (text := self.store.get("owner", "lookup")):
            self.store.swap("owner", "lookup", None, encode(Lookup(secrets.token_hex(8))))
        return self.account(decode(Lookup, text).user)
