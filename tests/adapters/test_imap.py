import json
import secrets
from pathlib import Path

import pytest
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from subsentry.adapters import imap
from subsentry.jobs.mail.mailbox import poll_mailbox
from subsentry.jobs.mail.scan import Scan
from tests.adapters import dovecot
from tests.builders import mail
from tests.evidence import noon


@pytest.fixture(scope="module")
def server():
    with dovecot.running() as server:
        yield server


@pytest.fixture
def user(server, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
    monkeypatch.setenv("SUBSENTRY_IMAP_PASSWORD", dovecot.PASSWORD)
    return f"{secrets.token_hex(4)}@example.org"


@pytest.fixture
def box(server, user):
    with server.client(user) as client:
        yield client


def put(
    box, name, folder="INBOX", text="Thanks for paying for your monthly subscription.\nTotal: $9.99", on="2026-03-09"
):
    sent = noon(on)
    raw = mail(text, sender=f"{name} <a@{name.lower()}.example>", subject="Hello", date=f"{sent:%d %b %Y} 10:00 +0000")
    box.append(folder, raw, msg_time=sent)


def services(run):
    return sorted(row["service"] for row in json.loads(run("list", "--json").stdout))


def test_it_fetches_only_recent_billing_mail_and_marks_nothing(run, server, user, box):
    box.create_folder("領収書")
    put(box, "Alpha")
    put(box, "Beta", "領収書", "月額プランのお支払いが完了しました。\n合計: 980円")
    put(box, "Junk", "Pourriel")
    put(box, "Friend", text="Lunch on Sunday?")
    put(box, "Ancient", on="2019-03-09")
    assert "Read 2 documents" in run("scan", server.url(user)).stderr
    assert services(run) == ["Alpha", "Beta"]
    box.select_folder("INBOX", readonly=True)
    assert box.search("SEEN") == []


def test_it_goes_on_from_where_it_stopped_until_the_uids_change(run, server, user, box):
    box.create_folder("Bills")
    put(box, "Alpha", "Bills")
    run("scan", server.url(user))
    put(box, "Beta", "Bills")
    second = run("scan", server.url(user)).stderr
    assert "Read 1 document." in second and "passed over" not in second
    box.delete_folder("Bills")
    box.create_folder("Bills")
    put(box, "Gamma", "Bills")
    run("scan", server.url(user))
    assert services(run) == ["Alpha", "Beta", "Gamma"]


def test_the_servers_search_finds_every_billing_sample(run, server, user, box):
    samples = Path(__file__).parents[1] / "samples"
    billing = [path.with_suffix(".eml") for path in samples.rglob("*.json") if json.loads(path.read_text("utf-8"))]
    for path in billing:
        box.append("INBOX", path.read_bytes(), msg_time=noon("2026-03-01"))
    assert f"Read {len(billing)} documents" in run("scan", server.url(user), on="2026-12-31").stderr


def test_drafts_are_saved_once_even_if_they_are_thrown_away(run, server, user, box):
    put(box, "Alpha")
    for _ in range(2):
        run("scan", server.url(user), "--save-drafts")
    box.select_folder("Brouillons")
    (draft,) = box.search("DRAFT")
    box.delete_messages([draft])
    box.expunge()
    assert "Drafts folder: 0" in run("scan", server.url(user), "--save-drafts").stdout


def test_an_untrusted_certificate_and_a_wrong_password_are_named(run, server, user, monkeypatch):
    monkeypatch.setenv("SUBSENTRY_IMAP_PASSWORD", "wrong")
    assert "refused the password" in run("scan", server.url(user), status=1).stderr
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "not trusted" in run("scan", server.url(user), status=1).stderr


def test_polling_is_silent_about_history_and_tells_of_news(chat, server, user, box):
    def poll():
        with imap.connect(imap.Address.parse(server.url(user)), dovecot.PASSWORD) as mailbox:
            poll_mailbox(chat.bot.app, Scan(chat.account, chat.bot.now, pytest.fail), mailbox)

    put(box, "Alpha")
    assert chat.on("2026-03-10").after(poll) == "" and len(chat.rows()) == 1
    put(box, "Beta")
    assert "New subscription. Beta" in chat.after(poll)
    assert chat.after(poll) == ""


def test_the_password_may_come_from_the_keyring_but_never_from_the_url(run, monkeypatch):
    monkeypatch.setattr("keyring.get_password", lambda service, user: f"{service}/{user}")
    address = imap.Address.parse("imaps://me%40example.org@mail.example/Bills")
    assert (imap.stored_password(address), address.folder) == ("subsentry/me@example.org@mail.example", "Bills")
    assert "hunter2" not in run("scan", "imaps://me:hunter2@127.0.0.1", status=2).output


def test_an_oauth_token_comes_from_the_users_command(run, server, user, box, monkeypatch):
    put(box, "Alpha")
    monkeypatch.delenv("SUBSENTRY_IMAP_PASSWORD")
    assert "refused the token" in run("scan", server.url(user), "--token-command", "echo old", status=1).stderr
    assert "token command failed" in run("scan", server.url(user), "--token-command", "false", status=1).stderr
    run("scan", server.url(user), "--token-command", f"echo {dovecot.PASSWORD}")
    assert services(run) == ["Alpha"]


def test_outlook_is_not_asked_for_a_password(run):
    assert "--token-command" in run("scan", "imaps://me@example.org@outlook.office365.com", status=1).stderr


class Gmail(IMAPClient):
    """Dovecot, with Gmail's labels and its search by whole words."""

    labels = ((), ("\\Sent",), ("\\Draft",), ("\\Sent", "\\Inbox"))

    def has_capability(self, capability):
        return capability == "X-GM-EXT-1" or super().has_capability(capability)

    def search(self, criteria="ALL", charset=None):
        return [] if "TEXT" in criteria else super().search(criteria, charset)  # "Monatsrechnung" is no listed word.

    def get_gmail_labels(self, messages):
        return {uid: self.labels[uid - 1] for uid in messages}


def test_gmail_is_screened_here_and_what_the_user_sent_to_others_is_left_out(run, server, user, box, monkeypatch):
    for name in ("Received", "Sent", "Draft", "Selfie"):
        put(box, name, text="Ihre Monatsrechnung für das Abo\nGesamtbetrag: 9,99 € monatlich")
    monkeypatch.setattr("imapclient.IMAPClient", Gmail)
    run("scan", server.url(user))
    assert services(run) == ["Received", "Selfie"]


class NetEase(IMAPClient):
    is_named = False

    def id_(self, parameters=None):
        self.is_named = True
        return super().id_(parameters)

    def select_folder(self, folder, readonly=False):
        if not self.is_named:
            raise IMAPClientError("EXAMINE Unsafe Login")
        return super().select_folder(folder, readonly)


def test_netease_is_told_the_programs_name(run, server, user, box, monkeypatch):
    put(box, "Alpha")
    monkeypatch.setattr("imapclient.IMAPClient", NetEase)
    run("scan", server.url(user))
    assert services(run) == ["Alpha"]


class Yahoo(IMAPClient):
    def select_folder(self, folder, readonly=False):
        return super().select_folder(folder, readonly) | {b"EXISTS": 10_000}


def test_a_yahoo_folder_at_its_limit_is_named_once(run, server, user, box, monkeypatch):
    put(box, "Alpha")
    monkeypatch.setattr("imapclient.IMAPClient", Yahoo)
    monkeypatch.setattr(imap.mailbox, "YAHOO_HOST", "127.0.0.1")
    assert "export.imap.mail.yahoo.com" in run("scan", server.url(user), status=1).stderr
    run("scan", server.url(user))
    assert services(run) == ["Alpha"]
