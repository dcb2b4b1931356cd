"""Ordinary typing, model-written. Today is Sunday, 1 March 2026, and two plans and a trial are tracked."""

from dataclasses import replace

import pytest

from subsentry.text.zones import country_of


@pytest.fixture
def home(chat):
    chat.say("/settings currency USD")
    chat.say("add Ironbark Fitness 40 USD monthly, next 2026-03-20")
    chat.say("add Dropbox 120 USD yearly, next 2026-09-03")
    chat.say("trial: Audible, until 2026-03-12")
    return chat.on("2026-03-02")


def facts(chat):
    return {f"{row.service}|{row.price}|{row.period}|{row.renewal.next}|{row.state}" for row in chat.rows()}


@pytest.mark.parametrize(
    ("texts", "changed"),
    [
        ("just started a 7 day free trial of Zorbly", "Zorbly|None|None|2026-03-09|trial"),
        ("started a zorbly trial on friday, its 14 days", "zorbly|None|None|2026-03-13|trial"),
        ("5 days left on my Zorbly trial", "Zorbly|None|None|2026-03-07|trial"),
        ("Zorbly trial, charged $9/month starting March 22", "Zorbly|9.00 USD|P1M|2026-03-22|trial"),
        ("20 bucks a month for spotfy, comes out on the 1st", "Spotify|20.00 USD|P1M|2026-04-01|active"),
        ("Zorbly $75 every three months, due Apr 18", "Zorbly|75.00 USD|P3M|2026-04-18|active"),
        ("icloud 2.99 monthly", "iCloud+|2.99 USD|P1M|None|active"),
        ("Zorbly 9,99 € monatlich;nächste Zahlung ist am 3. April", "Zorbly|9.99 EUR|P1M|2026-04-03|active"),
        ("青竹云盘一个月15元，每月8号扣费", "青竹云盘|15.00 CNY|P1M|2026-03-08|active"),
        ("Zorbly $8 a month, renews Apr 3;oops, I meant 10.99", "Zorbly|10.99 USD|P1M|2026-04-03|active"),
        ("they raised ironbark from 40 to 45", "Ironbark Fitness|45.00 USD|P1M|2026-03-20|active"),
        ("ironbark renews on the 22nd not the 20th", "Ironbark Fitness|40.00 USD|P1M|2026-03-22|active"),
        ("switched dropbox to monthly, $12", "Dropbox|12.00 USD|P1M|2026-09-03|active"),
        ("paused ironbark until June", "Ironbark Fitness|40.00 USD|P1M|2026-06-01|active"),
        ("audible trial extended by 7 days", "Audible|None|None|2026-03-19|trial"),
        ("how do I cancel dropbox?;ok, cancelled it", "Dropbox|120.00 USD|P1Y|None|cancelled"),
        ("cancelled something;dropbox", "Dropbox|120.00 USD|P1Y|None|cancelled"),
    ],
)
def test_what_is_saved(home, texts, changed):
    before = facts(home)
    for text in texts.split(";"):
        home.say(text)
    assert facts(home) - before == {changed}


def test_a_pasted_subscriptions_screen_is_read_as_far_as_the_ended_plans(chat):
    active = "Subscriptions\nActive\nBear\nPro\n$2.99\nRenews March 26\nZorbly $29.99\nAnnual\nRenews October 3"
    chat.say(f"{active}\nInactive\nOldapp $5.00\nExpired January 2")
    assert facts(chat) == {"Bear|2.99 USD|None|2026-03-26|active", "Zorbly|29.99 USD|P1Y|2026-10-03|active"}


@pytest.mark.parametrize(
    ("text", "has", "lacks"),
    [
        ("whats renewing in september", "Dropbox", "Audible"),
        ("was wird nächste Woche abgebucht", "Audible", "Ironbark"),
        ("any trials?", "Audible", "Dropbox"),
        ("dropbx price", "120.00", "Ironbark"),
        ("monthly total", "50.00", "Dropbox"),
        ("which costs the most", "1. Ironbark", "Audible"),
        ("which ones are yearly", "Dropbox", "Ironbark"),
        ("/subscription-sentinel", "Subscription Report", "understand"),
    ],
)
def test_a_question_gets_just_its_answer(home, text, has, lacks):
    reply = home.say(text)
    assert has in reply and lacks not in reply


@pytest.mark.parametrize(
    "texts",
    [
        "might cancel dropbox idk",
        "my sister pays $20 a month for hulu",
        "haven't cancelled audible yet",
        "thanks, you saved me 60 bucks",
        "在考虑要不要试用Disney+，7天免费",
        "ironbark price went up;when is dropbox due?",
        "add a trial;thanks a lot;what's the weather like today",
        "trial: Zorbly;my sister pays $20 a month for hulu",
        "fix dropbox name;show my trials",
    ],
)
def test_musing_thanks_and_unrelated_messages_change_nothing(home, texts):
    before = len(home.account.decisions())
    for text in texts.split(";"):
        home.say(text)
    assert len(home.account.decisions()) == before


def test_it_refers_to_nothing_after_half_an_hour(home):
    home.say("how much is dropbox")
    assert "Which one" in home.on("2026-03-03").say("cancelled it")


def test_a_category_and_a_note(home):
    home.say("Dropbox is for work")
    home.say("note for dropbox: shared with Sam")
    [row] = (row for row in home.rows() if row.service == "Dropbox")
    assert (row.category, row.note) == ("work", "shared with Sam")


def test_an_undo_button_takes_back_its_own_message(home):
    home.say("cancelled dropbox")
    update = home.server.press(1, "Undo")
    home.say("cancelled audible")
    home.bot.deliver(update)
    assert [row.service for row in home.rows() if not row.running] == ["Audible"]


def test_the_answer_is_in_the_language_just_written(home):
    assert "每月" in home.say("我每个月一共花多少钱")
    assert "jährlich" in home.say("was kostet Dropbox")


@pytest.mark.parametrize(("place", "country"), [("Singapore", "SG"), ("Poland", "PL"), ("US/Eastern", "US")])
def test_an_old_zone_name_keeps_its_country(chat, place, country):
    chat.say(f"/timezone {place}")
    assert country_of(chat.account.settings.timezone) == country


class Rewording:
    name = "stub"

    def __init__(self, command):
        self.command = command

    def complete(self, prompt):
        return {"command": self.command}


@pytest.mark.parametrize(("command", "is_offered"), [("cancelled Dropbox", True), ("/delete", False), (None, False)])
def test_a_language_models_reading_takes_a_tap(home, command, is_offered):
    home.bot.app = replace(home.bot.app, llm=Rewording(command))
    assert ("Did you mean" in home.say("the blue box people are history")) is is_offered
    assert all(row.running for row in home.rows())
    if is_offered:
        assert "Dropbox is marked as cancelled" in home.press("Yes")


def test_a_bare_price_is_in_the_currency_of_the_machines_zone(run, monkeypatch):
    monkeypatch.setattr("subsentry.adapters.local.home.machine_zone", lambda: "Europe/Berlin")
    assert "2.99 EUR" in run("say", "icloud 2.99 monthly, renews on the 5th").stdout


def test_a_bare_price_with_no_currency_to_go_by_is_asked_about(run):
    assert "“2.99 USD”" in run("say", "icloud 2.99 monthly, renews on the 5th").stdout
    assert "with its currency" in run("say", "2.99").stdout
    assert "2.99 GBP monthly" in run("say", "2.99 GBP").stdout


def test_a_snooze_before_any_warning_reminds_once_and_costs_no_later_warning(chat):
    chat.say("trial: Netflix, 14 days")
    chat.say("snooze Netflix")
    assert "13 DAYS" in chat.on("2026-03-02").check()
    assert not chat.on("2026-03-03").check()
    assert "5 DAYS" in chat.on("2026-03-10").check()


def test_a_ranking_of_unpriced_rows_says_so(chat):
    chat.say("trial: Netflix, 14 days")
    assert "known price" in chat.say("which costs the most?")
