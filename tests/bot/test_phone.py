"""With forty subscriptions, every message fits a phone. Today is Sunday, 1 March 2026."""

from dataclasses import replace
from io import BytesIO

import openpyxl
import pytest
from PIL import Image

from subsentry.i18n.translator import LANGUAGES
from tests.builders import mail
from tests.evidence import charges, notice

SENT = "5 Feb 2026 08:00 +0000"
NAMES = [f"{first}{second}" for first in "Alder Birch Cedar Elm Fir Hazel Larch Oak".split() for second in "abcde"]


@pytest.fixture
def busy(chat):
    for number, name in enumerate(NAMES):
        days = " ".join(f"{month}-{number % 28 + 1:02}" for month in ("2025-12", "2026-01", "2026-02"))
        chat.has(charges(days, f"{number + 1}.00", name))
    return chat


def assert_fits(chat):
    for message in chat.server.shown[chat.number]:
        assert len(message.text.splitlines()) <= 20 and sum(map(len, message.buttons)) <= 8, message.text


def labels(chat):
    return [label for row in chat.last.buttons for label, _data in row]


@pytest.mark.parametrize("text", "/list /report /check /settings /help /review /start /status /fix".split())
def test_an_answer_fits(busy, text):
    assert busy.say(text)
    assert_fits(busy)


def test_pages_turn_in_place_and_hold_every_row(busy):
    shown = busy.say("/list")
    count = len(busy.server.messages(1))
    while "›" in labels(busy)[-1]:
        shown += busy.press("›")
    assert all(name in shown for name in NAMES) and len(busy.server.messages(1)) == count
    assert_fits(busy)


def test_trials_and_deadlines_are_never_behind_a_page(busy):
    trials = [f"Trial{letter}" for letter in "abcdefghijkl"]
    busy.has([notice("trial", "2026-02-20", name, next_date="2026-03-05") for name in trials])
    busy.has([notice("contract", "2025-06-05", "Gym", next_date="2026-06-05", term="P1Y", notice="P3M")])
    warning = busy.check()
    assert all(name in warning for name in (*trials, "Gym")) and busy.check() == ""
    assert_fits(busy)


def test_a_rows_button_opens_its_choices_in_place_and_leads_back(chat):
    chat.has([source for name in NAMES[:3] for source in charges("2025-12-04 2026-01-04 2026-02-04", service=name)])
    text = chat.check()
    assert chat.press("Alderb") == text and labels(chat)[:2] == ["Cancelled", "Keep"]
    assert chat.press("Back") == text and labels(chat) == NAMES[:3]


def test_an_import_leads_to_a_review_that_ends_with_the_saving_and_mutes_nothing(chat):
    text = "Your monthly subscription renews on March 5, 2026.\nTotal: ${}.00"
    mails = [mail(text.format(n), sender=f"{NAMES[n]} <a@{NAMES[n]}.example>", date=SENT) for n in range(1, 9)]
    reply = chat.upload("mail.mbox", b"".join(b"From x Thu Jan  1 00:00:00 2026\n%s\n" % raw for raw in mails))
    assert "A year: 432.00 USD" in reply and reply.count("•") == 3
    assert "8.00 USD" in chat.press("Review")
    count = len(chat.server.messages(1))
    for verdict in ("Cancel it", "Not mine", "Cancel it", *["Still want it"] * 5):
        reply = chat.press(verdict)
    assert "saves 168.00 USD a year" in reply and len(chat.server.messages(1)) == count
    assert chat.check().count("•") == 7
    assert_fits(chat)


def test_settings_are_buttons(chat):
    chat.say("/settings")
    chat.press("Daily check")
    assert "Daily check: 18:00" in chat.press("18:00") and chat.account.settings.check_hour == 18


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_list_comes_with_a_picture(busy, language):
    busy.say(f"/language {language}")
    busy.say("/list")
    [png] = busy.server.photos[1]
    picture = Image.open(BytesIO(png))
    assert picture.width == 1080 and len(picture.getcolors(2**16)) > 10


def test_a_workbook_from_a_laptop_quotes_its_sources(chat):
    chat.bot.app = replace(chat.bot.app, source_links=lambda account: lambda source: f"file:///data/{source.id}")
    chat.upload("a.eml", mail("Your monthly subscription renews on March 5, 2026.\nTotal: $9.99", date=SENT))
    chat.say("/report")
    book = openpyxl.load_workbook(BytesIO(chat.server.documents(1)[0][1]))
    assert book.worksheets[0]["J2"].hyperlink.location == "'Sources'!A2"
    assert "Total: $9.99" in book["Sources"]["D2"].value
