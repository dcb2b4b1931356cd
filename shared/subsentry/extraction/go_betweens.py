"""Stores and payment services, whose mail is about somebody else's product."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from subsentry.extraction.page import Page
from subsentry.extraction.senders import brand_of, domain_of
from subsentry.language.names import vendor_key
from subsentry.reading.document import Document


@dataclass(frozen=True)
class GoBetween:
    name: str
    senders: Sequence[str]
    marks: Sequence[str] = ()
    aliases: Sequence[str] = ()
    own: Sequence[str] = ()
    layout: str | None = None

    @cached_property
    def keys(self) -> set[str]:
        return set(map(vendor_key, (self.name, *self.aliases)))

    def sent(self, address: str | None) -> bool:
        return not _names_of(address).isdisjoint(self.senders)

    def wrote(self, document: Document) -> bool:
        return self.sent(document.sender) or self.is_called(document.sender_name or "-")

    def is_called(self, name: str) -> bool:
        return vendor_key(name) in map(vendor_key, (self.name, *self.aliases, *self.senders))


def go_between_of(page: Page) -> GoBetween | None:
    sender = page.document.sender
    text = " ".join([sender or "", *(passage.text for passage in page.passages)]).lower()
    names = _names_of(sender)
    by_sender = (known for known in _go_betweens() if not names.isdisjoint(known.senders))
    key = vendor_key(page.document.sender_name or "-")
    by_name = (known for known in _go_betweens() if key in known.keys)
    by_mark = (known for known in _go_betweens() if any(mark in text for mark in known.marks))
    return next(by_sender, None) or next(by_name, None) or next(by_mark, None)


def _names_of(address: str | None) -> set[str | None]:
    return {address, (address or "").rpartition("@")[2], domain_of(address), brand_of(address)}


@cache
def _go_betweens() -> list[GoBetween]:
    tables = tomllib.loads((files("subsentry.extraction") / "go_betweens.toml").read_text(encoding="utf-8"))
    return [GoBetween(name, **table) for name, table in tables.items()]
