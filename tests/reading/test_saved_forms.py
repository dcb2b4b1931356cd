"""The same file, as other programs save it."""

import pytest

from subsentry.reading import read
from tests.builders import contents_of, mail, pdf

TEXT = "Vielen Dank für Ihre Zahlung. " * 4 + "Gesamt: 12,99 €"
MAIL = mail(TEXT, attachments=[("a.pdf", "application/pdf", pdf(["Paid"]))])


@pytest.mark.parametrize(
    "saved",
    [MAIL.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + MAIL, MAIL.decode().encode("utf-16")],
    ids=["windows", "marked", "utf-16"],
)
def test_a_mail_reads_alike_however_it_was_saved(saved):
    (document,) = read(saved, "a.eml")
    assert (document.rows, document.attachments[0].rows) == (((TEXT,),), (("Paid",),))


def test_a_mail_that_was_pasted_with_its_header_is_utf8():
    (document,) = read(f"From: Müller <a@b.example>\nSubject: Gebühr\n\n{TEXT}".encode(), "pasted.txt")
    assert (document.sender_name, document.subject, document.rows) == ("Müller", "Gebühr", ((TEXT,),))


def test_a_mailbox_in_utf16_is_split():
    data = (b"From - Wed Mar 04 10:00:00 2026\n" + mail() + b"\n") * 2
    assert [item.data for item in contents_of(data.decode().encode("utf-16"), "a.mbox")] == [mail(), mail()]
