"""Bounds on a finding's values. One absurd value, once stored, could stop every later check and report."""

from dataclasses import fields, replace
from datetime import date
from decimal import Decimal
from typing import Any

from subsentry.model.finding import Finding
from subsentry.model.money import SMALL_UNITS, Money
from subsentry.model.period import Period

PLAUSIBLE_YEARS = range(1990, 2100)
MAX_PERIOD = Period(30, "Y")
MAX_TRIAL_LENGTH = Period(3, "Y")
MAX_NAME_LENGTH = 100
MAX_PRICE = Decimal(5_000_000)
MIN_PRICE = Decimal("0.000001")  # Usage is priced in fractions of a cent.
FIELDS = tuple(field.name for field in fields(Finding))


def is_plausible(value: date | Period | Money) -> bool:
    if isinstance(value, date):
        return value.year in PLAUSIBLE_YEARS
    if isinstance(value, Period):
        return value.days <= MAX_PERIOD.days
    largest = MAX_PRICE * (1000 if value.currency in SMALL_UNITS else 1)
    return value.amount.is_finite() and (not value.amount or MIN_PRICE <= value.amount <= largest)


def bounded(finding: Finding) -> Finding:
    """Return the finding with each implausible date, period and price made unknown."""
    values = ((name, getattr(finding, name)) for name in FIELDS)
    absurd: dict[str, Any] = {
        n: None for n, v in values if isinstance(v, (date, Period, Money)) and not is_plausible(v)
    }
    return replace(finding, **absurd) if absurd else finding
