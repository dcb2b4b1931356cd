from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.text.dates import find_dates, find_ranges
from subsentry.text.locale import Locale, locale_of

TODAY = date(2026, 3, 10)


def dates(text, language=None, sender=None, sent=TODAY, ahead=False):
    locale = locale_of(text, language, sender, sent)
    return " ".join(str(found.value) for found in find_dates(text, locale, ahead=ahead))


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14T10:00:00Z",
        "14.03.2026",
        "14.03.26",
        "3/14/26",
        "14/03/2026",
        "2026. 3. 14.",
        "March 14th, 2026",
        "14 MAR 26",
        "the 14th of March 2026",
        "14-Mar-2026",
        "Mar. 14, '26",
        "14. März 2026",
        "14 de marzo de 2026",
        "14 maart 2026",
        "2026年3月14日",
        "令和8年3月14日",
        "民國115年3月14日",
        "2026년 3월 14일에",
        "2026.03.14에",
        "3月14日",
        "until 3/14",
        "Qty 1 March 14, 2026",
        "Sat, 14 Mar 12:30",
        "2026-Mar-14",
        "2026 Mar 14",
        "Mar 14,2026",
        "Paid 14 Mar 10 items",
        "bis 14.3.",
    ],
)
def test_it_reads_each_way_of_writing_a_date(text):
    assert dates(text) == "2026-03-14"


@pytest.mark.parametrize(
    "text",
    ["March 2026", "help 24/7", "v 1.2.26", "31.02.2026", "3 out of 5", "Section 5 may be", "A-2026-03-14-7", "Pro 12"],
)
def test_look_alikes_are_not_dates(text):
    assert dates(text) == ""


@pytest.mark.parametrize(
    ("text", "clues", "expected"),
    [
        ("05/06/2026", {"language": "en", "sender": "a@shop.com"}, ""),
        ("05/06/2026", {"language": "fr"}, "2026-06-05"),
        ("05/06/2026", {"sender": "a@shop.co.uk"}, "2026-06-05"),
        ("05/06/2026 $5, Austin, TX 78701", {}, "2026-05-06"),
        ("05/06/2026", {"sender": "a@shop.co.uk", "sent": date(2026, 5, 7)}, "2026-05-06"),
        ("05/06/2026, paid 04/25/2026", {"language": "es"}, "2026-05-06 2026-04-25"),
        ("01/05/2026 - 01/06/2026", {}, "2026-05-01 2026-06-01"),
    ],
)
def test_the_order_of_day_and_month_is_settled_or_the_date_is_left_out(text, clues, expected):
    assert dates(text, **clues) == expected


def test_a_month_may_be_typed_without_its_accent():
    assert dates("5 fevrier", "fr") == "2026-02-05"


def test_a_missing_year_is_the_nearest_or_the_next():
    assert (dates("Dec 20"), dates("Dec 20", ahead=True), dates("Dec 20", sent=None)) == (
        "2025-12-20",
        "2026-12-20",
        "",
    )


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("Receipt #12-5678 Aug 16–Sep 16, 2026", "2026-08-16", "2026-09-16"),
        ("1 - 31 March 2026", "2026-03-01", "2026-03-31"),
        ("Qty 10 Dec 26–Jan 26, 2027", "2026-12-26", "2027-01-26"),
        ("Mar 5 – Mar 5, 2027", "2026-03-05", "2027-03-05"),
        ("March 1–31, 2025", "2025-03-01", "2025-03-31"),
        ("1.–31. März 2026", "2026-03-01", "2026-03-31"),
        ("01.03. - 31.03.2026", "2026-03-01", "2026-03-31"),
        ("01.03.2026-31.03.2026", "2026-03-01", "2026-03-31"),
        ("du 1er au 31 mars 2026", "2026-03-01", "2026-03-31"),
        ("2026年3月1日~31日", "2026-03-01", "2026-03-31"),
        ("2026年12月5日(土)〜1月4日", "2026-12-05", "2027-01-04"),
        ("1 Mar 2026 10:15 am UTC - 1 Apr 2026 10:15 am UTC", "2026-03-01", "2026-04-01"),
        ("March 1, 2026 through Tuesday, March 31, 2026", "2026-03-01", "2026-03-31"),
    ],
)
def test_the_ends_of_a_range_complete_each_other(text, first, last):
    [found] = find_ranges(text, Locale(today=TODAY))
    assert tuple(map(str, found.value)) == (first, last)
    assert dates(text) == f"{first} {last}"


@given(st.lists(st.sampled_from([*"0123456789/.-– 年月日,", "Feb", "29", "2026", "9999", "令和", " to "])).map("".join))
def test_any_text_gives_spans_in_order(text):
    edges = [edge for found in find_dates(text, locale_of(text, sent=TODAY)) for edge in (found.start, found.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
