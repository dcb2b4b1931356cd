"""A name and an address, as a header or a forwarding mail program writes them."""

import re
from typing import NamedTuple

ADDRESS = r"(?<![\w.+=%'-])\w[\w.+=%'-]{0,127}+@[\w-]++(?:\.[\w-]++)*+"
BARE = re.compile(ADDRESS)
BRACKETED = re.compile(rf"(?:<|\[mailto:)\s?({ADDRESS})", re.IGNORECASE)
# Outlook's plain text repeats each link after its text.
REPEATED_LINK = re.compile(r"(?<=\S)<mailto:[^<>]*>")
MAX_LENGTH = 1000


class Sender(NamedTuple):
    name: str | None = None
    address: str | None = None


def parse_sender(text: str) -> Sender:
    text = text[:MAX_LENGTH]
    if BARE.search(unlinked := REPEATED_LINK.sub("", text)):
        text = unlinked
    # A display name may itself look like an address; the real one comes last.
    if bracketed := list(BRACKETED.finditer(text)):
        return Sender(_name(text[: bracketed[-1].start()]), bracketed[-1][1].lower())
    if bare := BARE.search(text):
        comment = text[bare.end() :].partition("(")[2].partition(")")[0]
        return Sender(_name(text[: bare.start()].removesuffix("mailto:").rstrip("(<[") or comment), bare[0].lower())
    return Sender(_name(text))


def _name(text: str) -> str | None:
    return text.replace("\\", "").strip(" \"'“”„«»*,;<>") or None
