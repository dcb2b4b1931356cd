"""Terms and notice periods, as people type, correct and cancel them."""

import pytest

from tests.evidence import charges, day, notice

BILLS = "2025-12-09 2026-01-09 2026-02-09"


def gym(**values):
    terms = {"next_date": "2026-06-09", "term": "P1Y", "notice": "P3M", "auto_renews": True} | values
    return [notice("contract", "2025-06-09", "Acme Gym", **terms), *charges(BILLS, "40", "Acme Gym")]


@pytest.mark.parametrize(
    "text",
    [
        "add Acme 69 EUR monthly, 12 month contract until 30.06.2026, notice 1 month",
        "add Acme €69 a month, renews 30 June, 1 month's notice",
        "add Acme 69 EUR monthly, started 30 June 2025, term of 12 months, with notice of 1 month",
        "hinzufügen Acme 69 € monatlich, 12 Monate Laufzeit, bis 30.06.2026, Kündigungsfrist 1 Monat",
        "ajouter Acme 69 € par mois, engagement de 12 mois, jusqu'au 30 juin, préavis de 1 mois",
    ],
)
def test_a_typed_contract_warns_of_its_deadline(chat, text):
    chat.say(text)
    (row,) = chat.rows()
    assert (row.service, str(row.period), row.renewal.cancel_by) == ("Acme", "P1M", day("2026-05-29"))
    assert len(row.upcoming) == 12
    assert "NOTICE" not in chat.on("2026-04-28").check() and row.next_charge == day("2026-03-30")
    assert "30" in chat.on("2026-04-29").check()


def test_a_term_can_be_given_later_and_outlasts_the_next_bill(chat):
    assert "When does the term of Acme end?" in chat.has(charges(BILLS)).say("fix Acme term 12 months")
    chat.say("9 June")
    assert "notice by Fri 8 May 2026" in chat.say("fix Acme notice 1 month")
    chat.on("2026-03-09").has(charges("2026-03-09", next_date="2026-04-09"))
    chat.on("2026-04-02").has([notice("renewal_notice", "2026-04-02", next_date="2026-04-09")])
    assert "30 DAYS TO GIVE NOTICE" in chat.on("2026-04-08").check()
    assert "That starts a new term of 1 year." in chat.on("2026-06-04").check()


@pytest.mark.parametrize(
    "messages",
    [
        ["Acme €9.99 monthly, renews on the 15th, 12 month term until 30 June"],
        ["Acme €9.99 monthly, renews on the 15th", "12 month term until 30 June"],
        ["Acme €9.99 monthly, renews on the 15th, 12 month term", "30 June"],
        ["Acme €9.99 monthly", "the 15th", "12 month term until 30 June"],
    ],
)
def test_the_end_of_a_term_leaves_the_billing_day_alone(chat, messages):
    for text in messages:
        chat.say(text)
    (row,) = chat.rows()
    assert (row.next_charge, row.renewal.next) == (day("2026-03-15"), day("2026-06-30"))
    assert "15 Mar" in chat.on("2026-03-10").check()


def test_a_misread_notice_period_can_be_taken_away(chat):
    chat.has(gym()).say("fix Acme Gym notice none")
    assert chat.rows()[0].notice is None


def test_a_longer_notice_window_brings_the_first_warning_forward(chat):
    chat.has(gym(next_date="2026-08-09")).say("/settings notice 60")
    assert chat.on("2026-03-08").check().count("GIVE NOTICE") == 0
    assert "60 DAYS TO GIVE NOTICE" in chat.on("2026-03-09").check()


def test_cancelling_says_how_long_the_contract_runs(chat):
    assert "Give notice in writing" in chat.has(gym()).say("cancel Acme")
    reply = chat.say("we gave notice to Acme Gym")
    assert "runs until Tue 9 Jun 2026" in reply and "too late" not in reply


def test_cancelling_too_late_is_called_that(chat):
    reply = chat.has(gym()).on("2026-03-20").say("cancel Acme Gym")
    assert "has passed.\nCancel by Mon 8 Mar 2027 to end it on Wed 9 Jun 2027." in reply
    reply = chat.say("cancelled Acme Gym")
    assert "runs until Wed 9 Jun 2027" in reply and "too late to stop the renewal on Tue 9 Jun 2026" in reply


def test_a_cancellation_counts_from_the_day_that_is_given(chat):
    reply = chat.has(gym()).on("2026-03-20").say("cancelled Acme Gym on 2 March")
    assert "runs until Tue 9 Jun 2026" in reply and chat.rows()[0].cancelled_on == day("2026-03-02")


def test_why_shows_the_contract_before_its_bills(chat):
    assert chat.has(gym()).say("why acme").split("• ")[1].startswith("Mon 9 Jun 2025 — contract")


def test_the_next_bill_is_not_taken_for_the_end_of_the_term(chat):
    chat.say("add Gym 30 USD monthly, started 2025-06-01, next 2026-03-15, 12 month term, 1 month notice")
    assert chat.rows()[0].renewal.cancel_by == day("2026-04-30")
    assert "When does the term of Pool end?" in chat.say("add Pool 30 USD monthly, next 2026-03-15, 12 month term")
    assert "next Fri 20 Mar 2026" in chat.say("20 March")


@pytest.mark.parametrize(
    ("texts", "on"),
    [
        (["cancelled Acme Gym yesterday"], "2026-03-08"),
        (["cancelled Acme Gym", "cancelled Acme Gym on 2 March"], "2026-03-02"),
        (["cancelled Acme Gym and Bolt on 2 March"], "2026-03-02"),
        (["cancelled Acme Gym, ends 9 June"], "2026-03-09"),
        (["cancelled Acme Gym yesterday, resubscribed today"], "None"),
    ],
)
def test_the_day_of_a_cancellation(chat, texts, on):
    chat.has([*gym(), *charges(BILLS, service="Bolt")]).on("2026-03-09")
    for text in texts:
        chat.say(text)
    assert [str(row.cancelled_on) for row in chat.rows() if row.contract] == [on]
