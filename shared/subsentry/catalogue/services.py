"""Well-known services: their names, their senders, and where to cancel them."""

import csv
import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from subsentry.text.found import Found, longest
from subsentry.text.names import vendor_key, without_legal_form, words_of
from subsentry.text.spelling import LETTER, any_of, lowered

CONTEXT = 24
MAX_NAME_LENGTH = 60


@dataclass(frozen=True, slots=True)
class Service:
    id: str
    """Permanent: stored findings hold it."""
    name: str
    aliases: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    category: str = "other"
    cancel_url: str | None = None
    url_kind: str | None = None
    """Where `cancel_url` leads: `cancel`, `manage`, `account` or `help`."""
    includes: tuple[str, ...] = ()
    """The ids of the services that every tier of this bundle includes."""
    replaces_group: str | None = None
    """Shared by services of which nobody needs two."""
    links: Mapping[str, str] = field(default_factory=dict, hash=False)
    """By country, where it has a site of its own."""

    def name_in(self, text: str) -> str:
        """Return its name, or the one in Chinese, Japanese or Korean that the text uses."""
        return max((name for name in self.aliases if name > "\u1100" and name in text), key=len, default=self.name)

    def link(self, country: str | None) -> str | None:
        return self.links.get((country or "").upper(), self.cancel_url)


def service(id: str) -> Service | None:
    return _services().get(id)


def find_service(name: str) -> Service | None:
    """Find a service by name or alias, perhaps with plan words (`Spotify Premium Family`). A near miss is none."""
    if found := _by_key().get(vendor_key(name)):
        return found
    key = "".join(words_of(without_legal_form(name)))
    for end in range(min(len(key), MAX_NAME_LENGTH), 0, -1):
        if key[:end] in _by_key() and _plan_words().fullmatch(key[end : end + MAX_NAME_LENGTH]):
            return _by_key()[key[:end]]
    return None


def mentioned_in(text: str) -> list[Service]:
    """List the services in a text, longest mention first. `Zoom` and `Max` count only if they read as a product."""
    names = _by_name()
    mentions = (Found(match[0], *match.span()) for match in _names().finditer(lowered(text)))
    real = longest(found for found in mentions if found.value not in _ordinary() or _reads_as_product(text, found))
    return list(dict.fromkeys(names[found.value] for found in sorted(real, key=lambda found: -len(found.value))))


def service_names() -> list[str]:
    return [each.name for each in _services().values()]


def is_ordinary_word(name: str) -> bool:
    return lowered(name) in _ordinary()


def services_at(domain: str) -> list[Service]:
    """List the services that send from this domain or one above it, the closest first."""
    labels = domain.rpartition("@")[2].strip(" .>").lower().split(".")[-8:]
    parents = (".".join(labels[start:]) for start in range(len(labels) - 1))
    return list(dict.fromkeys(each for parent in parents for each in _by_domain().get(parent, ())))


def store_link(via: str) -> str | None:
    """Return the page where a platform lists the subscriptions that it bills."""
    stores: dict[str, str] = _table()["stores"]
    return next((link for store, link in stores.items() if store.casefold() == via.casefold()), None)


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "services.toml").read_text("utf-8"))


@cache
def _services() -> dict[str, Service]:
    rows = csv.DictReader((files(__package__) / "services.csv").read_text("utf-8").splitlines())
    return {row["id"]: Service(**{name: _value(name, text) for name, text in row.items() if text}) for row in rows}


def _value(column: str, text: str) -> Any:
    if column == "links":
        return dict(link.split("=", 1) for link in text.split("|"))
    return tuple(text.split("|")) if column in ("aliases", "domains", "includes") else text


@cache
def _by_name() -> dict[str, Service]:
    return {lowered(name): each for each in _services().values() for name in (each.name, *each.aliases)}


@cache
def _by_key() -> dict[str, Service]:
    return {vendor_key(name): each for each in _services().values() for name in (each.name, *each.aliases)}


@cache
def _by_domain() -> dict[str, list[Service]]:
    index = defaultdict(list)
    for each in _services().values():
        for domain in each.domains:
            index[domain].append(each)
    return dict(index)


@cache
def _plan_words() -> re.Pattern[str]:
    words = any_of("".join(words_of(word)) for word in _table()["plan_words"])
    return re.compile(rf"(?:{words}|\d++(?:[gt]b|months?|years?))++")


@cache
def _names() -> re.Pattern[str]:
    return re.compile(any_of(_by_name(), starts_word=True, ends_word=True))


@cache
def _ordinary() -> frozenset[str]:
    return frozenset(map(lowered, _table()["ordinary_words"]))


def _reads_as_product(text: str, found: Found[str]) -> bool:
    """Whether a name is the whole text, or is capitalised, precedes a plan word and does not end another name."""
    before, after = text[max(found.start - CONTEXT, 0) : found.start], text[found.end : found.end + CONTEXT]
    if not (before + after).strip():
        return True
    previous = re.search(rf"\b([A-Z]{LETTER}*) $", before)
    ends_a_name = previous and previous[1].lower() not in _table()["before_a_name"]
    following = words_of(after)[:1] if after.startswith(" ") else []
    return text[found.start].isupper() and not ends_a_name and any(map(_plan_words().fullmatch, following))
