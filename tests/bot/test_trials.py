"""Trials as people type them on a phone. Today is Sunday, 1 March 2026."""

import pytest

from tests.evidence import day


def trials(chat):
    return sorted((row.service, str(row.trial.ends)) for row in chat.rows())


@pytest.mark.parametrize(
    ("text", "service", "ends"),
    [
        ("Canva trial ends 15 March", "Canva", "2026-03-15"),
        ("Rive 14 day trial", "Rive", "2026-03-15"),
        ("Rive trial two weeks", "Rive", "2026-03-15"),
        ("trial: A24, 7 days", "A24", "2026-03-08"),
        ("腾讯视频试用一个月", "腾讯视频", "2026-04-01"),
        ("我今天开通了爱奇艺的7天免费试用", "爱奇艺", "2026-03-08"),
        ("3天前开的百度网盘试用7天", "百度网盘", "2026-03-05"),
        ("试用：爱奇艺，7天，大前天开始", "爱奇艺", "2026-03-05"),
        ("上周五开的百度网盘试用14天", "百度网盘", "2026-03-06"),
        ("帮我记一下Keep会员试用，下周五到期", "Keep", "2026-03-06"),
        ("Keep试用7天", "Keep", "2026-03-08"),
        ("B站大会员试用3天", "B站", "2026-03-04"),
        ("爱奇艺首月免费", "爱奇艺", "2026-04-01"),
        ("WPS试用15号到期", "WPS", "2026-03-15"),
        ("试用：WPS，到下个月5号", "WPS", "2026-04-05"),
        ("试用：WPS，月底", "WPS", "2026-03-31"),
        ("试用：WPS，14天，26号开始", "WPS", "2026-03-12"),
        ("トライアル：Netflix、昨日登録、7日間", "Netflix", "2026-03-07"),
        ("Testphase: Netflix, gestern angefangen, 7 Tage", "Netflix", "2026-03-07"),
    ],
)
def test_a_trial_is_understood(chat, text, service, ends):
    chat.say(text)
    assert trials(chat) == [(service, ends)]


@pytest.mark.parametrize(
    "text",
    [
        "cancel my Netflix trial tomorrow",
        "remind me to cancel the Netflix trial in 5 days",
        "does the Netflix trial end on Friday?",
        "我不想要爱奇艺的7天试用",
        "trial: Canva, until 03/02/2027",
        "trial: Canva, 30 days, 5 March",
    ],
)
def test_what_is_no_clear_trial_saves_nothing(chat, text):
    chat.say(text)
    assert not chat.rows()


@pytest.mark.parametrize(
    "text", ["爱奇艺试用7天，优酷试用7天", "爱奇艺和优酷都试用7天", "trial: 爱奇艺 7 days, 优酷 1 week"]
)
def test_two_trials_in_one_message(chat, text):
    chat.say(text)
    assert trials(chat) == [("优酷", "2026-03-08"), ("爱奇艺", "2026-03-08")]


def test_a_trial_that_is_kept_after_its_end_asks_for_its_period(chat):
    chat.say("trial: Netflix, 7 days")
    chat.on("2026-03-08").check()
    assert "how often?" in chat.press("Keep")
    chat.say("9.99 USD monthly")
    assert "RENEWS IN 5 DAYS" in chat.on("2026-04-03").check()


def test_a_bare_price_is_in_the_currency_of_the_users_country(chat):
    chat.say("/timezone 我在上海")
    chat.say("爱奇艺试用7天，之后每月25")
    assert str(chat.rows()[0].price) == "25.00 CNY"


def test_messages_keep_their_order_while_the_clock_stands_still(chat):
    for text in ("trial: Netflix, 7 days", "cancelled Netflix", "trial: Netflix, 14 days"):
        chat.say(text)
    assert [(row.state, row.renewal.next) for row in chat.rows()] == [("trial", day("2026-03-15"))]


def test_a_message_that_only_names_a_row_gets_its_buttons(chat):
    chat.say("trial: Netflix, 7 days")
    assert "Is it one of these?" in chat.say("ugh, Netflix again")
    assert "marked as cancelled" in chat.press("Cancelled")


@pytest.mark.parametrize("text", ["trial: Netflix 7 days and Hulu 7 days", "trial: Netflix 7 days\ntrial: Hulu 7 days"])
def test_trials_that_are_joined_by_a_word(chat, text):
    chat.say(text)
    assert trials(chat) == [("Hulu", "2026-03-08"), ("Netflix", "2026-03-08")]


def test_a_second_name_that_is_left_out_is_named(chat):
    assert "Not saved: Hulu." in chat.say("trial: Netflix, Hulu, 7 days")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("trial: Netflix 14 days, card charged 15 March", ["Netflix"]),
        ("试用：成都日报，7天都免费", ["成都日报"]),
        ("trial: AT&T, 7 days", ["AT&T"]),
        ("Netflix 3月20号到期", []),
    ],
)
def test_no_trial_is_invented(chat, text, names):
    chat.say(text)
    assert [row.service for row in chat.rows()] == names
