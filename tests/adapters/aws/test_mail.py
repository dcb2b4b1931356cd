import pytest

from subsentry.adapters.aws.telemetry import Failed
from subsentry.jobs.mail import ses
from tests.adapters.aws.stack import DOMAIN
from tests.builders import mail

LINK = "https://mail-settings.google.com/mail/vf-%5BANGj_dJ-8%5D-x9Y"


def receipt(name="Acme", **headers):
    text = "Thanks for paying for your monthly subscription.\nTotal: $9.99"
    return mail(text, sender=f"{name} <billing@{name.lower()}.example>", date="20 Feb 2026 08:00 +0000", **headers)


def test_only_the_envelope_decides_whose_mail_it_is(stack, owner, address):
    before = stack.items()
    stack.mail(receipt(to=address), f"guess@{DOMAIN}", address.replace(DOMAIN, "other.example"))
    assert stack.items() == before
    stack.mail(receipt(), address.replace("@", "+bills@"))
    assert len(owner.rows()) == 1


def test_a_replaced_address_stops_working(stack, owner, address):
    owner.say("/address")
    assert address not in owner.press("Replace")
    stack.mail(receipt(), address)
    assert owner.rows() == []


def test_many_attached_receipts_get_one_answer_however_often_the_event_comes(stack, owner, address):
    attached = [(f"{name}.eml", "message/rfc822", receipt(name)) for name in ("Alpha", "Beta", "Gamma")]
    event = stack.mail_event(mail("History", sender="me@example.org", attachments=attached), address)
    told = owner.after(lambda: [stack.invoke("inbound_mail", event) for _ in range(2)])
    assert told.count("Read 3 documents.") == 1 and len(owner.rows()) == 3


def test_an_event_with_no_verdicts_is_read(stack, owner, address):
    event = stack.mail_event(receipt(), address)
    event["Records"][0]["ses"]["receipt"] = {"recipients": [address], "virusVerdict": {"status": "DISABLED"}}
    assert "New subscription" in owner.after(lambda: stack.invoke("inbound_mail", event))


def test_infected_mail_is_not_opened(stack, owner, address):
    assert "virus" in owner.after(lambda: stack.mail(receipt(), address, virus="FAIL"))
    assert [call for service, call, _params in stack.calls["inbound_mail"] if service == "s3"] == ["DeleteObject"]


def test_the_daily_limit_is_named_once_and_ends_with_the_day(stack, owner, address, monkeypatch):
    monkeypatch.setattr(ses, "MAX_MAILS_A_DAY", 1)
    told = owner.after(lambda: [stack.mail(receipt(name), address) for name in ("Alpha", "Beta", "Gamma")])
    assert told.count("Over 1 mails") == len(owner.rows()) == 1
    owner.on("2026-03-02")
    stack.mail(receipt("Beta"), address)
    assert len(owner.rows()) == 2


def test_gmails_confirmation_is_passed_on_only_when_it_is_gmails(stack, owner, address):
    def told(link, **verdicts):
        text = f"moi@gmail.com souhaite transférer vers {address}.\n{link}\nhttps://mail.google.com/mail/uf-no"
        raw = mail(text, sender="forwarding-noreply@google.com", subject="(#123456789) Confirmation")
        return owner.after(lambda: stack.mail(raw, address, **verdicts))

    assert all(words in told(LINK) for words in ("moi@gmail.com", LINK, "123456789"))
    assert told(LINK, dkim="GRAY") == told(LINK.replace(".com/", ".com.evil.example/")) == ""


def test_an_unsigned_cancellation_needs_a_tap(stack, owner, address):
    stack.mail(receipt(), address)
    goodbye = mail(
        "We have cancelled your subscription.", subject="Your subscription is cancelled", date="27 Feb 2026 08:00 +0000"
    )
    assert "please confirm" in owner.after(lambda: stack.mail(goodbye, address, dkim="GRAY"))
    assert owner.rows()[0].running
    owner.press("Cancelled")
    assert not owner.rows()[0].running


def test_mail_that_cannot_be_read_is_kept_and_not_retried(stack, owner, address):
    assert "could not read" in owner.after(lambda: stack.mail(b"\x00\x01\x02" * 50, address))
    assert len(stack.files("users/")) == 1 and "could not read: 1" in owner.say("/status")


def test_the_answer_is_retried_when_telegram_is_down(stack, owner, address):
    event = stack.mail_event(receipt(), address)
    stack.server.fail_next("sendMessage", "500")
    with pytest.raises(Failed):
        stack.invoke("inbound_mail", event)
    assert "New subscription" in owner.after(lambda: stack.invoke("inbound_mail", event))
    assert len(owner.account.sources()) == 1
