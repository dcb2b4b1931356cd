"""Which mail the model sees, what it costs, and what happens when it fails."""

from dataclasses import replace

import pytest

from subsentry.extraction.llm.ports import LlmError
from subsentry.jobs import llm
from subsentry.model import Reader
from tests.builders import mail
from tests.llm import PICTURE, FakeModel, LlmServer, said

TRIAL = mail("Your subscription is ours to pay for now. Ask us again after 14 days.", subject="Hello")
AS_A_TRIAL = said("trial", "ours to pay for now", "Acme", next_date=("P14D", "14 days"))
AS_A_CHARGE = said("charge", "monthly subscription", "Acme")


def receipt(month, **headers):
    text = f"Your monthly subscription is paid.\nInvoice number: A-10{month}\nTotal: $9.99"
    return mail(text, date=f"04 {month} 2025 10:00:00 +0000", **headers)


@pytest.fixture
def server(monkeypatch):
    with LlmServer(lambda text: {"findings": [AS_A_TRIAL if "Hello" in text else AS_A_CHARGE]}) as server:
        monkeypatch.setenv("SUBSENTRY_LLM", "openai:small")
        monkeypatch.setenv("SUBSENTRY_LLM_URL", server.url)
        yield server


@pytest.fixture
def scan(run, tmp_path):
    def scan(*mails):
        (folder := tmp_path / "mail").mkdir(exist_ok=True)
        for number, data in enumerate(mails):
            (folder / f"{number}.eml").write_bytes(data)
        return run("scan", folder, on="2026-03-05")

    return scan


@pytest.fixture
def model(bot, chat):
    bot.app = replace(bot.app, llm=FakeModel(AS_A_TRIAL))
    return bot.app.llm


def test_it_reads_a_senders_first_receipts_and_nothing_private(server, scan):
    others = [
        mail("See you at six.", subject="Dinner"),
        receipt("Dec", sender="b@b.example", sensitivity="Company-Confidential"),
    ]
    result = scan(*map(receipt, ["Jul", "Aug", "Sep", "Oct", "Nov"]), *others)
    assert len(server.requests) == 2 and "Calls to the language model: 2" in result.stderr


def test_no_mail_is_paid_for_twice_and_a_reread_without_it_keeps_what_it_read(server, scan, run, monkeypatch):
    assert "trial ends Wed 18 Mar" in scan(TRIAL).stdout
    scan(TRIAL)
    run("reread")
    monkeypatch.delenv("SUBSENTRY_LLM")
    run("reread")
    assert len(server.requests) == 1 and "Acme" in run("list", on="2026-03-05").stdout


@pytest.mark.parametrize("again", ["scan", "reread"])
def test_a_failure_falls_back_to_the_rules_and_is_tried_again(server, scan, run, again):
    server.replies = [(400, {})]
    result = scan(receipt("Dec"))
    assert "Acme" in result.stdout and "by the rules alone: 1" in result.stderr
    scan() if again == "scan" else run("reread")
    assert len(server.requests) == 2


def test_a_bad_key_is_tried_once(server, scan):
    server.replies = [(401, {})]
    assert "by the rules alone: 2" in scan(TRIAL, receipt("Dec")).stderr and len(server.requests) == 1


def test_calls_stop_at_the_daily_cap(server, scan, monkeypatch):
    monkeypatch.setattr(llm, "MAX_CALLS_A_DAY", 1)
    assert "calls are used up" in scan(TRIAL, receipt("Dec")).stderr and len(server.requests) == 1


def test_a_user_is_told_once_and_can_opt_out(chat, model):
    assert "/settings llm off" in chat.on("2026-03-05").upload("a.eml", TRIAL)
    assert chat.account.sources()[0].read_by is Reader.LLM
    assert "language model (" not in chat.say("/list") + chat.say("/settings llm off") + chat.upload(
        "b.eml", receipt("Dec")
    )
    assert len(model.prompts) == 1


def test_a_screenshot_counts_only_after_a_tap(chat, model):
    model.answer["findings"] = [
        said(
            "listing",
            name,
            name,
            price=(price, f"${price}"),
            period=("P1M", "Monthly"),
            next_date=("2024-03-20", "March 20"),
        )
        for name, price in [("Tidewatch", "4.99"), ("Pagefold", "2.50")]
    ]
    assert "Pagefold — 2.50 USD monthly, next Fri 20 Mar 2026" in chat.upload("screen.png", PICTURE)
    assert not chat.rows()
    chat.press("Save them")
    assert len(chat.rows()) == 2 and "Tidewatch" in chat.on("2026-04-16").check()


def test_a_picture_that_the_model_failed_on_gets_the_cause(chat, model):
    model.answer = LlmError("it timed out")
    assert "it timed out" in chat.upload("screen.png", PICTURE)


def test_without_a_model_a_picture_gets_a_line_on_what_to_send(chat):
    assert "copy the picture's text" in chat.upload("screen.png", PICTURE) and not chat.account.sources()
