"""Normalise vendor names, so that different spellings compare equal."""

import re
import unicodedata
from functools import cache, lru_cache

from subsentry.text.spelling import any_of, load


def without_legal_form(name: str) -> str:
    """Strip a legal form: `Acme GmbH & Co. KG` is `Acme`. A name that is nothing else stays as it is."""
    name = " ".join(unicodedata.normalize("NFKC", name).split())
    return _legal_forms().sub("", name).strip(" ,") or name


@lru_cache(maxsize=4096)
def vendor_key(name: str) -> str:
    """Return a key that is equal for `Netflix, Inc.`, `NETFLIX.COM` and `netflix`."""
    bare = without_legal_form(re.sub("[™®©℠]", "", name))
    bare = re.sub(r"(?i)^(?:www\.|the )(?=.)|(?<=\w)\.(?:com?\.[a-z]{2}|com|net|org|io|de|fr|jp|cn)$", "", bare)
    return "".join(words_of(bare)) or name.strip().casefold() or name


def words_of(text: str) -> list[str]:
    """Split into words, folding case and accents. Kana and Hangul keep their marks, which make other letters."""
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text).casefold())
    spelled = unicodedata.normalize("NFC", plain).replace("+", " plus ").replace("&", " and ")
    return "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in spelled).split()


@cache
def _legal_forms() -> re.Pattern[str]:
    forms = load("legal_forms.toml")
    dotted = "|".join(r"\.? ?".join(map(re.escape, form.split("."))) for form in forms["after"])
    after = rf"(?:(?i:{dotted})|{any_of(forms['after_in_capitals'])})\.?"
    attached = any_of(forms["attached"])
    return re.compile(rf"(?:,? (?:& )?{after}|,{after}){{1,4}}$|^{attached}|{attached}$")
