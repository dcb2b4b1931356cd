"""What format 1 stored must open for good. When a test here fails, mend the code and leave the fixture alone."""

import hashlib
import json
import shutil
from pathlib import Path

import boto3
import pytest
from moto import mock_aws

from subsentry.adapters.aws.dynamodb import DynamoStore
from subsentry.adapters.local.folder import Folder
from subsentry.adapters.local.home import open_home
from subsentry.bot.memory import Question, Target
from subsentry.jobs.backup import PORTABLE, restore
from subsentry.jobs.chat.converse import Opening
from subsentry.jobs.mail.mailbox import Cursor, SavedDraft
from subsentry.jobs.mail.ses import MailCount
from subsentry.jobs.send import Told
from subsentry.ledger.alerts import due_alerts
from subsentry.model import Profile
from subsentry.storage.records import decode, encode
from subsentry.storage.users import Users
from tests.chat import Bot, Chat
from tests.evidence import noon

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"
NOW = noon("2026-03-10")
KINDS = PORTABLE | {
    "profile": Profile,
    "button": Target,
    "question": Question,
    "turn": Opening,
    "mails": MailCount,
    "imap": Cursor,
    "draft": SavedDraft,
    "told": Told,
}


@pytest.fixture
def sqlite(tmp_path):
    return open_home(shutil.copytree(FIXTURE / "home", tmp_path / "home"), "UTC")


@pytest.fixture
def dynamodb(tmp_path):
    with mock_aws():
        client = boto3.client("dynamodb")
        client.create_table(
            TableName="table",
            BillingMode="PAY_PER_REQUEST",
            AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in ("pk", "sk")],
            KeySchema=[{"AttributeName": "pk", "KeyType": "HASH"}, {"AttributeName": "sk", "KeyType": "RANGE"}],
        )
        lines = (FIXTURE / "dynamodb.jsonl").read_text().splitlines()
        client.batch_write_item(RequestItems={"table": [{"PutRequest": {"Item": json.loads(one)}} for one in lines]})
        yield Users(DynamoStore(client, "table"), Folder(tmp_path), "UTC")


@pytest.fixture
def export(users):
    with (FIXTURE / "export.zip").open("rb") as file:
        restore(users.owner(), file)
    return users


@pytest.fixture(params=["sqlite", "dynamodb", "export"])
def owner(request):
    owner = request.getfixturevalue(request.param).owner()
    yield owner
    assert not owner.damaged


def test_it_gives_the_same_subscriptions(owner):
    ledger = owner.ledger(NOW)
    assert [
        (row.service, row.state, str(row.price), str(row.period), str(row.renewal.next)) for row in ledger.rows
    ] == [
        ("Blog", "active", "9.99 USD", "P1M", "2026-03-14"),
        ("Netflix", "trial", "None", "None", "2026-03-15"),
        ("Ledgerly", "active", "120.00 EUR", "P1Y", "2026-03-25"),
        ("Gym", "active", "30.00 EUR", "P1M", "2026-03-28"),
        ("Tunebox", "cancelled", "4.50 GBP", "P1M", "None"),
    ]
    assert [row.service for row in ledger.rows if row.kept] == ["Gym"]
    assert [row.service for row in ledger.ignored] == ["Papertrail"]
    assert (owner.settings.timezone, owner.settings.home_currency) == ("Europe/Berlin", "EUR")


def test_it_holds_the_same_decisions(owner):
    assert [(decision.verb, decision.row and decision.row.vendor) for decision in owner.decisions()] == [
        ("add", "netflix"),
        ("add", "gym"),
        ("fix", "acme"),
        ("keep", "gym"),
        ("ignore", "papertrail"),
        ("ignore", "tunebox"),
        ("undo", None),
        ("cancelled", "tunebox"),
        ("snooze", "netflix"),
    ]


def test_what_was_sent_is_not_sent_again_and_the_snoozed_warning_is(owner):
    def due(on):
        return [alert.row.service for alert in due_alerts(owner.ledger(noon(on)), owner.marks(), owner.profile)]

    assert [(mark.row.vendor, mark.topic, str(mark.day), mark.threshold) for mark in owner.marks()] == [
        ("acme", "renewal", "2026-03-14", 5),
        ("netflix", "trial", "2026-03-15", 5),
        ("ledgerly", "renewal", "2026-03-25", 30),
    ]
    assert (due("2026-03-10"), due("2026-03-11")) == ([], ["Netflix"])


def test_every_field_of_every_kind_of_record_is_still_read(sqlite):
    records = [(key.partition("#")[0], text) for key, text in sqlite.store.query(sqlite.owner().partition)]
    assert {kind for kind, _text in records} == {*KINDS, "damaged"} - {"statement"}  # Added since.
    for kind, text in (record for record in records if record[0] in KINDS):
        assert json.loads(encode(decode(KINDS[kind], text))) | {"format": 1} == json.loads(text)


@pytest.mark.parametrize("home", ["sqlite", "export"])
def test_each_source_has_its_document(request, home):
    owner = request.getfixturevalue(home).owner()
    assert [hashlib.sha256(owner.raw(source)).hexdigest() == source.id for source in owner.sources()] == [True] * 8


@pytest.mark.parametrize("home", ["sqlite", "dynamodb"])
def test_the_chat_the_tokens_and_the_open_question_still_work(request, home, telegram):
    users = request.getfixturevalue(home)
    owner = users.owner()
    found = [users.find(kind, getattr(owner.profile, kind)).user for kind in ("chat", "address", "link_token")]
    assert found == users.everyone() * 3 == [owner.user] * 3
    update = telegram.say(1, "14 days") | {"update_id": 5000}  # The fixture remembers those from 1000 as done.
    chat = Chat(Bot(users, telegram), 1).on("2026-03-10")
    assert "The Spotify trial ends on Tue 24 Mar 2026" in chat.after(lambda: chat.bot.deliver(update))
