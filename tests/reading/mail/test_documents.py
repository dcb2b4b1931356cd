from datetime import date

import pytest

from subsentry.reading import Attachment, Link, Unreadable, read
from tests.builders import docx, locked_pdf, mail, pdf

RECEIPT = mail()
HEAD = b"From: a@acme.example\nSubject: Receipt\n"
BROKEN_PART = b"Content-Type: application/octet-stream\nContent-Transfer-Encoding: base64\n\nQUJDR"


def one(data):
    (document,) = read(data, "a.eml")
    return document


def multipart(*parts, subtype=b"mixed", boundary=b"b"):
    body = b"".join(b"--%s\n%s\n" % (boundary, part) for part in parts)
    return HEAD + b"Content-Type: multipart/%s; boundary=%s\n\n%s--%s--\n" % (subtype, boundary, body, boundary)


def wrapper(*mails, kind="message/rfc822", **more):
    attachments = [(f"{number}.eml", kind, data) for number, data in enumerate(mails)]
    return mail("Here they are", sender="ann@home.example", subject="Fwd: mail", attachments=attachments, **more)


def test_a_mail_gives_its_headers_and_both_bodies():
    sender = '"Müller, help@other.example" <Billing@Acme.example>'
    document = one(mail("Plain", html="<p>Rich</p>", sender=sender, reply_to="help@acme.example"))
    assert (document.sender, document.sender_name) == ("billing@acme.example", "Müller, help@other.example")
    assert (document.reply_to, document.subject) == ("help@acme.example", "Your receipt")
    assert (document.rows, document.plain_rows) == ((("Rich",),), (("Plain",),))
    assert not (document.forwarded or document.bulk or document.own or document.label or document.problems)


def test_html_with_no_text_gives_way_to_the_plain_body():
    document = one(mail("Cancel here:\nhttps://acme.example/c.", html="<img src=x>"))
    assert document.rows[0] == ("Cancel here:",)
    assert document.links == (Link("Cancel here", "https://acme.example/c"),)


def test_flowed_text_is_joined():
    data = HEAD + b"Content-Type: text/plain; format=flowed; delsp=yes\n\nIt rene \nws soon\nTotal\t$5"
    assert one(data).rows == (("It renews soon",), ("Total", "$5"))


@pytest.mark.parametrize(
    ("value", "day"),
    [
        (b"Wed, 4 Mar 2026 23:30:00 -0800", date(2026, 3, 4)),
        (b"2026-03-04 10:00", date(2026, 3, 4)),
        (b"Thu, 1 Jan 1970 00:00:00 +0000", None),
        (b"Fri, 31 Dec 9999 00:00:00 +0000", None),
        (b"soon", None),
    ],
)
def test_the_date_is_the_senders_own_or_unknown(value, day):
    assert one(HEAD + b"Date: " + value + b"\n\nPaid").date == day


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + RECEIPT,
        b"\r\n" + RECEIPT.replace(b"\n", b"\r\n"),
        RECEIPT.replace(b"\n", b"\r"),
        RECEIPT.decode().encode("utf-16"),
        b"From a@b Wed Mar  4 10:00:00 2026\n" + RECEIPT,
    ],
)
def test_a_mail_reads_the_same_however_it_was_saved(saved):
    document = one(saved)
    assert (document.raw, document.subject, document.rows) == (saved, "Your receipt", (("Total: $9.99",),))


def test_a_damaged_attachment_leaves_the_body():
    document = one(multipart(b"\nPaid", BROKEN_PART.replace(b"octet-stream", b"pdf")))
    assert document.rows == (("Paid",),)
    assert "encoding is broken" in str(document.problems[0])


@pytest.mark.parametrize(
    "rest", [b"Content-Type: multipart/mixed; boundary=gone\n\nPaid", b"Content-Transfer-Encoding: base64\n\nQUJDR"]
)
def test_a_mail_with_broken_mime_is_named_as_unreadable(rest):
    with pytest.raises(Unreadable, match="MIME structure or encoding is broken"):
        one(HEAD + rest)


@pytest.mark.parametrize(
    ("header", "label"),
    [
        (b"Sensitivity: Company-Confidential", "Confidential"),
        (b"Sensitivity: Normal", None),
        (b"msip_labels: MSIP_Label_1_Enabled=true;\n MSIP_Label_1_Name=Finance Only;", "Finance Only"),
        (b"msip_labels: MSIP_Label_1_Enabled=true; MSIP_Label_1_Name=General;", None),
        (b"Subject: [vertraulich] Rechnung", "Vertraulich"),
        ("Subject: 【社外秘】請求書".encode(), "社外秘"),
        (b"Subject: CONFIDENTIAL renewal terms", "Confidential"),
        (b"Subject: Your Confidential Computing invoice", None),
    ],
)
def test_a_confidentiality_marking_becomes_the_label(header, label):
    assert one(header + b"\n" + HEAD + b"\nPaid").label == label


def test_drafts_and_list_mail_are_marked():
    assert one(mail(x_unsent="1")).own
    assert one(mail(x_subsentry="draft")).own
    assert one(mail(list_unsubscribe="<https://acme.example/u>")).bulk


def test_documents_are_attachments_whatever_type_they_claim():
    files = [
        ("invoice", "application/octet-stream", pdf([("Total", "$5")])),
        ("terms.docx", "application/zip", docx("Renews yearly")),
        ("copy.html", "text/html", b"<p>Paid</p>"),
        ("logo.png", "image/png", b"\x89PNG"),
        ("event.ics", "text/calendar", b"BEGIN:VCALENDAR"),
    ]
    document = one(mail(attachments=files))
    assert document.attachments == (
        Attachment("invoice", (("Total", "$5"),)),
        Attachment("terms.docx", (("Renews yearly",),)),
        Attachment("copy.html", (("Paid",),)),
    )
    assert not document.problems


def test_a_locked_attachment_is_a_problem_and_the_body_is_kept():
    document = one(mail(attachments=[("bill.pdf", "application/pdf", locked_pdf())]))
    assert document.rows == (("Total: $9.99",),)
    assert [str(problem) for problem in document.problems] == [
        "The attachment bill.pdf could not be read. The PDF is locked with a password."
    ]


@pytest.mark.parametrize("kind", ["message/rfc822", "application/octet-stream"])
def test_attached_mails_replace_their_wrapper(kind):
    other = mail("Total: $1")
    documents = read(wrapper(RECEIPT, wrapper(other), kind=kind, sensitivity="Private"), "a.eml")
    assert [document.raw for document in documents] == [RECEIPT, other]
    assert {(each.sender, each.forwarded, each.label) for each in documents} == {
        ("billing@acme.example", True, "Private")
    }


def test_a_digest_gives_each_of_its_mails():
    documents = read(multipart(b"\n" + RECEIPT, b"\n" + RECEIPT, subtype=b"digest"), "a.eml")
    assert [document.raw for document in documents] == [RECEIPT, RECEIPT]


def test_an_attached_mail_keeps_its_bytes_in_a_damaged_wrapper():
    assert one(multipart(b"Content-Type: message/rfc822\n\n" + RECEIPT, BROKEN_PART)).raw == RECEIPT


def test_a_wrapper_with_a_document_of_its_own_is_kept():
    files = [("a.eml", "message/rfc822", RECEIPT), ("b.pdf", "application/pdf", pdf(["Invoice"]))]
    assert [len(document.attachments) for document in read(mail(attachments=files), "a.eml")] == [1, 0]


def test_one_bad_attached_mail_does_not_lose_the_others():
    document = one(wrapper(b" \x01junk\n", RECEIPT))
    assert document.raw == RECEIPT
    assert "0.eml" in str(document.problems[0])


@pytest.mark.parametrize("first", [b"\nPaid", BROKEN_PART])
def test_too_many_parts_are_refused(first):
    with pytest.raises(Unreadable, match="limit of 2000 parts"):
        read(multipart(*[b"\nx"] * 2000, first), "a.eml")


@pytest.mark.parametrize("depth", [300, 1200])
def test_parts_nested_too_deep_are_refused(depth):
    data = b"\nPaid"
    for level in range(depth):
        data = multipart(data, boundary=b"b%dx" % level)
    with pytest.raises(Unreadable, match="limit of 20"):
        read(data, "a.eml")


def test_mails_nested_too_deep_are_refused():
    with pytest.raises(Unreadable, match="limit of 20"):
        read(b"From: a@home.example\nContent-Type: message/rfc822\n\n" * 25 + RECEIPT, "a.eml")


def test_a_header_that_never_ends_because_its_blank_line_is_padded_is_named():
    with pytest.raises(Unreadable):
        read(mail().replace(b"\n", b"  \n"), "a.eml")
