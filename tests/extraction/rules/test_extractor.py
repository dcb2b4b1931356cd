from dataclasses import fields, replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.model import Kind
from subsentry.model.bounds import MAX_NAME_LENGTH
from subsentry.reading import read
from subsentry.reading.document import Attachment, Document, Link
from tests.builders import extract, looks_like_billing

RECEIPT = "Your annual subscription renews on March 10, 2027.\nTotal: $99.00"


def rows(text):
    return tuple(tuple(line.split("|")) for line in text.splitlines())


def test_every_value_keeps_the_words_it_was_read_from(mail):
    (finding,) = extract(mail("Your receipt", RECEIPT))
    stated = {field.name for field in fields(finding) if getattr(finding, field.name)}
    assert set(finding.quotes) == stated - {"quotes", "language", "read_by"}
    assert finding.quotes["price"] == "Total: $99.00"


def test_our_own_output_yields_nothing(mail):
    assert extract(replace(mail("Your receipt", RECEIPT), own=True)) == []


def test_the_home_currency_settles_a_bare_sign(mail):
    (finding,) = extract(mail("Your receipt", RECEIPT), home_currency="CAD")
    assert (finding.price.currency, finding.price.assumed) == ("CAD", True)


def test_an_absurd_amount_is_unknown(mail):
    (finding,) = extract(mail("Your receipt", RECEIPT.replace("99.00", "99,000,000.00")))
    assert finding.price is None


def test_a_long_name_is_cut(mail):
    (finding,) = extract(replace(mail("Your receipt", RECEIPT), sender_name="Lumen" * 60))
    assert len(finding.service) == MAX_NAME_LENGTH


def test_a_known_service_gets_its_catalogue_name(mail):
    (finding,) = extract(mail("Your receipt", RECEIPT, sender='"NETFLIX, Inc." <info@netflix.com>'))
    assert (finding.service, finding.catalogue_id) == ("Netflix", "netflix")


def test_an_attachment_completes_its_covering_note(mail):
    invoice = Attachment("invoice.pdf", rows("Invoice\nHosting|1 March 2026 - 31 March 2026\nTotal|€12.00"))
    (finding,) = extract(replace(mail("Your invoice is ready", "See the file."), attachments=(invoice,)))
    assert (str(finding.price), str(finding.period), finding.next_date) == ("12.00 EUR", "P1M", date(2026, 4, 1))


def test_attached_general_terms_do_not_turn_a_receipt_into_a_contract(mail):
    terms = Attachment("terms.pdf", rows("Agreement\nIt renews for a further 12 months without 30 days' notice."))
    (finding,) = extract(replace(mail("Your receipt", RECEIPT), attachments=(terms,)))
    assert finding.kind is Kind.CHARGE


def test_a_file_is_named_after_its_letterhead_and_not_its_addressee():
    text = "Invoice\nBill to\nAlder Works Ltd\nPinecone Data GmbH\nInvoice date|2 March 2026\nTotal|€12.00"
    (finding,) = extract(Document(b"", ".pdf", "a.pdf", rows(text)))
    assert (finding.service, finding.date) == ("Pinecone Data", date(2026, 3, 2))


def test_only_a_link_on_the_senders_domain_is_the_way_to_cancel(mail):
    links = (
        Link("Cancel", "https://lumen.example.other.example/cancel"),
        Link("Cancel", "https://other.example\\@lumen.example/cancel"),
        Link("Cancellation policy", "https://lumen.example/legal"),
        Link("Manage your subscription", "https://app.lumen.example/me"),
    )
    (finding,) = extract(replace(mail("Your receipt", RECEIPT), links=links))
    assert finding.cancel_url == "https://app.lumen.example/me"


def test_a_no_reply_address_is_no_contact(mail):
    sender = "Lumen <no-reply@lumen.example>"
    assert extract(mail("Your receipt", RECEIPT, sender))[0].contact is None
    helpful = mail("Your receipt", f"{RECEIPT}\nSent to sam@example.org. Ask help@lumen.example.", sender)
    assert extract(helpful)[0].contact == "help@lumen.example"


def test_mail_without_billing_words_is_not_read(mail):
    letter = mail("Lunch", "Shall we meet on Friday?")
    assert not looks_like_billing(letter)
    assert not looks_like_billing(letter, extra_words=[" "])
    assert looks_like_billing(letter, extra_words=["FRIDAY"])
    assert looks_like_billing(replace(letter, attachments=(Attachment("a.pdf", rows("請求書")),)))


SCRAPS = (
    "Receipt|Total|$0.00|$9.99|-€5|renews on|1 May 2026|31 December 9999|99999 years|in 3 days|your trial ends|"
    "agreement|between|and|minimum term|"
    "starts|Plan:|Invoice no.|#|(|)|(App)|monthly|from|to|更新|İ|.|:|\n|App|Tax|Domain:"
).split("|")
scraps = st.lists(st.sampled_from(SCRAPS), min_size=1, max_size=8).map(" ".join)


@given(
    st.lists(st.lists(scraps, min_size=1, max_size=3).map(tuple), max_size=8).map(tuple),
    scraps,
    st.sampled_from([None, "a@b.example", "a@apple.com", "googleplay-noreply@google.com", "a@patreon.com"]),
    st.none() | st.dates(),
)
def test_any_jumble_gives_named_findings_or_none(body, subject, sender, sent):
    for finding in extract(Document(b"", ".eml", "a.eml", body, sender=sender, subject=subject, date=sent)):
        assert 0 < len(finding.service) <= MAX_NAME_LENGTH
        assert finding.price is None or finding.price.amount >= 0


def test_a_pasted_text_message_names_its_sender_in_a_tag():
    (document,) = read("【青竹】您的会员试用将于2027-03-10到期，届时将自动续费19元/月。".encode(), "pasted.txt")
    assert [(finding.service, str(finding.next_date)) for finding in extract(document)] == [("青竹", "2027-03-10")]


@pytest.mark.parametrize(("verdict", "url"), [("pass", "https://lumen.example/cancel"), ("fail", None)])
def test_no_link_is_taken_from_mail_that_failed_dmarc(verdict, url):
    raw = (
        f"Authentication-Results: mx.example; dmarc={verdict}\nFrom: Lumen <a@lumen.example>\nSubject: Your receipt\n\n"
        "Total: $9.99\nCancel your subscription: https://lumen.example/cancel\n"
    )
    assert extract(read(raw.encode(), "a.eml")[0])[0].cancel_url == url


def test_a_receipt_flattened_into_one_line_keeps_its_fields(mail):
    line = (
        "Receipt from Lumen $21.60 Paid March 10, 2026 Download invoice Download receipt Receipt number 2201-8841 "
        "Payment method - 4242 Receipt #2201-8841 Mar 10 – Apr 10, 2026 Lumen Pro Qty 1 $20.00 Subtotal $20.00 "
        "Sales tax (8%) $1.60 Total $21.60 Amount paid $21.60 Questions? Contact us."
    )
    (finding,) = extract(mail("Your receipt from Lumen", line))
    assert (str(finding.price), finding.next_date) == ("21.60 USD", date(2026, 4, 10))


def test_digits_of_other_scripts_are_read(mail):
    (finding,) = extract(mail("Your receipt", RECEIPT.replace("99.00", "٩٩٫٥٠")))
    assert str(finding.price) == "99.50 USD"
