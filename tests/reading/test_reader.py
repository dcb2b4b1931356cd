import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.reading import Unreadable, limits, read
from tests.builders import contents_of, docx, locked_pdf, mail, pdf

SAMPLES = [
    mail(html="<table><tr><td>Total<td>$5<sup>00</sup>", attachments=[("a.eml", "message/rfc822", mail())]),
    mail("---- Forwarded message ----\nFrom: a@b.example\nDate: 3 Feb 2026\n\n> Paid", subject="Fwd: Reçu"),
    pdf([("Total", "$5")]),
    docx(("Total", "$5")),
]


@pytest.mark.parametrize(
    ("data", "suffix"),
    [
        (mail(), ".eml"),
        (pdf(["Paid"]), ".pdf"),
        (docx("Paid"), ".docx"),
        (b"<!DOCTYPE html><p>Paid", ".html"),
        (b"From: Acme\nDate: 4 March 2026\nAmount: $5", ".txt"),
        ("Paid 5 €".encode("utf-16"), ".txt"),
    ],
)
def test_the_format_is_told_by_content(data, suffix):
    (document,) = read(data, "download.txt")
    assert document.suffix == suffix
    assert document.rows


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b" \n", "a.eml", "empty"),
        (bytes(range(256)), "a.txt", "not a mail, PDF"),
        (b"Note: buy milk", "a.eml", "not a mail"),
        (b"%PDF-1.4 cut short", "a.pdf", "damaged"),
        (pdf([]), "a.pdf", "scanned"),
        (locked_pdf(), "a.pdf", "locked"),
        (pdf(*[[]] * 501), "a.pdf", "limit of 500 pages"),
        (docx("Paid")[:-30], "a.docx", "damaged"),
        (docx(), "a.docx", "no text"),
    ],
    ids=range(9),
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, name, cause):
    with pytest.raises(Unreadable, match=cause):
        read(data, name)


def test_a_file_over_the_size_limit_is_refused():
    with pytest.raises(Unreadable, match="limit of 40 MB"):
        read(bytes(limits.MAX_BYTES + 1), "a.eml")


def test_a_word_document_that_unzips_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNZIPPED_BYTES", limits.MEGABYTE)
    with pytest.raises(Unreadable, match=r"Unzipped.* 1 MB"):
        read(docx(" " * limits.MEGABYTE), "a.docx")


def test_pdf_rows_are_rebuilt_from_positions():
    data = pdf([("Pro plan (yearly)", "99,00 €"), ("Total due", "117,81 €")], ["Page two"])
    assert read(data, "a.pdf")[0].rows == (("Pro plan (yearly)", "99,00 €"), ("Total due", "117,81 €"), ("Page two",))


def test_word_tables_keep_their_rows_and_removed_text_is_dropped():
    edited = """<w:p><w:r><w:t>Notice:</w:t><w:tab/></w:r><w:del><w:r><w:t>90</w:t></w:r></w:del>
        <w:r><w:rPr><w:strike/></w:rPr><w:t>60</w:t></w:r><w:r><w:t>30 days</w:t></w:r></w:p>"""
    assert read(docx(("Fee", "$5"), xml=edited), "a.docx")[0].rows == (("Fee", "$5"), ("Notice:", "30 days"))


@pytest.mark.parametrize("name", ["all.mbox", "all.eml"])
def test_an_uploaded_mailbox_gives_every_message(name):
    data = (b"From - Wed Mar 04 10:00:00 2026\n" + mail() + b"\n") * 2
    assert [item.name for item in contents_of(data, name)] == [f"{name}#1", f"{name}#2"]


@given(st.sampled_from(SAMPLES), st.integers(0, 1200), st.integers(0, 40), st.binary(max_size=8))
def test_a_damaged_file_gives_clean_rows_or_a_refusal(sample, start, length, junk):
    try:
        documents = read(sample[:start] + junk + sample[start + length :], "file")
    except Unreadable as refusal:
        assert str(refusal.cause).endswith(".")
        return
    assert documents
    for row in (row for document in documents for row in document.rows):
        assert row
        assert all(cell and cell == unicodedata.normalize("NFKC", cell).strip() for cell in row)


@pytest.mark.parametrize("data", [b"\x1b[1;32mTotal: $5\x1b[0m", b"Total: $5\x00"])
def test_colour_codes_and_a_stray_control_character_leave_a_text_as_it_was(data):
    assert read(data, "a.txt")[0].rows == read(b"Total: $5", "a.txt")[0].rows


@pytest.mark.parametrize(
    ("top", "label"), [("CONFIDENTIAL", "Confidential"), ("Each party keeps confidential information secret.", None)]
)
def test_a_file_carries_the_marking_at_its_top(top, label):
    contract = docx(top, "Software Agreement")
    assert read(contract, "a.docx")[0].label == label
    assert (
        read(mail("See attached", attachments=[("a.docx", "application/octet-stream", contract)]), "a.eml")[0].label
        == label
    )
