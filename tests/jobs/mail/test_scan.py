import hashlib
from dataclasses import replace
from datetime import date
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.adapters import workers
from subsentry.adapters.local.home import open_home
from subsentry.jobs.mail import ingest
from subsentry.jobs.mail import scan as job
from subsentry.jobs.mail.ingest import Arrival
from subsentry.model import Channel, Settings, TryAgain
from subsentry.reading import Unreadable
from subsentry.reading.mail import mime
from subsentry.reading.sources.files import walk
from subsentry.reading.sources.items import Item
from tests.builders import docx, mail
from tests.evidence import charges, noon

NOW = noon("2026-12-31")
ARRIVAL = Arrival(Channel.SCAN, NOW, date(2026, 12, 31))
ITEMS = list(walk(sorted((Path(__file__).parents[2] / "samples/charge").glob("*.eml"))))


def findings(data, name="a.eml"):
    return [
        finding
        for source, _raw in job.examine(Item(name, data), Settings(), ARRIVAL).sources
        for finding in source.findings
    ]


def test_a_mail_is_parsed_once_and_screened_once(monkeypatch):
    parse, screen = Mock(wraps=mime.parse_email), Mock(wraps=ingest.screen)
    monkeypatch.setattr(mime, "parse_email", parse)
    monkeypatch.setattr(ingest, "screen", screen)
    assert findings(mail("Total: $9.99 for your monthly subscription"))
    assert (parse.call_count, screen.call_count) == (1, 1)


@pytest.mark.parametrize(("fault", "raised"), [(TryAgain("throttled"), TryAgain), (KeyError("bug"), Unreadable)])
def test_only_a_passing_fault_of_an_extractor_gets_through(fault, raised):
    with pytest.raises(raised):
        ingest.readings_of(mail(), "a.eml", Settings(), Mock(**{"extract.side_effect": fault}))


@given(st.integers(1, 6), st.sampled_from(["</b><b>", "<!-- -->", "&shy;", "&#8203;", "<wbr>", "<span></span>"]))
def test_screening_sees_a_word_however_the_markup_cuts_it(at, cut):
    word = "Ｒｅｃｅｉｐｔ"[:at] + cut + "receipt"[at:]
    html = f"<p><b>{word}</b></p><table><tr><td>Total</td><td>9.99 CHF</td></tr></table>"
    assert findings(mail("", html=html, subject="Hello"))


def test_every_core_stores_what_one_would(users, monkeypatch):
    monkeypatch.setattr(workers, "MAX_BATCH_ITEMS", 4)
    one, every = users.account("one"), users.account("every")
    job.Scan(one, NOW, pytest.fail).take(ITEMS[:40])
    job.Scan(every, NOW, pytest.fail, run=workers.Workers(2)).take(ITEMS[:40])
    assert one.sources() == every.sources() != []


def test_an_interrupted_scan_keeps_what_it_read_and_the_next_skips_it(account):
    def interrupted():
        yield from ITEMS[:10]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        job.Scan(account, NOW, pytest.fail).take(interrupted())
    (second := job.Scan(account, NOW, pytest.fail)).take(ITEMS[:20])
    assert (second.skipped, len(second.added), len(account.sources())) == (10, 10, 20)


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("We have clarified how your subscription renews. It stays at $9.99 a month.", []),
        (
            "The price of your subscription will increase from $9.99 to $12.99 a month on March 1, 2027.",
            ["price_change"],
        ),
    ],
)
def test_a_notice_about_something_else_is_read_only_if_it_slips_in_a_new_price(text, kinds):
    assert [finding.kind for finding in findings(mail(text, subject="Updates to our terms of service"))] == kinds


def test_a_forward_is_not_dismissed_by_the_subject_that_its_forwarder_typed():
    text = (
        "---------- Forwarded message ---------\nFrom: Calm <billing@calm.com>\nDate: Dec 1, 2026\n"
        "Subject: Your receipt\n\nAmount paid $69.99 for your yearly subscription."
    )
    assert findings(mail(text, subject="Updates to our terms of service"))


def test_a_bill_that_gives_nothing_is_named_each_time(run, tmp_path):
    (tmp_path / "terms.docx").write_bytes(docx("This is about the subscription that we spoke of."))
    (tmp_path / "recipe.docx").write_bytes(docx("Take three eggs."))
    for _ in range(2):
        warnings = run("scan", "terms.docx", "recipe.docx").stderr
        assert "terms.docx: It looks like a bill" in warnings and "recipe" not in warnings


def test_invoices_that_were_sent_are_no_subscriptions(run, tmp_path):
    sent = mail("Total: $9.99 for your monthly subscription", date="9 Mar 2026 10:00:00 +0000")
    (tmp_path / "all.mbox").write_bytes(b"".join(b"From a\nX-Gmail-Labels: Sent,Opened\n" + sent + b"\n" for _ in "ab"))
    assert "No recurring charges" in run("scan", "all.mbox").stdout
    (tmp_path / "all.mbox").write_bytes((tmp_path / "all.mbox").read_bytes().replace(b"Sent,", b"Inbox,"))
    assert "Acme" in run("scan", "all.mbox").stdout


@pytest.mark.parametrize("command", [["reread"], ["scan", "a.eml"]], ids=["reread", "rescan"])
@pytest.mark.parametrize(
    ("headers", "text", "stays"),
    [
        ({"subject": "Updates to our terms"}, "Your invoice is in the box.", False),
        ({"subject": "Hello"}, "About your invoice.", True),
    ],
    ids=["something else", "not understood"],
)
def test_a_new_reading_withdraws_only_what_is_now_something_else(run, tmp_path, command, headers, text, stays):
    (tmp_path / "a.eml").write_bytes(raw := mail(text, **headers))
    account = open_home(tmp_path / "home", "UTC").owner()
    (misread,) = charges("2026-03-04")
    account.add_source(replace(misread, id=hashlib.sha256(raw).hexdigest(), label="Secret"), raw)
    run(*command)
    assert [(bool(source.findings), source.label) for source in account.sources()] == [(stays, "Secret")]


def test_a_reread_adds_a_label_that_was_missed(run, tmp_path):
    raw = mail("Your monthly subscription is paid.\nTotal: $9.99", sensitivity="Company-Confidential")
    account = open_home(tmp_path / "home", "UTC").owner()
    account.add_source(replace(charges("2026-03-04")[0], id=hashlib.sha256(raw).hexdigest()), raw)
    run("reread")
    assert account.sources()[0].label
