"""Turns a bank's descriptor into a payee: `PAYPAL *MIDJOURNEY 4029357733` is Midjourney, through PayPal."""

import re
from functools import lru_cache
from string import capwords
from typing import NamedTuple

from subsentry.catalogue.services import Service, find_service, is_ordinary_word, mentioned_in, services_at
from subsentry.importers.statements.words import vocabulary
from subsentry.text.months import month_number
from subsentry.text.names import vendor_key, without_legal_form

MAX_WORDS = 4
# Card processors put their own short name and a star before the seller's.
PROCESSOR = re.compile(
    r"(?i)^(?:sq|tst|sp|fs|dd|ez|ezi|sumup|zettle_?|izettle|2co\.com|lemsqzy|stripe|pay|gc|支付宝|财付通) ?[*.-] ?"
)
PAYMENT_TYPE = re.compile(r"(?i)(?:[\w-]+ ){1,2}(?:payment|pmt|debit|purchase|withdrawal)")
# Japanese banks cut a legal form down to one letter and a bracket.
SHORT_LEGAL_FORM = re.compile(r"^[ァ-ン]{1,2}\)")
# A card's descriptor ends in a town and its state or country. Two letters may also be a legal form.
TOWN = re.compile(
    r"(?<=\S) (?i:(?:north|south|east|west|new|san|los|las|st|fort) )?[A-Za-z]{4,} "
    r"(?!A[BGS]|[BN]V|KG|OY|S[AEL]|CO)(?:[A-Z]{2}(?:US)?|AUS|GBR|NZL)(?: - .*)?$"
)
LEADING_NUMBERS = re.compile(r"^(?:[\W_]|[xX*]*\d[\d/.:*xX-]*(?=\s)|[A-Z]{0,3}\d\d[A-Z]{3}\b)+")
DOMAIN = re.compile(r"(?i)\b(?:[a-z0-9-]+\.)+(?:com|net|org|ai|io|tv|co\.uk|de|fr|es|jp)\b")
END = re.compile(r"(?i)//|[*#,(/|]|\s-\s|\s\S*\d\S*\d|\s\d|\d{3}|\.(?:com|net|co)\b")
PLACE = re.compile(r"(?: [A-Z]{2}| (?:AUS|CAN|DEU|ESP|FRA|GBR|IRL|NLD|NZL|USA))+$")


class Payee(NamedTuple):
    name: str
    """Empty if the line names only a platform, or nobody."""
    via: str | None = None
    known: Service | None = None


@lru_cache(maxsize=4096)
def payee_of(texts: tuple[str, ...]) -> Payee:
    """Return the first payee that the texts of a line name."""
    via = None
    pieces = (piece for text in texts for piece in _without_type(text))
    for text in map(_without_lead_in, sorted(pieces, key=lambda text: bool(PAYMENT_TYPE.fullmatch(text)))):
        if platform := next((hit for hit in vocabulary("platforms").find(text) if hit.start <= len("APL*")), None):
            via, text = via or platform.key, text[platform.end :]
        text = _seller_in(text, is_first=platform is not None) if via else PROCESSOR.sub("", text)
        if known := _catalogued(text) or _catalogued(text := TOWN.sub("", text)):
            return Payee(known.name_in(text), via, known)
        if name := _name_in(text):
            return Payee(name, via)
    return Payee("", via)


def _without_type(text: str) -> list[str]:
    """Part a line such as `External Withdrawal - ACME` into the kind of payment and the rest."""
    kind, _dash, rest = text.partition(" - ")
    return [rest, kind] if rest and PAYMENT_TYPE.fullmatch(kind) else [text]


def _without_lead_in(text: str) -> str:
    while True:
        text = LEADING_NUMBERS.sub("", SHORT_LEGAL_FORM.sub("", text))
        hits = (hit for hit in vocabulary("payees").find_all(text) if hit.key == "before" and hit.start == 0)
        if not (end := max((hit.end for hit in hits), default=0)):
            return text
        text = text[end:]


def _seller_in(text: str, is_first: bool) -> str:
    """Return what follows a platform's name, if that is a seller and not the platform's own address."""
    if leads := vocabulary("sellers").find(text):
        return text[leads[-1].end :].strip()
    return text.lstrip("* ") if text.lstrip().startswith("*") or (not is_first and mentioned_in(text)) else ""


def _catalogued(text: str) -> Service | None:
    """Find a known service by the longest run of words at the start or after a star, or by its web address."""
    for part in reversed(text.split("*", 1)):
        words = re.split(r"[\s/#,]+", part.strip())[:MAX_WORDS]
        for end in range(len(words), 0, -1):
            start = " ".join(words[:end])
            # One everyday word, such as Orange, is a name only where it is the whole name.
            if (known := find_service(start)) and (
                not is_ordinary_word(start) or _name_in(part).casefold() == start.casefold()
            ):
                return known
    # A shop's address, such as amazon.de, is not that of its membership.
    sites = ([s for s in services_at(m[0]) if vendor_key(s.name) in vendor_key(m[0])] for m in DOMAIN.finditer(text))
    unspaced = mentioned_in(text) if not text.isascii() and " " not in text[:8] else []
    return next((found[0] for found in (*sites, unspaced) if len(found) == 1), None)


def _name_in(text: str) -> str:
    """Return the words before the first reference, place or legal form."""
    cuts = [hit.start for hit in vocabulary("payees").find_all(text) if hit.key == "after" and hit.start]
    words = PLACE.sub("", END.split(text[: min(cuts, default=None)], maxsplit=1)[0].strip()).split()
    words = [word for at, word in enumerate(words) if not at or len(word) < 3 or not month_number(word, "en")]
    for end in range(2, len(words) + 1):
        if (bare := without_legal_form(" ".join(words[:end]))) != " ".join(words[:end]):
            words = bare.split()
            break
    name = without_legal_form(" ".join(words[:MAX_WORDS])).strip(" .-:")
    return (capwords(name) if name.isupper() else name) if sum(map(str.isalpha, name)) > 1 else ""
