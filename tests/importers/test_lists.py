import io
import json
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook

from subsentry.i18n.translator import LANGUAGES
from subsentry.importers.lists.own import FILLERS
from subsentry.jobs.mail.ingest import readings_of
from subsentry.model import Kind, Settings
from subsentry.reading import Unreadable
from subsentry.reports.wording import CATEGORIES

HEADER = "Name,Price,Period,Next renewal\n"
WALLOS = (
    "Name,Payment Cycle,Next Payment,Renewal,Category,Payment Method,Paid By,Price,Notes,URL,State,"
    "Notifications,Cancellation Date,Active\n"
)


def read(data, name="list.csv", **settings):
    readings = readings_of(data.encode() if isinstance(data, str) else data, name, Settings(**settings))
    return readings[0].findings, [str(problem) for reading in readings for problem in reading.problems]


def rows(data, name="list.csv", **settings):
    findings, problems = read(data, name, **settings)
    assert not problems
    return [f"{f.service}|{f.price}|{f.period}|{f.next_date}" for f in findings]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (HEADER + "Acme,€9.99,Monthly,2026-04-03", "utf-8-sig"),
        ("My list\n\n\tService\tCost per month (EUR)\tRenews\n\tAcme\t9.99\t3 Apr 2026\n\tTotal\t9.99\t", "utf-16"),
        ("sep=;\nAnbieter;Preis;Intervall;Nächste Zahlung\nAcme;9,99 €;monatlich;03.04.26\nSumme;9,99 €;;", "cp1252"),
        ("Abonnement;Prix (€);Fréquence;Prochain prélèvement\nAcme;9,99;Mensuel;03/04/2026", "cp1252"),
        ("Servicio|Precio|Moneda|Periodo|Último pago\nAcme|9,99|eur|Mensual|03/03/2026", "utf-8"),
        ("服务名称,价格,币种,周期,下次续费\nAcme,9.99,EUR,每月,2026年4月3日", "gb18030"),
        ("サービス名,月額,通貨,次回更新日\nAcme,9.99,EUR,2026/4/3", "cp932"),
        ("App,Cost,Start date,Status\nAcme,€9.99/month,2026-03-03,Active\nOld,€1/month,2026-03-03,Cancelled", "utf-8"),
    ],
)
def test_a_list_reads_alike_however_it_was_saved(text, encoding):
    assert rows(text.encode(encoding)) == ["Acme|9.99 EUR|P1M|2026-04-03"]


def test_a_workbook_gives_its_real_dates_and_currency_formats_from_any_sheet():
    book = Workbook()
    book.active.append(["Shopping"])
    sheet = book.create_sheet()
    sheet.append(["Service", "Price", "Billing cycle", "Renewal", "Notice (days)"])
    sheet.append(["Acme", 1.234, "Year", date(2026, 4, 3), 30])
    sheet["B2"].number_format = "#,##0.00\\ [$€-407]"
    book.save(file := io.BytesIO())
    assert rows(file.getvalue(), "list.xlsx") == ["Acme|1.23 EUR|P1Y|2026-04-03"]
    assert str(read(file.getvalue(), "list.xlsx")[0][0].notice) == "P30D"


@pytest.mark.parametrize(
    ("other", "zone", "day"),
    [("04/30/2026", "Europe/London", "03-04"), ("", "Europe/London", "04-03"), ("", "America/Chicago", "03-04")],
)
def test_the_file_and_then_the_zone_settle_the_order_of_day_and_month(other, zone, day):
    assert rows(f"{HEADER}A,€1,yearly,03/04/2026\nB,€1,yearly,{other}", timezone=zone)[0].endswith(day)


def test_a_date_that_nothing_settles_is_unknown_and_reported():
    [finding], [problem] = read(HEADER + "Acme,€1,yearly,03/04/2026")
    assert finding.next_date is None
    assert "Line 2" in problem and "03/04/2026" in problem


def test_a_bare_sign_takes_the_home_currency_only_if_it_fits():
    text = HEADER + "A,$5,yearly,\nB,$6,yearly,"
    assert rows(text, home_currency="CAD")[0] == "A|5.00 CAD|P1Y|None"
    findings, [problem] = read(text, home_currency="EUR")
    assert [finding.price for finding in findings] == [None, None]
    assert "subsentry settings currency USD" in problem


def test_an_unquoted_decimal_comma_is_reported_rather_than_misread():
    findings, [problem] = read(HEADER + "Acme,€9,99,monthly,2026-04-03")
    assert not findings and "Line 2" in problem


def test_wallos_rows_survive_commas_line_breaks_and_escapes():
    text = WALLOS + (
        "R&amp;B, home,Every 3 Months,2026-04-03,Manual,,PayPal,Me,€30,one, two\nthree,x?a,b,Enabled,Disabled,,Yes\n"
        "Old,Monthly,2026-04-03,Automatic,,,Me,€1,,,Disabled,Disabled,,No\n"
        "Once,One-time,2026-04-03,Manual,,,Me,€1,,,Enabled,Disabled,,Yes\n"
        "Acme,Yearly,2026-05-01,Automatic,,,Me,€5,,,Enabled,Enabled,2026-04-01,Yes\n"
    )
    assert rows(text) == ["R&B, home|30.00 EUR|P3M|2026-04-03", "Acme|5.00 EUR|P1Y|2026-05-01"]
    assert [(f.auto_renews, f.via) for f in read(text)[0]] == [(False, "PayPal"), (True, None)]


@pytest.mark.parametrize("wrap", [list, lambda items: {"success": True, "subscriptions": items}])
def test_wallos_json_without_a_cycle_has_no_period(wrap):
    item = {"Name": "A&amp;B", "Next Payment": "2026-04-03", "Paid By": "", "Price": "£4", "Notes": "", "State": ""}
    assert rows(json.dumps(wrap([item])), "export.json") == ["A&B|4.00 GBP|None|2026-04-03"]


def test_subtrackr_multiplies_its_schedule():
    text = "ID,Name,Cost,Currency,Schedule,Schedule Interval,Status,Start Date,Renewal Date\n"
    assert rows(text + "1,Acme,9,USD,Monthly,2,Active,2025-01-01,2026-04-03") == ["Acme|9.00 USD|P2M|2026-04-03"]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Email,Phone\nAnn,a@example.com,1",
        "Item,Monthly cost\nRent,900\nFood,300",
        "Product,Price,Quantity\nBolt,0.10,500",
        "Name,Due date,Status\nPaint the fence,2026-04-03,Open",
    ],
)
def test_other_tables_are_refused(text):
    with pytest.raises(Unreadable, match="neither a list"):
        readings_of(text.encode(), "table.csv", Settings())


def test_a_list_without_names_says_which_columns_it_needs():
    assert "Name, Price" in read("Price,Period,Next renewal\n€1,monthly,2026-04-03")[1][0]


def test_limits_are_named():
    with pytest.raises(Unreadable, match="1000"):
        read(HEADER + "Acme,,,2026-04-03\n" * 1001)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", bytes(101 * 2**20))
    with pytest.raises(Unreadable, match="100 MB"):
        read(file.getvalue(), "list.xlsx")


def listed(run):
    listing = json.loads(run("list", "--json").stdout)
    return listing["subscriptions"] if isinstance(listing, dict) else listing


def test_a_resaved_copy_adds_no_rows(run, tmp_path):
    text = HEADER + "Acme,€5,monthly,2026-04-03\nAcme,€50,yearly,2026-06-01\nGym,€9,monthly,\nGym,€9,monthly,\n"
    (tmp_path / "a.csv").write_text(text)
    (tmp_path / "b.csv").write_text(text.replace(",", ";"), "utf-16")
    for name in ("a.csv", "a.csv", "b.csv"):
        run("scan", name)
        assert len(listed(run)) == 4


def test_a_plan_paid_on_the_31st_keeps_its_day(run, tmp_path):
    (tmp_path / "a.csv").write_text("Name,Price,Period,Start date\nAcme,€5,monthly,2026-01-31")
    run("scan", "a.csv")
    assert "2026-03-31" in json.dumps(listed(run))


@pytest.mark.parametrize("language", LANGUAGES)
def test_our_own_workbook_reads_back(run, tmp_path, language):
    (tmp_path / "a.csv").write_text(
        "Name,Price,Period,Next renewal,Status,Notice,Via,Auto-renews\n"
        "Netflix,9.99 USD,half-yearly,2026-04-03,,1 month,Apple,yes\nAcme,JPY 1200,every 2 weeks,2026-03-25,trial,,,\n"
        "Gym,,,,active,,,no\nPaper,€30,quarterly,2026-05-01,,,,\n"
    )
    run("settings", "language", language)
    run("scan", "a.csv")
    data = next(tmp_path.rglob("subscriptions-*.xlsx")).read_bytes()
    assert sorted(rows(data, "own.xlsx")) == sorted(rows((tmp_path / "a.csv").read_bytes()))
    found = {finding.service: finding for finding in read(data, "own.xlsx")[0]}
    netflix = found["Netflix"]
    assert (netflix.via, netflix.plan, str(netflix.notice), netflix.auto_renews) == ("Apple", None, "P1M", True)
    assert found["Acme"].kind is Kind.TRIAL


def test_a_lapsed_row_of_our_own_workbook_is_left_out():
    header = "Vendor,What for,Amount,Period,Last charge,Next renewal,Auto-renews,Notice period,Status\n"
    line = "{},Subscription,9.00 EUR,Monthly,2025-01-01,UNKNOWN,Not stated,Not stated,{}\n"
    assert rows(header + line.format("A", "Lapsed?") + line.format("B", "Keep")) == ["B|9.00 EUR|P1M|None"]


def test_no_category_of_the_workbook_is_taken_for_a_plan():
    assert {phrase.text for phrase in CATEGORIES.values()} <= set(map(str.strip, FILLERS.split(",")))


@pytest.mark.parametrize("price", ["#DIV/0!", "=B2", "2k", "5-10", "$5"])
def test_a_doubtful_price_is_unknown_and_reported(price):
    text = f"Name,Price,Currency,Period\nAcme,{price},EUR,monthly"
    [finding], [problem] = read(text, home_currency="USD")
    assert finding.price is None and price in problem


def test_a_price_in_scientific_format_is_read():
    assert rows(HEADER + "Acme,8.25E+01,yearly,", home_currency="EUR") == ["Acme|82.50 EUR|P1Y|None"]


def test_a_line_without_a_name_is_reported_and_the_rest_imported(run, tmp_path):
    (tmp_path / "a.csv").write_text(HEADER + ",€5,monthly,2026-04-03\nAcme,€5,monthly,2026-04-03\n,€10,,")
    assert run("scan", "a.csv", status=1).output.count("has no name") == 1
    assert len(listed(run)) == 1


def test_wallos_is_known_with_its_titles_in_capitals():
    line = "AT&amp;T,Monthly,2026-04-03,Automatic,Phone,Card,Jo,€9.99,,,Enabled,Enabled,,Yes"
    assert rows(WALLOS.upper() + line) == ["AT&T|9.99 EUR|P1M|2026-04-03"]


def test_a_note_ends_a_plan_only_when_it_says_nothing_else():
    notes = {"Acme": "CANCELLED June 26", "Bolt": "cancelled?", "Crane": "Expired card", "Dune": "cancelled"}
    lines = "".join(f"{name},€9.99,Monthly,2026-04-03,{note}\n" for name, note in notes.items())
    assert [row.partition("|")[0] for row in rows(HEADER.replace("\n", ",Notes\n") + lines)] == ["Bolt", "Crane"]
