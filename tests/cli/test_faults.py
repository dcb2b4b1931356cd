"""A kill, a full disk, a damaged record or a second process, on a laptop."""

import errno
import hashlib
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from subsentry.adapters.local import folder
from subsentry.adapters.local.home import DATABASE, open_home
from subsentry.adapters.local.sqlite import SqliteStore
from tests.jobs.faults import receipt
from tests.jobs.serving import Served

NAMES = [f"Vendor{letter}" for letter in "abcdefgh"]
# Says when the fourth source's file is written but not yet named, and waits there.
STALL = """
import pathlib, sys
replace, calls = pathlib.Path.replace, []
def stall(path, target):
    calls.append(target)
    if len(calls) == 4:
        print("stalled", flush=True)
        sys.stdin.readline()
    return replace(path, target)
pathlib.Path.replace = stall
"""
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))"


@pytest.fixture(autouse=True)
def mails(run):
    Path("mail").mkdir()
    for name in NAMES:
        Path(f"mail/{name}.eml").write_bytes(receipt("4 Mar 2026", name=name))


def scanning(prelude):
    program = f"{prelude}\nfrom subsentry.cli.main import main; main()"
    command = [sys.executable, "-B", "-c", program, "--home", "home", "--now", "2026-03-20T12:00:00Z", "scan", "mail"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, env=os.environ | {"TZ": "UTC"}, text=True, **pipes)


def whole_sources():
    """How many there are, having checked the database, and each file against its name and its record."""
    with closing(sqlite3.connect(Path("home", DATABASE))) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    account = open_home(Path("home")).owner()
    digests = {hashlib.sha256(account.files.get(path)).hexdigest(): path for path in account.files.list("users/")}
    files = {digest for digest, path in digests.items() if "/sources/" in path}
    assert all(Path(digests[digest]).stem == digest for digest in files)
    sources = account.sources()
    assert all(source.id in files and account.quotes(source) for source in sources)
    return len(sources)


def assert_that_the_next_scan_completes(run):
    assert 0 < whole_sources() < len(NAMES)
    run("scan", "mail")
    assert whole_sources() == len(json.loads(run("list", "--json").stdout)) == len(NAMES)


def test_a_killed_scan_leaves_the_store_whole(run):
    with scanning(STALL) as scan:
        assert scan.stdout.readline() == "stalled\n"
        scan.kill()
    assert scan.returncode == -signal.SIGKILL
    assert_that_the_next_scan_completes(run)


def test_a_disk_that_fills_during_a_scan_is_named_and_leaves_the_store_whole(run):
    with scanning(SMALL_DISK) as scan:
        said = scan.communicate()[1]
    assert scan.returncode == 1 and "home" in said and "Traceback" not in said
    assert_that_the_next_scan_completes(run)


def test_a_full_database_is_named_and_left_whole(run, monkeypatch):
    def open_small(store, path, open_store=SqliteStore.__init__):
        open_store(store, path)
        store._db.execute("PRAGMA max_page_count = 5")

    with monkeypatch.context() as patch:
        patch.setattr(SqliteStore, "__init__", open_small)
        assert "disk is full" in run("scan", "mail", status=1).stderr
    assert_that_the_next_scan_completes(run)


def test_a_file_that_does_not_fit_is_named_and_leaves_no_part(run, monkeypatch):
    def open_until_full(descriptor, mode, fdopen=os.fdopen):
        if len(list(Path("home").rglob("*.eml"))) < 3:
            return fdopen(descriptor, mode)
        os.close(descriptor)
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(folder.os, "fdopen", open_until_full)
        assert re.search(r"home/users/\S+: No space left", run("scan", "mail", status=1).stderr)
    assert not list(Path("home").rglob("*.part"))
    assert_that_the_next_scan_completes(run)


def test_the_bot_answers_during_a_scan_and_sees_what_it_stores(telegram):
    owner = Served(Path("home"), telegram).join_as_owner()
    with scanning(STALL) as scan:
        assert scan.stdout.readline() == "stalled\n"
        assert "Saved." in owner.say("trial: Netflix, 14 days")
        assert owner.say("/list").count("Vendor") == 3
        scan.communicate("\n")
        assert scan.returncode == 0 and owner.say("/list").count("Vendor") == len(NAMES)


def test_a_scan_that_an_erasure_overtakes_keeps_nothing(telegram):
    owner = Served(Path("home"), telegram).join_as_owner()
    with scanning(STALL) as scan:
        assert scan.stdout.readline() == "stalled\n"
        owner.say("/delete")
        assert "erased" in owner.say("yes")
        said = scan.communicate("\n")[1]
    assert scan.returncode == 1 and "erased while this ran" in said
    assert not list(Path("home/users").iterdir())


def test_a_damaged_record_is_named_by_each_command_until_reread_mends_it(run):
    run("scan", "mail")
    account = open_home(Path("home")).owner()
    account.store.put(account.partition, f"source#{account.sources()[0].id}", "{")
    assert run("check", on="2026-04-01", status=1).stdout.count("9.99 USD") == len(NAMES) - 1
    for command in ("list", "report", "export"):
        assert "subsentry reread" in run(command, status=1).stderr
    run("reread")
    assert len(json.loads(run("list", "--json").stdout)) == len(NAMES)


@pytest.mark.parametrize("text", ["{", '{"format": 2}'])
def test_serve_warns_the_others_when_the_owners_profile_will_not_open(telegram, caplog, text):
    served = Served(Path("home"), telegram)
    owner, friend = served.join_as_owner().account, served.join(2)
    friend.say("trial: Netflix, 14 days")
    owner.store.put(owner.partition, "profile", text)
    assert "EXPIRES IN 4 DAYS" in friend.after(Served(Path("home"), telegram, on="2026-03-30").round)
    assert owner.user in caplog.text and owner.store.get(owner.partition, "profile") == text
