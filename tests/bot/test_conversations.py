import zipfile
from dataclasses import replace
from io import BytesIO

import openpyxl
import pytest
from icalendar import Calendar

from subsentry.jobs.mail.receive import receive
from subsentry.jobs.ports import Unreachable
from subsentry.model import Channel
from subsentry.reading.sources.items import Item
from tests.builders import mail
from tests.chat import Chat
from tests.evidence import charges, day, notice

PAST = "2025-12-09 2026-01-09 2026-02-09"


def receipt(on="9 Feb 2026", price="$9.99"):
    return mail(f"Thanks for paying for your monthly subscription.\nTotal: {price}", date=f"{on} 10:00:00 +0000")


def test_a_trial_from_typing_to_the_cancelled_button(chat):
    assert chat.say("trial: Netflix, 14 days").startswith("Saved. I'll warn you on Fri 13 Mar 2026.")
    assert "🔴 EXPIRES IN 2 DAYS:\n• Netflix — ends Sun 15 Mar 2026. Cancel now" in chat.on("2026-03-13").check()
    assert "Finish Cancellation" in chat.press("How to cancel")
    assert "marked as cancelled" in chat.press("Cancelled")
    assert chat.on("2026-03-15").check() == ""


@pytest.mark.parametrize(
    ("words", "ends"),
    [
        (["/trial", "Netflix", "2 weeks"], "2026-03-15"),
        (["trial: Netflix, 14", "/help", "trial: Netflix", "until 20 March"], "2026-03-20"),
        (["trial: Netflix, 14 days, started last week", "23 February"], "2026-03-09"),
    ],
)
def test_questions_complete_a_trial(chat, words, ends):
    *asking, last = words
    for text in asking:
        assert "?" in chat.say(text) and not chat.rows()
    chat.say(last)
    assert chat.rows()[0].trial.ends == day(ends)


def test_a_short_trial_warns_right_there(chat):
    assert "EXPIRES IN 2 DAYS" in chat.say("trial: Netflix, 2 days")
    assert chat.check() == ""


@pytest.mark.parametrize(
    "text", ["trial: Netflix, 4 years", f"trial: {'N' * 101}, 7 days", "trial: Netflix, until 2020-01-01"]
)
def test_an_impossible_trial_is_refused(chat, text):
    assert "saved" in chat.say(text) and not chat.rows()


def test_a_kept_trial_asks_for_its_price_and_then_warns_as_a_plan(chat):
    chat.say("trial: Netflix, 14 days")
    chat.say("keep Netflix")
    assert chat.on("2026-03-13").check() == ""
    assert "What does it cost" in chat.on("2026-03-15").check()
    chat.say("99 USD yearly")
    assert "99.00 USD yearly" in chat.on("2027-03-10").check()


def test_a_misspelt_name_gets_a_choice_and_changes_nothing_until_then(chat):
    chat.has(charges(PAST, service="Spotify"))
    assert "Did you mean" in chat.say("cancelled spotfy") and chat.rows()[0].running
    chat.say("yes")
    assert chat.rows()[0].state == "cancelled"


def test_two_rows_of_one_name_get_a_choice(chat):
    chat.has(charges(PAST, account="A-1") + charges(PAST, account="B-2"))
    assert "2. Acme (B-2)" in chat.say("ignore acme")
    chat.press("B-2")
    assert [row.account for row in chat.rows()] == ["A-1"]


def test_undo_takes_back_one_turn_at_a_time(chat):
    chat.say("trial: Netflix, 14 days")
    chat.say("cancelled Netflix")
    states = [[row.state for row in chat.rows()] for _ in range(2) if chat.say("/undo")]
    assert states == [["trial"], []]
    assert "nothing to undo" in chat.say("/undo")


def test_merge_split_and_fix(chat):
    chat.has(charges(PAST, service="Alpha") + charges("2026-02-20", "20", "Beta"))
    chat.say("merge Alpha and Bta")
    chat.say("1")
    assert len(chat.rows()) == 1
    chat.say("split Alpha")
    for fix in ("period yearly", "price 25", "currency eur", "next 2026-09-01", "notice 1 month", "name Gamma"):
        assert chat.say(f"fix Beta {fix}").startswith("Saved.")
    row = chat.rows()[-1]
    assert (row.service, str(row.price), str(row.period), row.renewal.cancel_by) == (
        "Gamma",
        "25.00 EUR",
        "P1Y",
        day("2026-07-31"),
    )


def test_an_upload_is_read_and_can_be_corrected_by_button(chat):
    assert "Read: charge, 9.99 USD, monthly. Acme" in chat.upload("receipt.eml", receipt())
    chat.press("Wrong")
    chat.press("Amount")
    assert "12.50 USD" in chat.say("12,50")
    assert "“Total: $9.99”" in chat.say("why acme")


def test_what_cannot_be_read_is_answered_with_why(chat):
    assert "could not read" in chat.upload("scan.pdf", b"%PDF-1.4 torn")
    assert "found nothing" in chat.say("Dinner at 8?\nBring the 2 chairs from the garage, please.")
    assert "/help" in chat.say("flibber")


def test_mail_that_forwards_itself_is_answered_only_with_news(chat):
    def arrives(raw):
        return chat.after(lambda: receive(chat.bot.app, chat.account, Item("mail.eml", raw), Channel.IMAP))

    assert "New subscription." in arrives(receipt("9 Jan 2026"))
    assert arrives(receipt("9 Feb 2026")) == ""
    chat.on("2026-03-10")
    assert "rises from 9.99 USD to 14.99 USD" in arrives(receipt("9 Mar 2026", "$14.99"))
    chat.say("cancelled Acme")
    chat.on("2026-04-10")
    told = arrives(receipt("9 Apr 2026", "$14.99"))
    assert "Did you resubscribe?" in told and "Please refund that charge" in told
    assert chat.check() == ""


def test_keep_all_monthly_is_one_tap_and_one_undo(chat):
    chat.has(charges(PAST) + charges(PAST, service="Beta") + charges("2026-01-01", service="Yearly", period="P1Y"))
    assert "A month: 20.81 USD" in chat.say("/list")
    chat.press("Keep all monthly")
    assert chat.say("/list").count("✅") == 3 and chat.on("2026-03-04").check() == ""
    chat.say("/undo")
    assert not any(row.kept for row in chat.rows())


def test_sixty_warnings_arrive_in_pages_with_markup_in_names_kept_as_text(chat):
    chat.has([source for n in range(60) for source in charges(PAST, service=f"<b>Shop</b> & {n:02} Co{n}")])
    before = len(chat.server.messages(1))
    told = chat.on("2026-03-04").check()
    while "›" in chat.last.buttons[-1][-1][0]:
        told += chat.press("›")
    assert len(chat.server.messages(1)) == before + 1
    assert told.count("<b>Shop</b> &") == 60 and chat.check() == ""


def test_the_report_comes_as_a_summary_and_files(chat):
    chat.has(
        [
            *charges(PAST),
            notice("contract", "2025-06-01", "Gym; a, b", next_date="2026-12-01", term="P1Y", notice="P3M"),
        ]
    )
    chat.say("/language de")
    assert "Acme" in chat.say("/report")
    chat.say("/calendar")
    (_, workbook), (draft, _), (_, feed) = chat.server.documents(1)
    assert (
        openpyxl.load_workbook(BytesIO(workbook)).worksheets[0]["C1"].value == "Betrag" and draft == "cancel-acme.eml"
    )
    gym = [
        event.decoded("dtstart") for event in Calendar.from_ical(feed).walk("vevent") if "Gym; a, b" in event["summary"]
    ]
    assert gym == [day("2026-12-01"), day("2026-08-31")]


def test_the_language_follows_the_user_but_not_commands_or_names(bot):
    chat = bot.join(2, language="ja")
    assert chat.account.settings.language == "ja"
    chat.say("我的试用")
    for text in ("trial: Netflix, 14 days", "/list", "cancelled Netflix"):
        chat.say(text)
        assert chat.account.settings.language == "zh"
    assert "I'll answer in English" in chat.say("Покажи мои подписки")
    assert "I'll answer in English" not in chat.say("Покажи мои подписки")


def test_a_repeated_update_is_harmless_even_after_a_failed_reply(chat):
    chat.say("trial: Netflix")
    update = chat.server.say(1, "14 days")
    chat.server.fail_next("sendMessage", "500")
    with pytest.raises(Unreachable):
        chat.bot.deliver(update)
    assert chat.after(lambda: [chat.bot.deliver(update) for _ in range(2)]).count("Saved.") == 1
    assert len(chat.account.sources()) == len(chat.account.decisions()) == 1


def test_strangers_and_groups_get_no_data(chat):
    chat.say("trial: Netflix, 14 days")
    stranger = Chat(chat.bot, 2)
    assert (stranger.say("/list"), chat.say("/list", group=True)) == ("", "")
    assert "private" in stranger.say("/start guess") and stranger.account is None


def test_an_invitation_works_once_and_expires(chat):
    secret, late = (chat.say("/invite").rpartition("start=")[2] for _ in range(2))
    friend, other = Chat(chat.bot, 2), Chat(chat.bot, 3)
    assert "time zone" in friend.say(f"/start {secret}")
    assert "Only the owner" in friend.say("/invite")
    assert "private" in other.say(f"/start {secret}") and "private" in other.on("2026-03-09").say(f"/start {late}")


def test_another_users_button_does_nothing(chat):
    chat.say("trial: Netflix, 2 days")
    friend = chat.bot.join(2)
    friend.say("/timezone")
    forged = chat.server.press(2, "UTC")
    forged["callback_query"]["data"] = chat.last.buttons[0][0][1]
    assert "no longer works" in friend.after(lambda: chat.bot.deliver(forged))
    assert chat.rows()[0].state == "trial"


def test_a_blocked_bot_pauses_and_the_warning_waits(chat):
    chat.say("trial: Netflix, 14 days")
    chat.server.block(1)
    assert chat.on("2026-03-10").check() == "" and chat.account.profile.paused
    chat.bot.deliver(chat.server.unblock(1))
    assert "EXPIRES IN 4 DAYS" in chat.on("2026-03-11").check()


def test_export_then_delete_leaves_nothing(chat):
    chat.bot.app = replace(chat.bot.app, mail_domain="in.example")
    chat.upload("receipt.eml", receipt())
    token = chat.say("/address").split("@in.example")[0].split()[-1]
    chat.say("/export")
    export = zipfile.ZipFile(BytesIO(chat.server.documents(1)[0][1]))
    assert len(export.namelist()) == 2 and token.encode() not in export.read("records.jsonl")
    account = chat.account
    chat.say("/delete")
    chat.say("/list")
    assert "no longer works" in chat.press("Erase")
    chat.say("/delete")
    assert "erased" in chat.press("Erase")
    assert not [*account.store.query(account.partition), *account.files.list("users/"), *chat.bot.app.users.everyone()]
    assert chat.account is None and chat.bot.app.users.find("address", token) is None


@pytest.mark.parametrize("text", ["acme", "When does Acme renew?", "Acme什么时候到期", "Wann verlängert sich Acme?"])
def test_asking_about_a_row_shows_it(chat, text):
    assert chat.has(charges(PAST)).say(text).startswith("Acme — ")


def test_removing_a_row_is_not_erasing_everything(chat):
    assert "Ignoring Acme" in chat.has(charges(PAST)).say("delete Acme")
    assert "cannot be undone" in chat.say("delete all my data")


def test_the_last_day_for_notice_is_urgent(chat):
    chat.has([notice("contract", "2025-06-05", next_date="2026-06-05", term="P1Y", notice="P3M", auto_renews=True)])
    assert "Acme — give notice by Wed 4 Mar 2026, or it renews on Fri 5 Jun 2026." in chat.say("/check")
    assert "None." not in chat.last.text.partition("Active Subscriptions")[0]
    assert "give notice" not in chat.on("2026-03-05").say("/check")


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("started a 7 day free trial of Rive today", "2026-03-08"),
        ("I started a 14 day trial of Rive yesterday", "2026-03-14"),
        ("trial: Rive, 7 days today", "2026-03-08"),
        ("trial: Rive, 7 days, ends tomorrow", "2026-03-02"),
        ("trial: Rive, 7 days, ends today", "2026-03-01"),
    ],
)
def test_a_day_beside_a_length_is_the_start_unless_called_the_end(chat, text, ends):
    chat.say(text)
    assert [(row.service, row.trial.ends) for row in chat.rows()] == [("Rive", day(ends))]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("fix acme 12.50", "Acme — 12.50 USD monthly"),
        ("Acme is actually 12,50€", "Acme — 12.50 EUR monthly"),
        ("fix acme 20 March", "next Fri 20 Mar 2026"),
        ("rename Acme to Acme Cloud", "Acme Cloud — 9.99 USD"),
        ("Acme is not a subscription", "Ignoring Acme"),
        ("keep all", "Keeping 1 monthly plan"),
    ],
)
def test_corrections_as_people_type_them(chat, text, shown):
    assert shown in chat.has(charges(PAST)).say(text)


def test_several_names_are_one_change(chat):
    chat.has([source for name in ("Acme", "Bolt", "Crane", "Dune") for source in charges(PAST, service=name)])
    chat.say("cancelled acme, Bolt and crane")
    assert [row.service for row in chat.rows() if row.running] == ["Dune"]
    chat.say("/undo")
    assert all(row.running for row in chat.rows())


def test_part_of_a_name_finds_the_row_that_it_begins(chat):
    chat.has(charges(PAST, service="Headspace Jahresabo", via="Apple"))
    assert "On an iPhone" in chat.say("cancel headspace")
    assert "Did you mean this one?" in chat.say("cancelled jahresabo")
    assert "Headspace Jahresabo is marked as cancelled" in chat.say("cancelled headspace")


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("hour 8pm", "check_hour", 20),
        ("hour 12am", "check_hour", 0),
        ("currency €", "home_currency", "EUR"),
        ("currency euro", "home_currency", "EUR"),
        ("review £5,000", "review_above", 5000),
        ("notice 2 weeks", "notice_days", 14),
        ("lookback 3 years", "lookback_months", 36),
    ],
)
def test_settings_take_their_usual_spellings(chat, text, field, value):
    chat.say(f"/settings {text}")
    assert getattr(chat.account.settings, field) == value


@pytest.mark.parametrize("text", ["Acme costs too much today", "Acme costs more on 20 March", "Acme costs 12.99?"])
def test_a_remark_corrects_nothing(chat, text):
    chat.has(charges(PAST)).say(text)
    assert not chat.account.decisions()


def test_a_run_of_articles_is_answered(chat):
    assert "not tracking" in chat.say("cancel " + "my " * 40 + "Zed")
