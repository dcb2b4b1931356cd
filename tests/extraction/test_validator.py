from datetime import date
from decimal import Decimal

import pytest

from subsentry.extraction.validator import validate
from subsentry.importers.importer import import_file
from subsentry.model import Finding, Kind, Money, Period, Settings
from tests.builders import extract

HEADER = "Name,Price (USD),Period,Next renewal,Notice period\n"


def listed(text, name="a.csv"):
    listing = import_file(text.encode(), name, Settings())
    return listing.findings[0], " ".join(map(str, listing.problems))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("next_date", date(2100, 1, 1)),
        ("start", date(1970, 1, 1)),
        ("term", Period(31, "Y")),
        ("price", Money(Decimal("NaN"), "USD")),
        ("price", Money(Decimal(-5), "USD")),
        ("old_price", Money(Decimal("1e-20"), "USD")),
        ("next_price", Money(Decimal("1e40"), "JPY")),
        ("cancel_url", "https://a.example/\x1b"),
        ("cancel_url", "https://a.example/" + "a" * 2000),
    ],
    ids=range(9),
)
def test_an_absurd_value_becomes_unknown_and_loses_its_quote(field, value):
    finding = validate(Finding(Kind.CHARGE, "Acme", **{field: value}, quotes={field: "words", "service": "Acme"}))
    assert (finding, finding.quotes) == (Finding(Kind.CHARGE, "Acme"), {"service": "Acme"})


def test_a_name_loses_what_no_workbook_could_hold():
    assert validate(Finding(Kind.CHARGE, "A\0c\ud800m\x9be\uffff" + "x" * 200)).service == "Acme" + "x" * 96


@pytest.mark.parametrize("total", ["$1e400", "$" + "9" * 40, "$0.0000000001"])
def test_an_absurd_total_is_no_price(mail, total):
    (finding,) = extract(mail("Your receipt", f"Total: {total}\nYour subscription renews on April 10, 2026."))
    assert (finding.price, finding.next_date) == (None, date(2026, 4, 10))


@pytest.mark.parametrize(
    ("line", "field", "named"),
    [
        ("A,99999999999,monthly,2026-04-03,", "price", "99999999999"),
        ("A,5,every 99 years,2026-04-03,", "period", "every 99 years"),
        ("A,5,monthly,1970-01-01,", "next_date", "1970-01-01"),
        ("A,5,monthly,2026-04-03,40 years", "notice", "40 years"),
    ],
)
def test_an_absurd_cell_stays_unknown_and_is_named(line, field, named):
    finding, problems = listed(HEADER + line)
    assert getattr(finding, field) is None
    assert f"“{named}”" in problems


@pytest.mark.parametrize(("interval", "period"), [("3", Period(3, "Y")), ("3.0", Period(3, "Y")), ("999", None)])
def test_an_interval_multiplies_the_period_within_bounds(interval, period):
    header = "Name,Cost,Currency,Schedule,Schedule Interval,Start Date\n"
    assert listed(f"{header}A,5,USD,Annual,{interval},2026-01-14")[0].period == period


@pytest.mark.parametrize("price", ["1e400", "NaN", "1" + "0" * 5000], ids=range(3))
def test_an_absurd_number_in_json_costs_only_the_price(price):
    finding, _ = listed(f'[{{"Name": "A", "Next Payment": "2026-04-03", "Price (USD)": {price}}}]', "a.json")
    assert (finding.price, finding.next_date) == (None, date(2026, 4, 3))


def test_a_text_with_a_line_too_long_for_a_list_is_left_to_be_read_as_text():
    assert import_file(b"a" * 200_000, "a.txt", Settings()) is None
