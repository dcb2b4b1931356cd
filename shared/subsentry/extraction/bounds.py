"""What a finding may hold. One absurd value, once stored, could stop every later check and report."""

from dataclasses import fields, replace
from datetime import date
from decimal import Decimal
from typing import Any

from subsentry.model.finding import LONGEST_NAME, Finding
from subsentry.model.money import Money, decimal_places
from subsentry.model.period import Period
from subsentry.reading.rows import clean

PLAUSIBLE_YEARS = range(1990, 2100)
LONGEST_PERIOD = Period(10, "Y")
LARGEST_PRICE = Decimal(5_000_000)
SMALL_UNITS = frozenset({"COP", "HUF", "IDR", "IQD", "IRR", "NGN", "TZS", "UZS"})
# Usage is priced in fractions of a cent.
SMALLEST_PRICE = Decimal("0.000001")
FIELDS = tuple(field.name for field in fields(Finding))
NAMES = ("service", "plan", "account", "invoice")
LONGEST_ADDRESSES = {"cancel_url": 2000, "contact": 254}


def bounded(finding: Finding) -> Finding | None:
    """Names are tidied, and any other value out of bounds becomes unknown. With no name left there is no finding."""
    stated = {field: value for field in FIELDS if (value := getattr(finding, field)) is not None}
    changes = {field: kept for field, value in stated.items() if (kept := _kept(field, value)) != value}
    if not changes.get("service", finding.service):
        return None
    if not changes:
        return finding
    quotes = {field: words for field, words in finding.quotes.items() if changes.get(field, words) is not None}
    return replace(finding, **changes, quotes=quotes)


def is_plausible(value: date | Period | Money) -> bool:
    if isinstance(value, date):
        return value.year in PLAUSIBLE_YEARS
    if isinstance(value, Period):
        return value.days <= LONGEST_PERIOD.days
    is_small_unit = value.currency in SMALL_UNITS or not decimal_places(value.currency)
    largest = LARGEST_PRICE * (1000 if is_small_unit else 1)
    return value.amount.is_finite() and (not value.amount or SMALLEST_PRICE <= value.amount <= largest)


def _kept(field: str, value: Any) -> Any:
    if isinstance(value, (date, Period, Money)):
        return value if is_plausible(value) else None
    if value and field in NAMES:
        return clean(value)[:LONGEST_NAME].rstrip() or None
    if value and field in LONGEST_ADDRESSES:
        # Half of a link leads nowhere.
        return value if value.isprintable() and len(value) <= LONGEST_ADDRESSES[field] else None
    return value
