"""A record that will not open costs no more than itself, and never goes unmentioned."""

import json
import zipfile
from io import BytesIO

import pytest

from subsentry.jobs.mail.reread import reread
from subsentry.jobs.serve_loop import ServeLoop
from subsentry.storage.records import NewerFormat
from tests.chat import Chat
from tests.jobs.faults import address_of, receipt

NOTICE = "Damaged records were left out (1)"


@pytest.fixture
def owner(cloud):
    owner = Chat(cloud, 1)
    owner.say("trial: Netflix, 14 days")
    owner.upload("r.eml", receipt())
    return owner


def damage(chat, service):
    account = chat.account
    (key,) = (f"source#{source.id}" for source in account.sources() if source.findings[0].service == service)
    account.store.put(account.partition, key, '{"format": 1, "findings": 7}')
    return key


@pytest.mark.parametrize("key", ["source#bad", "decision#bad", "mark#bad"])
def test_the_other_warnings_go_out_with_a_notice(owner, key):
    owner.account.store.put(owner.account.partition, key, "{")
    told = owner.on("2026-03-10").check()
    assert "Netflix — ends Sun 15 Mar" in told and NOTICE in told


def test_with_nothing_due_the_notice_comes_once(owner):
    damage(owner, "Netflix")
    assert NOTICE in owner.check()
    assert owner.on("2026-03-02").check() == ""


def test_no_answer_looks_complete(owner):
    damage(owner, "Acme")
    assert all(NOTICE in owner.say(text) for text in ("/list", "/check", "/report", "/export"))


def test_a_newer_format_stops_the_check_and_is_left_unharmed(owner):
    account = owner.account
    account.store.put(account.partition, "source#new", '{"format": 2}')
    with pytest.raises(NewerFormat):
        owner.on("2026-03-10").check()
    assert account.store.get(account.partition, "source#new") == '{"format": 2}' and not account.marks()


def test_damaged_bookkeeping_stops_nothing(cloud, owner):
    account, address = owner.account, address_of(owner)
    for key in ("question", "mails#2026-03-10"):
        account.store.put(account.partition, key, "{")
    account.store.put(f"lease#{account.user}", "claim", "{")
    assert "Netflix" in owner.on("2026-03-10").check() and "Netflix" in owner.say("/trials")
    assert "New subscription" in owner.after(cloud.mailing(receipt(name="Beta"), address))


def test_an_export_holds_only_the_sources_that_open(owner):
    key = damage(owner, "Acme")
    owner.say("/export")
    export = zipfile.ZipFile(BytesIO(owner.server.documents(1)[0][1]))
    keys = [json.loads(line)["key"] for line in export.read("records.jsonl").splitlines()]
    assert key not in keys and sum(one.startswith("source#") for one in keys) == 1
    assert not [name for name in export.namelist() if name.endswith(".eml")]


def test_sending_the_mail_again_mends_its_record(owner):
    damage(owner, "Acme")
    assert NOTICE not in owner.upload("r.eml", receipt())
    assert {row.service for row in owner.rows()} == {"Acme", "Netflix"}


def test_reread_mends_what_it_can_and_sets_the_rest_aside(owner):
    typed, _mailed, lost = damage(owner, "Netflix"), damage(owner, "Acme"), []
    account = owner.account
    assert reread(account, owner.bot.now, pytest.fail, lost.append) == 1
    assert lost == [typed] and account.store.get(account.partition, f"damaged#{typed}")
    assert [row.service for row in owner.rows()] == ["Acme"] and "Damaged" not in owner.say("/list")


def test_serve_logs_the_damaged_key(owner, caplog):
    key = damage(owner, "Acme")
    ServeLoop(owner.bot.app).check_whoever_is_due()
    assert [record.levelname for record in caplog.records if key in record.getMessage()] == ["ERROR"]


def test_a_user_whose_profile_is_damaged_can_still_erase_everything(cloud, owner):
    user = owner.account.user
    cloud.store.put(f"user#{user}", "profile", "{")
    owner.say("/delete")
    assert "erased" in owner.say("yes")
    assert not list(cloud.store.query(f"user#{user}")) and not list(cloud.bucket.list("users/"))
