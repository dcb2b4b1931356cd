"""The marks that name a currency: ISO codes, signs and words."""

from dataclasses import dataclass
from functools import cache

from subsentry.text.spelling import load, meanings


@dataclass(frozen=True, slots=True)
class Currencies:
    codes: frozenset[str]
    marks: dict[str, str]
    """What each mark stands for: a currency, or a key of `shared`."""
    trailing: frozenset[str]
    """The marks that only ever follow their number."""
    shared: dict[str, list[str]]
    wordlike: frozenset[str]
    of_country: dict[str, str]


@cache
def currencies() -> Currencies:
    table = load("currencies.toml")
    codes = frozenset(table["codes"].split())
    wordlike = frozenset(table["wordlike"])
    words = meanings("currencies") | meanings("currencies_after")
    marks = {form: meaning for word, meaning in words.items() for form in (word, word.title(), word.upper())}
    trailing = frozenset(mark for mark in marks if mark.lower() in meanings("currencies_after"))
    marks |= {code.lower(): code for code in codes - wordlike} | {code: code for code in codes}
    marks |= {sign: meaning for meaning, signs in table["signs"].items() for sign in signs}
    of_country = {country: code for code, countries in table["countries"].items() for country in countries}
    return Currencies(codes, marks, trailing, table["shared"], wordlike, of_country)
