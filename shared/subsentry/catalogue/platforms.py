"""Stores and payment services, whose mail is about somebody else's product."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from subsentry.text.domains import brand_of, domain_of
from subsentry.text.names import vendor_key


@dataclass(frozen=True)
class Platform:
    """An entry of `platforms.toml`, which explains the fields."""

    name: str
    senders: Sequence[str]
    marks: Sequence[str] = ()
    aliases: Sequence[str] = ()
    own: Sequence[str] = ()
    layout: str | None = None

    @cached_property
    def keys(self) -> set[str]:
        return set(map(vendor_key, (self.name, *self.aliases)))

    def wrote(self, sender: str | None, sender_name: str | None) -> bool:
        return not _names_of(sender).isdisjoint(self.senders) or self.is_called(sender_name or "-")

    def is_called(self, name: str) -> bool:
        return vendor_key(name) in map(vendor_key, (self.name, *self.aliases, *self.senders))


def find_platform(sender: str | None, sender_name: str | None = None, text: str = "") -> Platform | None:
    """Find the platform behind a mail: by its address, else its display name, else a mark in its text."""
    names, key, text = _names_of(sender), vendor_key(sender_name or "-"), f"{sender or ''} {text}".lower()
    by_sender = (known for known in _platforms() if not names.isdisjoint(known.senders))
    by_name = (known for known in _platforms() if key in known.keys)
    by_mark = (known for known in _platforms() if any(mark in text for mark in known.marks))
    return next(by_sender, None) or next(by_name, None) or next(by_mark, None)


def _names_of(address: str | None) -> set[str | None]:
    return {address, (address or "").rpartition("@")[2], domain_of(address), brand_of(address)}


@cache
def _platforms() -> list[Platform]:
    tables = tomllib.loads((files(__package__) / "platforms.toml").read_text("utf-8"))
    return [Platform(name, **table) for name, table in tables.items()]
