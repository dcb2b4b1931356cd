from datetime import date
from email import message_from_bytes, policy

import pypdfium2
import pytest

from subsentry.adapters.demo.mailbox import write_demo_mailbox

TODAY = date(2027, 3, 10)


def mailbox(folder, today=TODAY):
    write_demo_mailbox(folder, today)
    return {path.stem: path.read_bytes() for path in folder.iterdir()}


def mail(files, name):
    return message_from_bytes(files[max(stem for stem in files if stem.endswith(name))], policy=policy.default)


def test_one_day_always_gives_the_same_bytes(tmp_path):
    assert mailbox(tmp_path / "a") == mailbox(tmp_path / "b")


@pytest.mark.parametrize("today", [date(2028, 2, 29), date(2027, 1, 31), date(2026, 12, 31), date(2027, 3, 1)])
def test_every_mail_is_from_the_past_on_awkward_days(tmp_path, today):
    sent = [message_from_bytes(raw, policy=policy.default)["Date"] for raw in mailbox(tmp_path, today).values()]
    assert max(header.datetime.date() for header in sent) < today


def test_the_running_trial_ends_in_four_days(tmp_path):
    assert "ends on March 14, 2027" in mail(mailbox(tmp_path), "running-trial").get_content()


def test_the_contract_is_a_readable_pdf(tmp_path):
    [pdf] = mail(mailbox(tmp_path), "gym-contract").iter_attachments()
    assert "Start date: July 1, 2025" in pypdfium2.PdfDocument(pdf.get_content())[0].get_textpage().get_text_range()


@pytest.mark.parametrize(
    ("name", "charset", "words"), [("japanese", "iso-2022-jp", "990円"), ("chinese", "gbk", "￥25")]
)
def test_asian_receipts_keep_their_own_charsets(tmp_path, name, charset, words):
    message = mail(mailbox(tmp_path), name)
    assert message.get_content_charset() == charset
    assert words in message.get_content()
