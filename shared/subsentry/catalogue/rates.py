"""Rough conversion between currencies, at the European Central Bank's rates of one day."""

import json
from datetime import date
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any

from subsentry.model import Money


def convert(money: Money, currency: str) -> Money | None:
    """Convert money, or return None where the bank publishes no rate for one of the currencies."""
    if money.currency == currency:
        return money
    per_euro = _table()["per_euro"]
    if money.currency not in per_euro or currency not in per_euro:
        return None
    amount = money.amount * Decimal(per_euro[currency]) / Decimal(per_euro[money.currency])
    return Money(amount, currency, money.assumed)


def rates_date() -> date:
    return date.fromisoformat(_table()["date"])


@cache
def _table() -> Any:
    return json.loads(files(__package__).joinpath("rates.json").read_text("utf-8"))
