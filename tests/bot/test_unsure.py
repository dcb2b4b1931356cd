"""Mail that may be a subscription is asked about once, and an answer holds."""

from dataclasses import replace

import pytest

from subsentry.model import Channel, Doubt, State
from tests.builders import mail
from tests.evidence import charges, finding, notice, source


def unsure(on="2026-03-01", service="Kitewise", kind="trial", due="2026-03-22", channel=Channel.SES, **details):
    guess = finding(kind, on, service, price="14.00", period="P1M", next_date=due, recurring=True)
    details = {"sender": f"hi@{service.lower()}.example", "subject": f"Hello {on}"} | details
    doubt = Doubt("It is on us.", (guess,), guess.next_date)
    return replace(source(guess, channel=channel, **details), findings=(), doubt=doubt)


def test_it_is_asked_about_once_and_raised_again_before_its_date(chat):
    asked = chat.has([unsure()]).check()
    assert "hi@kitewise.example" in asked and "“It is on us.”" in asked
    assert chat.last.buttons[0][0][0] == "Free trial, ends Sun 22 Mar 2026, then 14.00 USD monthly"
    assert [day for day in range(2, 31) if chat.on(f"2026-03-{day:02}").check()] == [17]


def test_the_guess_becomes_a_row_with_one_tap_and_undo_reopens_it(chat):
    chat.has([unsure()]).check()
    assert "trial ends Sun 22 Mar" in chat.press("Free trial") and chat.rows()[0].state is State.TRIAL
    assert "settled" in chat.press("Not a subscription")
    assert "Kitewise" in chat.say("/undo") and not chat.rows() and "Open questions: 1" in chat.say("/review")


@pytest.mark.parametrize(("label", "charged"), [("Charge", [2]), ("Not a subscription", [])])
def test_an_answer_settles_later_mail_of_that_shape(chat, label, charged):
    chat.has([unsure(kind="charge", due=None, subject="March: no. 12")]).check()
    chat.press(label)
    chat.on("2026-04-01").has([unsure("2026-04-01", kind="charge", due=None, subject="April: no. 13")])
    assert "Nothing needs" in chat.say("/review") and [len(row.charges) for row in chat.rows()] == charged


def test_something_else_is_typed_in(chat):
    chat.has([unsure()]).check()
    chat.press("Something else")
    chat.press("Paid plan")
    assert "9.00 EUR yearly" in chat.say("9 EUR yearly, next 5 May")
    assert "Nothing needs" in chat.say("/review")


def test_two_trials_with_no_end_are_asked_in_turn(chat):
    chat.has([notice("trial", "2026-03-01", name) for name in ("Alder", "Birch")]).check()
    assert "How long is it?" in chat.say("14 days")
    chat.say("7 days")
    assert sorted(row.renewal.next.day for row in chat.rows()) == [8, 15]


@pytest.mark.parametrize(
    "sources",
    [
        [unsure("2025-11-01", kind="renewal_notice", due="2025-11-20")],
        [unsure("2026-02-01", kind="cancellation", due=None)],
        [unsure("2026-02-10"), *charges("2026-02-24", "14.00", "Kitewise")],
        [*charges("2026-01-22 2026-02-22", "14.00", "Kitewise"), unsure(kind="renewal_notice")],
    ],
    ids=["past", "nothing to cancel", "overtaken", "warned of anyway"],
)
def test_no_question_is_asked_that_would_change_nothing(chat, sources):
    assert "Nothing needs" in chat.has(sources).say("/review")


def test_a_confidential_mails_words_stay_out_of_the_chat(chat):
    asked = chat.has([unsure(label="Confidential")]).check()
    assert "Kitewise" in asked and "on us" not in asked and "Hello" not in asked


CHATTY = mail("Your Acme plan rolls over soon, and we will put $96 on your card.", subject="Another year together")


def test_mail_sent_by_hand_gets_the_question_as_its_answer(chat):
    assert "Acme" in chat.on("2026-03-05").upload("a.eml", CHATTY) and chat.last.buttons
    assert not chat.check()


def test_at_the_terminal_the_summary_asks_and_review_answers(run, tmp_path):
    (tmp_path / "a.eml").write_bytes(CHATTY)
    assert "Unsure: 1" in run("scan", "a.eml").stdout and "HEARTBEAT_OK" in run("check").stdout
    assert "subsentry review Acme no" in run("review").stdout
    assert "no question about" in run("review", "Zed", "no").stdout
    assert "96.00 USD yearly" in run("review", "acme", "yearly, next 2 April").stdout
    assert "Nothing needs" in run("review").stdout
