import json
import zipfile
from pathlib import Path

import pytest

from tests.builders import mail


@pytest.fixture
def used(run):
    Path("r.eml").write_bytes(mail("Thanks for paying for your monthly subscription.\nTotal: $9.99"))
    run("scan", "r.eml")
    run("say", "trial: Netflix, 14 days")
    run("say", "fix Acme name Blog")
    run("settings", "notice", "45")
    assert "Netflix" in run("check", on="2026-03-30").stdout


def rows(run, *home):
    return [
        row | {"source": Path(row["source"]).read_bytes()} for row in json.loads(run("list", "--json", *home).stdout)
    ]


def test_an_export_restores_whole_and_a_second_restore_adds_nothing(run, used):
    run("export", "all.zip")
    run("restore", "all.zip", "--home", "other")
    assert rows(run, "--home", "other") == rows(run)
    assert run("settings", "notice", "--home", "other").stdout == "45\n"
    assert run("check", "--home", "other", on="2026-03-30").stdout == "HEARTBEAT_OK\n"
    assert "added: 0" in run("restore", "all.zip", "--home", "other").stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"), [('"format": 1', '"format": 2', "newer Subsentry"), ('".eml"', '"/../x"', "not a whole")]
)
def test_an_export_that_cannot_be_trusted_adds_nothing(run, used, old, new, cause):
    run("export", "all.zip")
    with zipfile.ZipFile("all.zip") as good, zipfile.ZipFile("bad.zip", "w") as bad:
        bad.writestr("records.jsonl", good.read("records.jsonl").decode().replace(old, new))
    assert cause in run("restore", "bad.zip", "--home", "other", status=1).stderr
    assert rows(run, "--home", "other") == []


def test_reread_applies_todays_settings_and_keeps_decisions(run, used):
    run("settings", "currency", "CAD")
    assert "differently: 1" in run("reread", on="2026-04-20").stdout
    (blog,) = json.loads(run("list", "--json", on="2026-04-20").stdout)
    assert (blog["service"], blog["currency"]) == ("Blog", "CAD")
    assert "differently: 0" in run("reread", on="2026-04-20").stdout


def test_a_list_scanned_again_after_a_setting_gets_its_currency(run):
    Path("list.csv").write_text("Name,Price,Period,Next payment\nAcme,9.99,monthly,2026-04-09\n")
    run("scan", "list.csv", status=1)
    run("settings", "currency", "EUR")
    run("scan", "list.csv")
    assert [row["currency"] for row in rows(run)] == ["EUR"]


def test_what_could_not_be_done_fails_by_its_own_name(run):
    assert run("export", "absent/x.zip", status=1).stderr.startswith("absent: ")
    assert "does not name one statement" in run("statements", "--remove", "zz", status=1).stdout
