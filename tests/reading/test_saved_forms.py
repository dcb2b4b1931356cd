"""The same file, as other programs save it."""

import re

import pytest

from subsentry.reading import read
from subsentry.reading.charsets import decode
from subsentry.reading.files import contents_of
from subsentry.reading.preview import preview
from tests.builders import mail, pdf

TEXT = "Vielen Dank für Ihre Zahlung. " * 4 + "Gesamt: 12,99 €"
MAIL = mail(TEXT, attachments=[("a.pdf", "application/pdf", pdf(["Paid"]))])


@pytest.mark.parametrize(
    "saved",
    [
        MAIL.replace(b"\n", b" \n"),
        re.sub(rb"(?<=.)\n", b"  \r\n", MAIL),
        MAIL.replace(b"\n", b"\r\r\n"),
        MAIL.replace(b": base64", b": base64 "),
        MAIL.decode().encode("utf-32"),
    ],
    ids=["padded", "padded unless blank", "two returns", "padded encoding", "utf-32"],
)
def test_a_mail_reads_alike_however_it_was_saved(saved):
    (document,) = read(saved, "a.eml")
    assert (document.rows, document.attachments[0].rows) == (((TEXT,),), (("Paid",),))


def test_raw_letters_in_quoted_printable_text_are_kept():
    head = "From: a@b.example\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
    data = f"{head}Geb=C3=BChr:\xa012,99 €".encode()
    assert read(data, "a.eml")[0].rows == (("Gebühr: 12,99 €",),)
    assert preview(data).text == "Gebühr: 12,99 €"


def test_a_mailbox_with_two_returns_to_a_line_is_split():
    data = (b"From - Wed Mar 04 10:00:00 2026\n" + mail() + b"\n") * 2
    assert len(list(contents_of(data.replace(b"\n", b"\r\r\n"), "a.mbox"))) == 2


def test_the_charset_of_excel_for_mac_is_recognised():
    assert decode("Café Müller;12,99 €".encode("mac-roman")) == "Café Müller;12,99 €"


@pytest.mark.parametrize("text", ["Jo’s “plan” – €5", "Café", "Señor Ávila", "Škoda"])
def test_windows_text_is_not_taken_for_a_macs(text):
    assert decode(text.encode("cp1252")) == text


def test_japanese_is_not_taken_for_a_macs_accents():
    assert decode("ネットフリックス,月額".encode("cp932")) == "ネットフリックス,月額"
