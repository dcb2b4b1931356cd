import gzip
import io
import zlib

import pytest

from subsentry.reading import Unreadable, limits, open_file, read
from subsentry.reading.budget import Budget
from subsentry.reading.formats.markup import MAX_DEPTH, limit_nesting
from subsentry.reading.formats.rows import clean
from subsentry.reading.sources.containers import contents
from tests.builders import docx, extract, looks_like_billing, mail, pdf

RECEIPT = "Thank you for your payment. Total: $9.99 per month"
FORWARD = "---- Forwarded message ----\nFrom: a@b.example\nSubject: Fwd: Paid\n\n"


@pytest.fixture
def two_pages(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)


def multipart(*parts, boundary="B"):
    body = "".join(f"--{boundary}\n{part}\n" for part in parts)
    return f"From: a@b.example\nContent-Type: multipart/mixed; boundary={boundary}\n\n{body}--{boundary}--\n"


def nested(depth):
    return multipart(nested(depth - 1), boundary=f"B{depth}x") if depth else "\nPaid"


def test_a_mail_at_the_limit_of_parts_is_read_and_one_past_it_is_refused():
    assert read(multipart(*["\nPaid"] * 2000).encode(), "a.eml")[0].rows[-1] == ("Paid",)
    with pytest.raises(Unreadable, match="limit of 2000"):
        read(multipart(*["\nPaid"] * 2001).encode(), "a.eml")


def test_parts_at_the_limit_of_nesting_are_read():
    assert read(nested(20).encode(), "a.eml")[0].rows == (("Paid",),)


def test_forwards_nested_past_the_limit_are_refused():
    with pytest.raises(Unreadable, match="limit of 20"):
        read(mail(FORWARD * 21 + RECEIPT, subject="Fwd: Paid"), "a.eml")


def test_the_attachments_of_attached_mails_count_together(monkeypatch):
    inner = mail(attachments=[("a.txt", "text/plain", b"a")] * 3)
    monkeypatch.setattr(limits, "MAX_PARTS", 5)
    with pytest.raises(Unreadable, match="limit of 5 parts"):
        read(mail(attachments=[("a.eml", "message/rfc822", inner)] * 2), "a.eml")


def test_a_header_that_would_hold_the_parser_up_is_refused():
    with pytest.raises(Unreadable, match="5000 encoded words"):
        read(b"X-Note: " + b"=?utf-8?q?a?= " * 5001 + b"\n" + mail(), "a.eml")


def test_a_mail_of_endless_lines_is_refused():
    with pytest.raises(Unreadable, match="4000000 lines"):
        read(mail() + b"\n" * 4_000_000, "a.eml")


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("lines.eml", mail(RECEIPT + "\na" * 1000)),
        ("line.txt", f"{RECEIPT}\n{'word ' * 5000}".encode()),
        ("tags.html", f"<html><p>{RECEIPT}<p>{'<i></i>' * 1000}End".encode()),
        ("text.html", f"<html><p>{RECEIPT}<p>{'word ' * 5000}".encode()),
        ("cells.docx", docx(RECEIPT, *[("a", "b")] * 500)),
        ("tags.docx", docx(RECEIPT, xml="<w:p/>" * 30_000)),
        ("dense.pdf", pdf([RECEIPT], ["1 2 3 4 5 6 7 8 9 " * 5] * 40)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_of_too_much_text_the_start_is_read_and_the_limit_is_named(two_pages, name, data):
    (document,) = read(data, name)
    assert document.rows[0] == (RECEIPT,)
    assert document.problems == (limits.TOO_LONG,)


def test_a_text_that_was_cut_is_not_passed_over_in_silence(two_pages):
    assert looks_like_billing(read(b"a\n" * 1000 + RECEIPT.encode(), "a.txt")[0])


def test_a_cut_leaves_no_half_of_a_number(two_pages):
    (document,) = read(b"123456 " * 3000, "a.txt")
    assert set(document.rows[0][0].split()) == {"123456"}


def test_an_invoice_behind_an_endless_attachment_is_read(two_pages):
    files = [("log.txt", "text/plain", b"a\n" * 1000), ("invoice.pdf", "application/pdf", pdf([RECEIPT]))]
    (document,) = read(mail("See the attachment.", attachments=files), "a.eml")
    assert str(extract(document)[0].price) == "9.99 USD"
    assert [str(problem) for problem in document.problems] == [f"log.txt: {limits.TOO_LONG}"]


def test_a_pdf_that_inflates_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNZIPPED_BYTES", limits.MEGABYTE)
    stream = b"stream\n" + zlib.compress(bytes(2 * limits.MEGABYTE))
    with pytest.raises(Unreadable, match=r"Unzipped.* 1 MB"):
        read(pdf(["Paid"]) + b"9 0 obj<</Filter/FlateDecode>>" + stream, "a.pdf")
    assert read(pdf(["Paid"]) + b"9 0 obj<</Subtype/Image>>" + stream, "a.pdf")[0].rows == (("Paid",),)


def test_a_large_bomb_is_stopped_near_its_start(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNZIPPED_BYTES", limits.MEGABYTE)
    data = gzip.compress(bytes(limits.MEGABYTE)) * 1000
    stream = io.BytesIO(data)
    assert [found.cause for found in contents("a.mbox.gz", stream)] == [limits.TOO_EXPANDED]
    assert stream.tell() < len(data) / 10


@pytest.mark.parametrize("tag", ["<div>", "<q>", "<x-y>", "<option>", "<div></b>"])
def test_no_kind_of_tag_nests_without_end(tag):
    assert limit_nesting(tag * 5000, Budget()).count(tag.removesuffix("</b>")) == MAX_DEPTH


def test_formatting_that_is_never_closed_does_not_pile_up():
    html = "".join(f"<p><font size={size}>a</p>" for size in range(900))
    assert limit_nesting(html, Budget()).count("size=") == 4


def test_a_long_page_keeps_its_hidden_text_hidden():
    html = "<html>" + "<div><b>a</b></div>" * 2000 + "<div><b style='display:none'>$1</b>$5</div>"
    assert read(html.encode(), "a.html")[0].rows[-1] == ("$5",)


def test_a_pile_of_accents_is_kept():
    assert len(clean("1" + "\u0301\u0316" * 5000)) == 10_001


def test_an_entity_of_thousands_of_digits_does_not_stop_the_preview():
    assert "Paid" in open_file(mail(html=f"<p>Paid &#{'1' * 5000};"), "a.eml")[0].text
