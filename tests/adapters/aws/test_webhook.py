import base64
import io
import json

import pytest
from botocore.exceptions import ClientError
from openpyxl import Workbook

from tests.adapters.aws.stack import HOST, sample_event
from tests.chat import Chat
from tests.evidence import charges


def failing(stack, operation, code, status):
    def fail(name):
        if name == operation:
            stack.before_call = None
            raise ClientError({"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}, name)

    stack.before_call = fail


def test_a_wrong_secret_gets_nothing_and_changes_nothing(stack):
    body = json.dumps(stack.server.say(1, "/start"))
    for secret in (None, "", "wrong", "s3cret ", "ünïcode"):
        assert stack.request("POST", "/telegram", body, secret)["statusCode"] == 403
    assert stack.items() == stack.server.messages(1) == []


def test_the_first_sender_does_not_become_the_owner(stack):
    assert "private" in Chat(stack, 2).say("/start") and stack.items() == []


def test_what_no_retry_could_mend_is_acknowledged(stack, owner):
    for body in (None, "", "{", "[]", '{"update_id": 5, "poll": {}}'):
        assert stack.request("POST", "/telegram", body, stack.secret)["statusCode"] == 200
    failing(stack, "Query", "AccessDeniedException", 400)
    assert "went wrong" in owner.say("/list")


def test_a_passing_fault_is_retried_and_a_repeat_is_harmless(stack, owner):
    update = stack.server.say(1, "trial: Netflix, 14 days")
    failing(stack, "PutObject", "SlowDown", 503)
    told = owner.after(lambda: [stack.post(update) for _ in range(3)] == [503, 200, 200] or pytest.fail("statuses"))
    assert told.count("Saved.") == len(owner.rows()) == 1


def test_a_base64_body_is_read(stack, owner):
    event = sample_event("telegram-message") | {"headers": {"x-telegram-bot-api-secret-token": stack.secret}}
    event |= {
        "body": base64.b64encode(json.dumps(stack.server.say(1, "我的试用")).encode()).decode(),
        "isBase64Encoded": True,
    }
    assert "试用" in owner.after(lambda: stack.invoke("telegram_webhook", event))


def test_a_link_opens_only_its_own_users_data_until_it_is_revoked(stack, owner):
    (source,) = charges("2026-02-20", period="P1M")
    friend = Chat(stack, 2)
    friend.say("/start " + owner.has([source]).say("/invite").rpartition("start=")[2])
    mine, theirs = (chat.say("/calendar").rpartition(f"{HOST}/calendar/")[2] for chat in (owner, friend))
    paths = [
        f"/source/{mine}/{source.id}",
        f"/calendar/{mine}",
        f"/source/{theirs}/{source.id}",
        f"/source/{mine}/..",
        "/calendar/x",
    ]
    assert [stack.request("GET", path)["statusCode"] for path in paths] == [200, 200, 404, 404, 404]
    assert "Acme renews" in stack.request("GET", paths[1])["body"]
    owner.press("Revoke")
    assert {stack.request("GET", path)["statusCode"] for path in paths} == {404}


def test_the_link_to_a_spreadsheet_shows_its_rows(stack, owner):
    book, saved = Workbook(), io.BytesIO()
    book.active.append(["Service", "Price", "Currency", "Period"])
    book.active.append(["Acme", 9.5, "EUR", "monthly"])
    book.save(saved)
    owner.upload("plans.xlsx", saved.getvalue())
    token = owner.say("/calendar").rpartition(f"{HOST}/calendar/")[2]
    (source,) = owner.account.sources()
    assert "Acme    9.5    EUR    monthly" in stack.request("GET", f"/source/{token}/{source.id}")["body"]
