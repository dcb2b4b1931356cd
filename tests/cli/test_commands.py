import json
from pathlib import Path

import openpyxl
import pytest

from tests.builders import mail


@pytest.fixture
def inbox(tmp_path):
    folder = tmp_path / "inbox"
    folder.mkdir()
    for month in ("Jan", "Feb", "Mar"):
        text = "Thank you for your subscription payment.\nTotal: $9.99"
        (folder / f"{month}.eml").write_bytes(mail(text, date=f"9 {month} 2026 10:00:00 +0000"))
    return folder


@pytest.mark.parametrize("on", ["2026-12-25", "2027-03-31", "2028-02-29"])
def test_the_demo_shows_the_range_on_any_day_and_stores_nothing(run, on):
    path = run("demo", on=on).stdout.splitlines()[-1].removeprefix("Workbook: ")
    rows = list(openpyxl.load_workbook(path).worksheets[0].iter_rows(min_row=2))
    assert len(rows) == 15
    assert {row[8].value for row in rows} == {"Keep", "Review", "Likely waste", "Lapsed?"}
    assert not Path("home").exists()


def test_an_unreadable_file_is_named_and_the_rest_is_read(run, inbox):
    (inbox / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    result = run("scan", inbox, "missing.eml", status=1)
    assert "broken.pdf: " in result.stderr and "missing.eml: There is no such file" in result.stderr
    assert result.stdout.startswith("Partial run: 2 files could not be read in full.") and "Acme" in result.stdout
    assert run("report").stdout.startswith("Partial run")


def test_scanning_again_with_the_report_inside_adds_nothing(run, inbox):
    for _ in range(2):
        run("scan", inbox, "--out", inbox / "out")
    (row,) = json.loads(run("list", "--json").stdout)
    assert (row["charges"], row["next_renewal"], Path(row["source"]).exists()) == (3, "2026-04-09", True)


def test_a_stale_draft_goes_but_an_edited_one_stays(run, inbox):
    run("scan", inbox)
    (draft,) = Path("subsentry-report/drafts").glob("*.eml")
    run("report", on="2026-09-01")
    assert not draft.exists()
    run("report")
    draft.write_text("my own words")
    run("report")
    run("report", on="2026-09-01")
    assert draft.read_text() == "my own words"


def test_still_paying_is_asked_once(run, inbox):
    assert "Still paying?" in run("scan", inbox, on="2026-09-01").stdout
    assert "Still paying?" not in run("scan", inbox, on="2026-09-01").stdout


def test_the_lookback_bounds_a_scan(run, inbox):
    run("settings", "lookback", "1")
    run("scan", inbox)
    assert json.loads(run("list", "--json").stdout)[0]["charges"] == 1


def test_parse_explains_and_stores_nothing(run, inbox):
    assert "“Total: $9.99”" in run("parse", inbox / "Jan.eml", "--explain").stdout
    assert not Path("home").exists()


def test_list_is_a_table(run, inbox):
    run("scan", inbox)
    assert run("list").stdout.splitlines()[2].split() == "Acme 9.99 USD monthly 2026-03-09 2026-04-09 Keep".split()


@pytest.mark.parametrize(
    ("name", "typed", "shown"),
    [("timezone", "new york", "America/New_York"), ("timezone", "UTC+8", "Etc/GMT-8"), ("currency", "eur", "EUR")],
)
def test_a_setting_is_taken_as_people_type_it(run, name, typed, shown):
    run("settings", name, typed)
    assert shown in run("settings").stdout


@pytest.mark.parametrize(("name", "value"), [("hour", "25"), ("colour", "red"), ("timezone", "../x"), ("review", "-3")])
def test_a_bad_setting_is_wrong_usage(run, name, value):
    assert "“" in run("settings", name, value, status=2).stderr


def test_a_damaged_store_is_named(run):
    Path("home").mkdir()
    Path("home/subsentry.sqlite3").write_text("not a database, " * 100)
    assert "cannot be used" in run("list", status=1).stderr
