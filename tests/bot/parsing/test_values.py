from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.bot.intents import Terms
from subsentry.bot.parsing.parts import read_terms
from subsentry.model import MONTH, Period
from subsentry.text.locale import Locale

TUESDAY = Locale("en", today=date(2026, 3, 10), home_currency="EUR")


def read(text):
    return read_terms(text, TUESDAY)


def cases(table):
    return [(text, value) for value, texts in table.items() for text in texts.split("|")]


@pytest.mark.parametrize(
    ("text", "length"),
    cases(
        {
            "P14D": "Netflix,14 Days|Netflix14天|Netflix、１４日|14 day Netflix|free trial of Netflix for 14 days|"
            "Netflix, 14 Tage|de Netflix de 14 días",
            "P2W": "Netflix 2 weeks",
            "P7D": "Netflix，七天",
        }
    ),
)
def test_a_length_is_read(text, length):
    assert read(text) == Terms("Netflix", Period.parse(length))


@pytest.mark.parametrize(
    ("text", "day"),
    cases(
        {
            15: "until 15 March|3月15日まで|bis 15. März|jusqu'au 15 mars|hasta el 15 de marzo|until Sunday 15 March",
            13: "until Friday|3 days left|ends in 3 days|还剩3天|あと3日",
            11: "ends tomorrow|明天到期",
        }
    ),
)
def test_an_end_is_read(text, day):
    assert read(f"Netflix, {text}") == read(f"Netflix {text}") == Terms("Netflix", day=date(2026, 3, day))


@pytest.mark.parametrize(
    ("text", "day"),
    cases(
        {
            9: "started yesterday|seit gestern|昨日から|昨天开始",
            7: "started 3 days ago|il y a 3 jours|empezó hace 3 días",
            1: "started 1 March",
            6: "started last Friday",
        }
    ),
)
def test_a_start_is_read(text, day):
    assert read(f"Netflix 1 month {text}") == Terms("Netflix", MONTH, date(2026, 3, day))


@pytest.mark.parametrize(
    "name",
    [
        "1Password",
        "Microsoft 365",
        "7shifts",
        "Monday.com",
        "Disney+",
        "Daily Mail",
        "The Week",
        "USA Today",
        "Studio 54",
        "Le Monde",
    ],
)
def test_a_name_survives(name):
    assert read(f"{name}, 4 weeks") == Terms(name, Period(4, "W"))


@pytest.mark.parametrize(
    ("text", "service", "amount", "currency"),
    [
        ("7-day Hulu trial then $17.99/month", "Hulu", "17.99", "USD"),
        ("Netflix 15.49 USD monthly, next 2027-01-05", "Netflix", "15.49", "USD"),
        ("Gym 30 monthly", "Gym", "30", "EUR"),
    ],
)
def test_a_price_is_read(text, service, amount, currency):
    terms = read(text)
    assert (terms.service, terms.price.amount, terms.price.currency) == (service, Decimal(amount), currency)
    assert terms.period == MONTH and not terms.unclear_day


def test_a_bare_answer_has_no_service():
    assert read("14 days") == Terms(length=Period(14, "D"))
    assert read("today") == Terms(day=date(2026, 3, 10))
    assert read("15 March") == Terms(day=date(2026, 3, 15))
    assert read("Monday") == Terms(day=date(2026, 3, 16))


@pytest.mark.parametrize(
    "text",
    [
        "14",
        "a few weeks",
        "until 03/04",
        "until 31 February",
        "0 days",
        "-3 days",
        "7-14 days",
        "7 days, 2 weeks",
        "until next Friday",
        "15日まで",
        "until Easter",
    ],
)
def test_an_unclear_end_is_flagged(text):
    terms = read(f"Netflix, {text}")
    assert (terms.service, terms.unclear_day, terms.day) == ("Netflix", True, None)


@pytest.mark.parametrize(
    "text", ["started last week", "started 03/04", "started a few days ago", "先週から", "started in February"]
)
def test_an_unclear_start_is_flagged(text):
    assert read(f"Netflix, 14 days, {text}") == Terms("Netflix", Period(14, "D"), unclear_start=True)


@given(
    st.lists(st.text(max_size=6) | st.sampled_from(["9999 days", "ago", "started", "99 years", "1/2", "$", "Friday"]))
)
def test_any_text_gives_terms(parts):
    assert isinstance(read(" ".join(parts)), Terms)
