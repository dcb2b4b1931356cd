"""Infer a text's currency and its day/month order: whose `$` it means, and whether 03/04 is in March."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import pairwise

from subsentry.model import Money
from subsentry.text.currencies import currencies
from subsentry.text.spelling import any_of, spelling_of
from subsentry.text.written_dates import WrittenDate, calendar_day, joins_range, written_dates

MONTH_FIRST_COUNTRIES = frozenset({"US", "PH"})
# Canada writes both orders, and the others put the year first.
UNDECIDED_COUNTRIES = frozenset({"CA", "CN", "HU", "JP", "KR", "TW"})
NUMERIC_DATE = re.compile(r"\d(?:[-/]|\. ?| / )\d\d?(?:[-/]|\. ?| / )\d\d")
# Receipts are sent up to three days late, and time zones add a day the other way.
DAYS_BEFORE_SENDING = range(-1, 4)
US_ADDRESS = r", (?:A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[A-T]|N[C-Y]|O[HKR]|PA|RI|[STUVW][A-Y]),? \d{5}\b"

# The currency spelled out, or the country's own sales tax or addresses.
DOLLARS = {
    "AUD": r"Australian [Dd]ollars|(?s:\A(?=.*\bGST\b).*\b(?:Australia Pty|ABN:? \d))",
    "NZD": r"New Zealand [Dd]ollars",
    "CAD": r"Canadian [Dd]ollars|\b(?:HST|QST|TVQ)(?: included|\b[^$]{0,20}\$)"
    r"|(?:Canada|ON|BC|AB|QC),? [A-Z]\d[A-Z] ?\d[A-Z]\d\b",
}
POSTAL_COUNTRIES = {
    "AU": r"\b(?:NSW|VIC|QLD|TAS|ACT|SA|WA|NT),? \d{4}\b|\bABN:? \d\d",
    "CA": r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|, (?:ON|BC|AB|QC|NS|MB|SK), Canada",
    "NZ": r", New Zealand\b(?!,| and)",
    "SG": r"\bSingapore \d{6}\b",
    "MX": r"\bCDMX\b|, M[eé]xico\b(?!,| y| and)",
    "AR": r", Argentina\b(?!,| y| and)",
    "CL": r", Chile\b(?!,| y| and)",
    "CO": r", Colombia\b(?!,| y| and)",
}
# An address may be the customer's, but these are the writer's own.
BRITISH_ISSUER = r"(?:laws?\sof|[Rr]egistered\sin)\s(?:England|Scotland)|English\slaw"


@dataclass(frozen=True, slots=True)
class Locale:
    language: str | None = None
    country: str | None = None
    today: date | None = None
    """The mail's own date, which gives a year to dates that have none."""
    day_first: bool | None = None
    signs: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The currency of each bare sign (`$`, `¥`, `kr`) that the text itself settles."""
    home_currency: str | None = None
    postal_country: str | None = None
    """Of an address in the text. It counts for less than `country`: a firm may bill abroad in dollars."""

    def money(self, amount: Decimal, mark: str) -> Money:
        """Return an amount in the currency of `mark`, an ISO code or a bare sign."""
        users = currencies().shared.get(mark)
        if not users or mark in self.signs:
            return Money(amount, self.signs.get(mark, mark))
        likely = (self.home_currency, currencies().of_country.get(self.postal_country or ""), users[0])
        return Money(amount, next(code for code in likely if code and code in users), assumed=True)


def locale_of(
    text: str,
    language: str | None = None,
    sender: str | None = None,
    sent: date | None = None,
    home_currency: str | None = None,
) -> Locale:
    """Infer a text's locale. `sender` is an address or a domain."""
    language = re.split("[-_]", language)[0].lower() if language else None
    locale = Locale(
        language, _country_of(sender or ""), sent, home_currency=home_currency, postal_country=_postal_country(text)
    )
    return replace(locale, day_first=_day_first(text, locale), signs=_settled_signs(text, locale))


def _postal_country(text: str) -> str | None:
    found = [country for country, pattern in POSTAL_COUNTRIES.items() if "$" in text and re.search(pattern, text)]
    return found[0] if len(found) == 1 and not re.search(US_ADDRESS, text) else None


def _country_of(sender: str) -> str | None:
    domain = sender.strip(" >.").upper()
    ending = domain.rpartition(".")[2]
    if ending == "CO" and not domain.endswith(".COM.CO"):
        return None
    country = "GB" if ending == "UK" else ending
    return country if country in currencies().of_country else None


@cache
def _unambiguous_marks() -> re.Pattern[str]:
    """Compile the marks that name a currency with a shared sign, less `cad` and `MN`, which need a number."""
    known = currencies()
    sharing = {code for users in known.shared.values() for code in users} - known.wordlike
    marks = {mark for mark, code in known.marks.items() if code in sharing and not mark.islower() and mark != "MN"}
    return re.compile(any_of(marks, starts_word=True, ends_word=True))


def _settled_signs(text: str, locale: Locale) -> dict[str, str]:
    known = currencies()
    spelling = spelling_of(locale.language)
    named = {known.marks[mark] for mark in _unambiguous_marks().findall(text)}
    settled = {}
    for sign, users in known.shared.items():
        scripts = spelling.get("scripts", {}).get(sign, {})
        clues = (
            named,
            {spelling.get("signs", {}).get(sign)},
            {known.of_country.get(locale.country or "")},
            _dollars_implied(text) if sign in text and not DOLLARS.keys().isdisjoint(users) else set(),
            {code for code, letters in scripts.items() if any(letter in text for letter in letters)},
        )
        if currency := next((fits[0] for clue in clues if len(fits := [c for c in users if c in clue]) == 1), None):
            settled[sign] = currency
    return settled


def _dollars_implied(text: str) -> set[str]:
    implied = {code for code, pattern in DOLLARS.items() if re.search(pattern, text)}
    return implied if implied and not re.search(US_ADDRESS, text) else set()


def _day_first(text: str, locale: Locale) -> bool | None:
    """Whether the day comes first, by the strongest kind of evidence that agrees with itself; None if unknown."""
    if not NUMERIC_DATE.search(text):
        return customary_order(text, locale)
    written = [found for found in written_dates(text, locale.language) if found.value.year]
    dates = [found.value for found in written]
    numeric = [each for each in dates if each.either_order]
    ranges = [(a.value, b.value) for a, b in pairwise(written) if joins_range(text[a.end : b.start])]
    # In a language with one order, a date that is the mail's own when read the other way round is a coincidence.
    sent = None if spelling_of(locale.language).get("day_first") else locale.today
    votes = (_only_possible_orders(numeric), _orders_giving(numeric, sent, dates), _monthly_orders(ranges))
    for orders in map(set, votes):
        if len(orders) == 1:
            return orders.pop()
    customary, coming = customary_order(text, locale), set(_orders_looking_ahead(numeric, locale.today))
    return coming.pop() if customary is None and len(coming) == 1 else customary


def _readings(written: WrittenDate) -> dict[bool, date]:
    year = written.year or 0
    both = {True: calendar_day(year, written.month, written.day), False: calendar_day(year, written.day, written.month)}
    return {day_first: day for day_first, day in both.items() if day}


def _only_possible_orders(numeric: list[WrittenDate]) -> Iterator[bool]:
    for readings in map(_readings, numeric):
        if len(readings) == 1:
            yield from readings


def _orders_giving(numeric: list[WrittenDate], sent: date | None, dates: list[WrittenDate]) -> Iterator[bool]:
    """Yield the orders that make a date the mail's own, or one that the mail also spells out."""
    spelled = {calendar_day(each.year or 0, each.month, each.day) for each in dates if not each.either_order}
    for written in numeric:
        for day_first, day in _readings(written).items():
            is_known = day in spelled or (sent and (sent - day).days in DAYS_BEFORE_SENDING)
            if is_known and written.day != written.month:
                yield day_first


def _orders_looking_ahead(numeric: list[WrittenDate], sent: date | None) -> Iterator[bool]:
    """Yield the orders that put a date just ahead: on 17 June, 07/02 is a fortnight off, not last winter."""
    for readings in map(_readings, numeric) if sent else ():
        days = {order: (day - (sent or day)).days for order, day in readings.items()}
        yield from (order for order, ahead in days.items() if 0 < ahead <= 35 and days.get(not order, 0) < -62)


def _monthly_orders(ranges: Iterable[tuple[WrittenDate, WrittenDate]]) -> Iterator[bool]:
    """Yield the orders that make a range a month: 01/03/2026 - 01/04/2026 is a month of service, not one night."""
    for first, last in ranges:
        if first.either_order and last.either_order:
            starts, ends = _readings(first), _readings(last)
            yield from (order for order in starts.keys() & ends if 27 <= (ends[order] - starts[order]).days <= 31)


def customary_order(text: str, locale: Locale) -> bool | None:
    """Whether the day comes first by the custom of the language, the country or the writer; None if unknown."""
    if spelling_of(locale.language).get("day_first"):
        return True
    if locale.country:
        return None if locale.country in UNDECIDED_COUNTRIES else locale.country not in MONTH_FIRST_COUNTRIES
    if locale.postal_country not in (None, *UNDECIDED_COUNTRIES):
        return True
    if "£" in text and "$" not in text and re.search(BRITISH_ISSUER, text):
        return True
    is_american = re.search(US_ADDRESS, text) and re.search(r"(?<![A-RT-Z])\$", text) and not re.search("[€£₹]", text)
    return False if is_american else None
