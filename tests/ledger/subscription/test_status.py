from decimal import Decimal

import pytest

from tests.evidence import charges, decide, ledger, notice, only_row

QUARTER = "2026-01-09 2026-02-09 2026-03-09"


def known(name, catalogue_id, **values):
    return charges(QUARTER, service=name, catalogue_id=catalogue_id, **values)


@pytest.mark.parametrize(
    ("mail", "statuses"),
    [
        (charges(QUARTER), ["Keep"]),
        (charges(QUARTER, unused_seats=3), ["Likely waste"]),
        ([*charges(QUARTER), notice("payment_failed", "2026-03-15")], ["Review"]),
        ([*charges(QUARTER), notice("payment_failed", "2026-03-07")], ["Keep"]),
        (charges("2025-04-10", period="P1Y"), ["Review"]),
        (known("Apple Music", "apple-music") + known("Apple One", "apple-one"), ["Likely waste", "Keep"]),
        (known("Spotify", "spotify") + known("Deezer", "deezer"), ["Review", "Review"]),
        (known("Netflix", "netflix") + known("Hulu", "hulu"), ["Keep", "Keep"]),
        (charges(QUARTER) + charges("2026-02-20 2026-03-20", "12.99", via="Apple"), ["Keep", "Likely waste"]),
        (charges(QUARTER, account="a.example") + charges(QUARTER, account="b.example"), ["Keep", "Keep"]),
    ],
)
def test_status_follows_the_evidence(mail, statuses):
    rows = ledger(mail, "2026-03-20").rows
    assert [row.status for row in rows] == statuses
    assert all(row.reasons for row in rows if row.status != "Keep")


def test_a_rise_is_old_news_after_ninety_days():
    mail = charges("2025-11-09 2025-12-09", "7.99") + charges(QUARTER + " 2026-04-09")
    assert [only_row(mail, on).status for on in ("2026-04-09", "2026-04-10")] == ["Review", "Keep"]


def test_keep_holds_until_the_price_rises():
    mail = charges(QUARTER, unused_seats=2)
    keep = [decide("keep", only_row(mail, "2026-03-20"), "2026-03-20")]
    assert only_row(mail, "2026-03-21", keep).status == "Keep"
    assert not only_row(mail + charges("2026-04-09", "14.99"), "2026-04-10", keep).kept


def test_the_review_threshold_is_in_the_home_currency():
    mail, settings = charges(QUARTER, "1000 JPY"), {"review_above": Decimal(500)}
    assert only_row(mail, "2026-03-20", **settings).status == "Review"
    assert only_row(mail, "2026-03-20", home_currency="EUR", **settings).status == "Keep"


def test_the_ignore_list_takes_names_in_any_spelling():
    assert ledger(charges(QUARTER), "2026-03-20", ignore=("acme inc",)).rows == []
