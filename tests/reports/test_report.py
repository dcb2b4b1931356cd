import email.policy
from dataclasses import replace
from decimal import Decimal
from email import message_from_bytes
from io import BytesIO

import openpyxl
import pytest

from subsentry.jobs.report import build_report
from subsentry.model import Settings
from subsentry.reports.drafts import Purpose, as_mail, draft_for
from tests.evidence import charges, finding, noon, notice, only_row, source

QUARTER = "2026-01-09 2026-02-09 2026-03-09"


@pytest.fixture
def report(account):
    def report(mail, **settings):
        account.update(lambda profile: replace(profile, settings=replace(profile.settings, **settings)))
        for one in mail:
            account.add_source(one, b"raw")
        return build_report(account, noon("2026-03-20"), lambda one: f"sources/{one.id}")

    return report


def book(report):
    return openpyxl.load_workbook(BytesIO(report.workbook))


def drafts(report):
    return {name: email.message_from_bytes(raw, policy=email.policy.default) for name, raw in report.drafts.items()}


def test_an_estimate_is_a_note_and_never_the_date(report):
    cell = book(report(charges("2026-03-09", period="P1M"))).worksheets[0]["F2"]
    assert (cell.value, "9 Apr 2026" in cell.comment.text) == ("UNKNOWN", True)


def test_hostile_text_stays_text_everywhere(report):
    name = "=1+1\x00\ufffe\ud800/../\r\nBcc: x@y.example"
    built = report(
        [source(finding("charge", "2026-03-09", name, price="5", period="P1M", recurring=True), label="R&D")]
    )
    cells = [cell for sheet in book(built) for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert book(built).worksheets[0].oddHeader.center.text.endswith("R&&D")
    ((file, draft),) = drafts(built).items()
    assert (file, draft["Bcc"], draft["Sensitivity"]) == (
        "cancel-1-1-bcc-x-y-example.eml",
        None,
        "Company-Confidential",
    )


def test_the_forecast_has_each_months_payments_and_a_chart(report):
    sheet = book(report(charges(QUARTER) + charges("2025-05-01", "100", "Vault", period="P1Y"))).worksheets[2]
    assert [[cell.value for cell in row] for row in sheet["A2:B4"]] == [
        ["Mar 2026", 0],
        ["Apr 2026", 9.99],
        ["May 2026", 109.99],
    ]
    assert len(sheet._charts) == 1


def test_a_converted_total_comes_with_its_rates_date(report):
    summary = report(charges(QUARTER) + charges(QUARTER, "5 EUR", "Radio"), home_currency="EUR").summary
    assert "5.00 EUR + 9.99 USD (about" in summary.sections[0].heading
    assert "ECB rates of" in summary.sections[0].heading


def test_a_row_with_no_source_is_dropped_and_named(report, account):
    lost = charges(QUARTER, service="Lost")
    report(lost)
    for one in lost:
        account.files.delete(account.path_of(one))
    built = report(charges(QUARTER))
    assert [row.service for row in built.contents.rows] == ["Acme"]
    assert "Dropped, because the source is missing: Lost." in built.summary.notes


def test_small_plans_are_left_out_and_counted(report):
    assert report(charges(QUARTER), minimum_yearly=Decimal(200)).summary.notes == [
        "1 plan is under your yearly minimum."
    ]


def test_each_draft_asks_for_what_its_row_needs(report):
    gym = notice("contract", "2025-07-01", "Gym", next_date="2026-07-01", term="P1Y", notice="P3M", account="M-77")
    recharged = [
        *charges(QUARTER, service="Again", contact="help@again.example"),
        notice("cancellation", "2026-02-20", "Again"),
    ]
    built = report([gym, *recharged, *charges(QUARTER), *charges(QUARTER, service="App", via="Apple")])
    mails = drafts(built)
    assert sorted(mails) == ["cancel-acme.eml", "refund-again.eml", "renegotiate-gym.eml"]
    assert (mails["refund-again.eml"]["To"], mails["cancel-acme.eml"]["To"]) == ("help@again.example", None)
    assert all(words in mails["renegotiate-gym.eml"].get_content() for words in ("M-77", "31 Mar 2026"))
    assert ("App", "No draft. Cancel it in the store (Apple).") in built.summary.sections[-1].items


def test_an_encoded_word_in_a_name_adds_no_header_to_a_draft():
    row = only_row(
        charges("2026-01-09 2026-02-09", service="Acme =?utf-8?q?=0D=0ABcc=3Ab=40x=2Eexample?="), "2026-03-01"
    )
    raw = as_mail(draft_for(row, Purpose.CANCEL, Settings()), noon("2026-03-01"))
    assert message_from_bytes(raw)["Bcc"] is None
