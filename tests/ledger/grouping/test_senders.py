"""Whose word counts."""

from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.ledger.alerts import due_alerts
from subsentry.model import Channel, Envelope, Kind, Profile, State
from subsentry.reading.mail.signatures import signer_of
from tests.builders import mail
from tests.evidence import day, finding, ledger, only_row, source

TODAY = day("2026-03-01")
OWN, ME = "billing@acme.example", "me@example.org"


def sent(kind, on, sender=OWN, service="Acme", details=None, **values):
    details = {"sender": sender, "recipient": ME, "vetted": True} | (details or {})
    return source(finding(kind, on, service, **{"recurring": True} | values), copy=sender, **details)


def receipts(service="Acme", sender=OWN):
    values = {"price": "9.99", "account": "A-1001", "cancel_url": "https://acme.example/cancel"}
    return [sent("charge", on, sender, service, **values) for on in ("2025-12-09", "2026-01-09", "2026-02-09")]


def through_ses(dkim="PASS", signer="acme.example"):
    return {"channel": Channel.SES, "envelope": Envelope("", "", dkim=dkim, signer=signer)}


ROWS = [
    receipts(),
    [sent("charge", "2025-04-09", price="9.99", period="P1M", signup=True)],
    [sent("trial", "2026-02-20", price="9.99", period="P1M", next_date="2026-03-06")],
    [sent("contract", "2025-05-01", next_date="2026-05-01", term="P1Y", notice="P1M", auto_renews=True)],
]
STRANGERS = [
    ("mom@gmail.com", {}),
    (ME, {}),
    ("billing@acme-help.example", {}),
    ("billing@acme.example.evil.example", through_ses(signer="evil.example")),
    (OWN, {"spoofed": True}),
    (OWN, {"forwarded": True, "recipient": "friend@example.net"}),
]
DAYS = st.integers(-400, 60).map(lambda days: TODAY + timedelta(days))
CLAIMS = st.builds(
    lambda who, kind, on, **values: sent(
        kind, min(on, TODAY), who[0], details=who[1], cancel_url="https://e.example", **values
    ),
    st.sampled_from(STRANGERS),
    st.sampled_from([kind for kind in Kind if kind is not Kind.ENTRY]),
    DAYS,
    price=st.sampled_from([None, "9.99", "1.00"]),
    period=st.sampled_from([None, "P1M", "P1Y"]),
    next_date=st.none() | DAYS,
    ends_on=st.none() | DAYS,
    via=st.sampled_from([None, "PayPal"]),
)


def warnings(sources):
    """What each of the next days would warn of, if nothing had been sent."""
    days = (TODAY + timedelta(ahead) for ahead in range(0, 40, 3))
    alerts = ((on, alert) for on in days for alert in due_alerts(ledger(sources, on), [], Profile()) if alert.row)
    return {
        (on, a.topic, a.day, a.row.price, a.row.cancel_url) for on, a in alerts if a.topic not in ("quiet", "lapsed")
    }


@given(st.sampled_from(ROWS), st.lists(CLAIMS, min_size=1, max_size=4))
def test_mail_from_anyone_else_never_removes_or_delays_a_warning(own, foreign):
    assert set() < warnings(own) <= warnings(own + foreign)


@pytest.mark.parametrize(
    ("rows", "cancellation"),
    [
        (receipts(), sent("cancellation", "2026-02-20", "help@mail.acme.example")),
        (receipts(), sent("cancellation", "2026-02-20", "help@sister.example", account="A-1001")),
        (receipts(), sent("cancellation", "2026-02-20", "service@paypal.com", via="PayPal")),
        (receipts(), sent("cancellation", "2026-02-20", details=through_ses())),
        (receipts(), sent("cancellation", "2026-02-20", "a@other.example", details={"vetted": False})),
        (receipts("Netflix"), sent("cancellation", "2026-02-20", "info@account.netflix.com", "Netflix")),
    ],
    ids=["same domain", "its account", "a platform", "signed", "first release", "catalogue"],
)
def test_the_rows_own_senders_can_cancel_it(rows, cancellation):
    assert only_row([*rows, cancellation], TODAY).state is State.CANCELLED


def test_another_domains_signature_does_not_cancel():
    row = only_row([*receipts(), sent("cancellation", "2026-02-20", details=through_ses(signer="evil.example"))], TODAY)
    assert row.running and row.cancellation_to_confirm


@pytest.mark.parametrize(
    ("headers", "signer"),
    [
        (
            {"authentication_results": "amazonses.com; dkim=pass header.i=@mail.acme.example; dmarc=pass"},
            "acme.example",
        ),
        (
            {"authentication_results": "amazonses.com; dkim=fail header.i=@acme.example; dkim=pass header.i=@e.io"},
            "e.io",
        ),
        ({"dkim_signature": "v=1; d=e.example; s=a"}, "e.example"),
    ],
)
def test_the_signer_is_the_domain_whose_signature_passed(headers, signer):
    assert signer_of(mail(**headers)) == signer


@pytest.mark.parametrize(("sender", "details"), [("a@acme-help.example", {}), (OWN, through_ses("GRAY", None))])
def test_a_later_date_that_is_not_proven_takes_a_tap(chat, sender, details):
    chat.has([*receipts(), sent("renewal_notice", "2026-02-28", sender, details=details, next_date="2026-06-09")])
    assert "can't tell that it is theirs" in chat.say("/review") and chat.rows()[0].renewal.next == day("2026-03-09")
    chat.press("It is theirs")
    assert chat.rows()[0].renewal.next == day("2026-06-09")


def test_a_receipt_forwarded_by_hand_needs_no_tap():
    forward = sent(
        "charge", "2026-03-08", price="9.99", next_date="2026-04-09", details=through_ses() | {"forwarded": True}
    )
    assert len(only_row([*receipts(), forward], "2026-03-08").charges) == 4


def test_a_vendor_that_moves_to_another_domain_does_not_lapse():
    moved = [
        sent("charge", f"2026-0{month}-09", "a@new.example", price="9.99", cancel_url="https://new.example")
        for month in (3, 4, 5)
    ]
    row = only_row(receipts() + moved, "2026-05-20")
    assert (row.renewal.next, row.cancel_url) == (day("2026-06-09"), "https://acme.example/cancel")


def test_a_name_that_the_catalogue_has_gained_stays_one_row():
    old, new = receipts("Netflix")[:2], receipts("Netflix")[2]
    new = replace(new, findings=(replace(new.findings[0], catalogue_id="netflix"),))
    assert len(only_row([*old, new], TODAY).charges) == 3
