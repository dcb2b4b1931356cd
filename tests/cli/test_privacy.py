"""Who can read the data on a laptop, what is left after `/delete`, and what `serve` logs."""

import logging
import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from subsentry.adapters import imap
from subsentry.adapters.local.home import DATABASE, open_home
from subsentry.adapters.local.sqlite import SqliteStore
from tests.jobs.faults import receipt
from tests.jobs.serving import Served


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_everything_written_is_for_its_owner_only(run, tmp_path, usual_umask):
    Path("r.eml").write_bytes(receipt("4 Mar 2026"))
    Path(".all.zip.part").write_text("left by an earlier run")
    run("scan", "r.eml", "--out", "deep/out")
    for words in (("export", "all.zip"), ("restore", "all.zip", "--home", "other/home"), ("say", "/export")):
        run(*words)
    Path("r.eml").unlink()
    _held_open = open_home(Path("home")).owner()  # The write-ahead log exists only while the store is open.
    modes = {path: stat.S_IMODE(path.stat().st_mode) for path in Path().rglob("*")}
    assert {".xlsx", ".eml", ".ics", ".zip", ".sqlite3", ".sqlite3-wal"} <= {path.suffix for path in modes}
    assert not {path: oct(mode) for path, mode in modes.items() if mode & 0o077}


def test_no_byte_of_an_erased_user_is_left_while_serve_still_runs(tmp_path, telegram):
    served = Served(tmp_path, telegram)
    owner, friend = served.join_as_owner(), served.join(7_654_321)
    for chat, name in [(owner, "Acme"), (friend, "Hushly")] * 6:  # Enough to split pages that both are on.
        chat.upload("r.eml", receipt("4 Mar 2026", f"${len(telegram.messages(chat.number))}.99", name))
    friend.say("trial: Hushly Plus, 2 days")
    user = friend.account.user
    (tmp_path / "users" / user / "sources" / ".killed.part").write_text("Hushly")
    friend.say("/delete")
    assert "erased" in friend.say("yes")

    left = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()).lower()
    assert b"acme" in left and b"hushly" not in left and b"7654321" not in left
    assert not list(tmp_path.rglob(user))
    with closing(sqlite3.connect(tmp_path / DATABASE)) as database:
        rows = database.execute("SELECT * FROM records").fetchall()
    assert {(key, expires is None) for place, key, text, expires in rows if user in place + key + text} == {
        ("claim", False)
    }


def test_the_next_command_finishes_an_erasure_that_was_cut_short(run, monkeypatch):
    def fail(store, partition, key):
        raise sqlite3.OperationalError("disk I/O error")

    run("say", "trial: Hushly, 14 days")
    run("say", "/delete")
    with monkeypatch.context() as patch:
        patch.setattr(SqliteStore, "delete", fail)
        run("say", "yes", status=1)
    assert run("list", "--json").stdout.strip() == "[]"
    assert not [path for path in Path("home").rglob("*") if path.is_file() and b"Hushly" in path.read_bytes()]


def test_serve_does_not_read_the_mailbox_of_an_owner_who_left(tmp_path, telegram, monkeypatch):
    def connect(*login):
        logins.append(login)
        raise TimeoutError

    logins = []
    monkeypatch.setattr(imap, "connect", connect)
    monkeypatch.setattr("subsentry.cli.serve.MAIL_SECONDS", 0)
    served = Served(tmp_path, telegram, login=("address", "password"))
    owner = served.join_as_owner()
    owner.say("/delete")
    owner.say("yes")
    before = len(logins)
    served.round()
    assert len(logins) == before > 0


def test_serves_log_holds_no_secret_and_no_mail_even_when_errors_quote_them(tmp_path, telegram, caplog, monkeypatch):
    def choke(store, partition, prefix="", query=SqliteStore.query):
        if prefix:
            raise ValueError(" ".join(secrets))
        return query(store, partition)

    caplog.set_level(logging.DEBUG)
    owner = Served(tmp_path, telegram).join_as_owner()
    secrets = ["Hushly", "73.21", owner.say("/invite").rpartition("=")[2], telegram.token]
    for faults in (["drop"], ["500"], ["400", "400"], []):
        for fault in faults:
            telegram.fail_next("sendMessage", fault)
        owner.upload("Hushly.eml", receipt("4 Mar 2026", "$73.21", "Hushly"))
    monkeypatch.setattr(SqliteStore, "query", choke)
    owner.say("why Hushly")
    Served(tmp_path, telegram, on="2026-03-31").round()
    assert all(
        words in caplog.text for words in ("Unreachable", "Rejected", "handled: ValueError", "retried: ValueError")
    )
    # What Telegram says of a refused message can quote it.
    assert not [secret for secret in [*secrets, "parse entities"] if secret in caplog.text]
