from datetime import date
from decimal import Decimal

from subsentry.catalogue.rates import convert, rates_date
from subsentry.model import Money


def test_it_converts_through_the_euro_and_back():
    dollars = Money(Decimal(10), "USD")
    yen = convert(dollars, "JPY")
    assert 700 < yen.amount < 3000
    assert str(convert(yen, "USD")) == "10.00 USD"
    assert rates_date() > date(2026, 1, 1)


def test_a_currency_without_a_rate_converts_only_to_itself():
    dirhams = Money(Decimal(10), "AED")
    assert (convert(dirhams, "EUR"), convert(dirhams, "AED")) == (None, dirhams)
