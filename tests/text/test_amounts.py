from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.text.amounts import find_amounts, parse_number
from subsentry.text.locale import Locale, locale_of


def amounts(text):
    return "; ".join(str(found.value) for found in find_amounts(text, Locale()))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("USD $7.00*", "7.00 USD"),
        ("$4.00 CAD", "4.00 CAD"),
        ("$ 63.37 MN", "63.37 MXN"),
        ("12,99 $ CA", "12.99 CAD"),
        ("R$ 39,90", "39.90 BRL"),
        ("29,99 zł", "29.99 PLN"),
        ("Rs. 1,23,456", "123456.00 INR"),
        ("€1.188,00", "1188.00 EUR"),
        ("CHF 1’234.50", "1234.50 CHF"),
        ("1 200,00 €", "1200.00 EUR"),
        ("9,- €", "9.00 EUR"),
        ("9€99", "9.99 EUR"),
        ("12 Euro", "12.00 EUR"),
        ("15.49 usd", "15.49 USD"),
        ("合計1万2000円です", "12000 JPY"),
        ("1.5万円", "15000 JPY"),
        ("1만 2천원", "12000 KRW"),
        ("共计25.00元", "25.00 CNY"),
        ("9.99美元", "9.99 USD"),
        ("KWD 1.250", "1.250 KWD"),
        ("175.00₪", "175.00 ILS"),
        ("TRY 149,99", "149.99 TRY"),
        ("-$5.00 and $-2", "-5.00 USD; -2.00 USD"),
        ("Plan - $5.00", "5.00 USD"),
        ("$5-$10", "5.00 USD; 10.00 USD"),
    ],
)
def test_it_reads_each_way_of_writing_money(text, expected):
    assert amounts(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Qty 1 $20.00", "20.00 USD"),
        ("9,99 € 19 %", "9.99 EUR"),
        ("9,99 EUR 19,00 %", "9.99 EUR"),
        ("1 € 9,99", "9.99 EUR"),
        ("10 € 20 €", "10.00 EUR; 20.00 EUR"),
        ("€ 10 € 20", "10.00 EUR; 20.00 EUR"),
        ("$10.00 $20.00", "10.00 USD; 20.00 USD"),
        ("$10.00 CAD $20.00 CAD", "10.00 CAD; 20.00 CAD"),
        ("March 2026 USD 10", "10.00 USD"),
        ("$5 100 credits", "5.00 USD"),
        ("Qty 2 150.00 USD", "150.00 USD"),
    ],
)
def test_a_mark_between_two_numbers_goes_to_the_price(text, expected):
    assert amounts(text) == expected


@pytest.mark.parametrize(
    "text", ["TRY 30 DAYS", "SEE ALL 12", "PHP 8.2", "$5 million", "$999999999999", "14.03.2026 EUR", "$" + "9" * 9999]
)
def test_words_and_absurd_sums_are_not_amounts(text):
    assert amounts(text) == ""


@pytest.mark.parametrize(
    ("text", "clues", "currency", "assumed"),
    [
        ("$5. Prices are in AUD.", {"sender": "a@shop.ca"}, "AUD", False),
        ("$5", {"sender": "a@shop.ca", "home_currency": "AUD"}, "CAD", False),
        ("$5", {"sender": "a@shop.co", "home_currency": "AUD"}, "AUD", True),
        ("$5", {"home_currency": "EUR"}, "USD", True),
        ("¥25", {"language": "zh-Hans"}, "CNY", False),
        ("¥25", {"language": "ja", "home_currency": "CNY"}, "JPY", False),
        ("訂閱 390元", {"language": "zh"}, "TWD", False),
        ("99 kr", {"sender": "a@avis.no"}, "NOK", False),
    ],
)
def test_a_bare_sign_is_settled_by_the_mail_before_the_home_currency(text, clues, currency, assumed):
    [found] = find_amounts(text, locale_of(text, **clues))
    assert (found.value.currency, found.value.assumed) == (currency, assumed)


@given(st.integers(0, 10**9), st.sampled_from([",.", ".,", " ,", "’."]))
def test_any_grouping_gives_the_same_amount_and_span(cents, marks):
    amount = Decimal(cents).scaleb(-2)
    written = f"{amount:,.2f}".translate(str.maketrans(",.", marks)) + " EUR"
    [found] = find_amounts(f"Sum: {written}.", Locale())
    assert (found.value.amount, found.start, found.end) == (amount, 5, 5 + len(written))


@pytest.mark.parametrize(
    ("text", "number"), [("12,99", Decimal("12.99")), ("1,200", 1200), ("-3", -3), ("NaN", None), ("1.2.3", None)]
)
def test_it_reads_a_typed_number(text, number):
    assert parse_number(text) == number
