import logging
import traceback
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from subsentry.adapters.telegram import Telegram, parse_update, transport
from subsentry.adapters.telegram.parts import split
from subsentry.jobs.ports import Blocked, Rejected, Unreachable
from subsentry.model import Block, Button, Span
from tests.telegram_server import parse_html


@pytest.fixture
def client(telegram):
    return Telegram(telegram.token, telegram.url, sleep=lambda seconds: None)


def block(*lines, **options):
    return Block([[Span(line)] for line in lines], **options)


def texts(telegram):
    return [message.text for message in telegram.messages(1)]


def test_text_stays_text_and_only_web_links_are_links(telegram, client):
    url = 'https://shop.example/?a=1&b="2"'
    line = [Span("<b>&amp;", bold=True), Span("x", url=url), Span("y", url="tg://user?id=1"), Span("\ud800")]
    client.send(1, [Block([line]), block("joined", joined=True), block("apart")])
    assert texts(telegram) == ["<b>&amp;xy\ufffd\njoined\n\napart"]
    assert telegram.messages(1)[0].links == [url]


@pytest.mark.parametrize(
    ("span", "keys"),
    [
        (Span("😀" * 100), 1),
        (Span("a", bold=True), 0),
        (Span("a", url="https://a.example/" + "x" * 900), 0),
        (Span("a"), 4),
    ],
)
def test_each_part_carries_whole_blocks_with_their_buttons(telegram, client, span, keys):
    blocks = [Block([[span], [Span(f"#{n}")]], [[Button("Keep", str(n))] * keys]) for n in range(120)]
    told = []
    client.send(1, blocks, told.append)
    assert len(told) > 1 and [each for part in told for each in part] == blocks
    for message, part in zip(telegram.messages(1), told, strict=True):
        assert message.text.count("#") == len(part)
        assert message.buttons == [[("Keep", str(blocks.index(each)))] * keys for each in part if keys]


@pytest.mark.parametrize("body", [block("b" * 900), block("b" * 4095), block(*["b" * 50] * 200)])
def test_a_heading_never_ends_a_part(telegram, client, body):
    client.send(1, [block("a" * 3400), block("Heading", heading=True), body])
    assert any("Heading\n\nb" in text for text in texts(telegram))


spans = st.builds(
    Span,
    st.builds(str.__mul__, st.text("a &<😀\n", max_size=4), st.sampled_from([1, 200, 2000])),
    st.booleans(),
    st.booleans(),
    st.sampled_from([None, "https://a.example/" + "&" * 700]),
)


@given(st.lists(st.builds(Block, st.lists(st.lists(spans, max_size=3), max_size=3), heading=st.booleans()), max_size=4))
def test_splitting_loses_nothing_and_keeps_to_the_limits(blocks):
    parts = split(blocks)
    shown = [parse_html(part.html())[0] for part in parts]
    written = "".join(span.text for each in blocks for line in each.lines for span in line)
    assert "".join(shown).replace("\n", "") == written.replace("\n", "")
    assert all(len(text.encode("utf-16-le")) <= 8192 for text in shown)
    assert all(len(part.html().encode()) <= 32_768 for part in parts)
    assert [each for part in parts for each in part.finished()] == blocks


def test_a_block_is_not_reported_sent_until_its_last_part_is(telegram, client):
    told = []

    def sent(blocks):
        told.extend(blocks)
        telegram.fail_next("sendMessage", "500")

    with pytest.raises(Unreachable):
        client.send(1, [block("word " * 1500)], sent)
    assert (len(texts(telegram)), told) == (1, [])


def test_a_bad_button_does_not_cost_the_message(telegram, client):
    client.send(1, [block("Warning", buttons=[[Button("Long", "é" * 33), Button("Keep", "k")]])])
    assert telegram.messages(1)[0].buttons == [[("Keep", "k")]]


def test_refused_markup_is_sent_once_more_as_plain_text(telegram, client):
    warning = [Block([[Span("<Cancel>", url="https://a.example")]], [[Button("Keep", "k")]])]
    telegram.fail_next("sendMessage", "400")
    client.send(1, warning)
    assert [(m.text, m.buttons) for m in telegram.messages(1)] == [("<Cancel> (https://a.example)", [[("Keep", "k")]])]
    telegram.fail_next("sendMessage", "400")
    telegram.fail_next("sendMessage", "400")
    with pytest.raises(Rejected):
        client.send(1, warning)


def test_short_waits_are_sat_out_up_to_a_total(telegram):
    slept = []
    client = Telegram(telegram.token, telegram.url, sleep=slept.append)
    for _ in range(4):
        telegram.fail_next("sendMessage", "429", retry_after=4)
    with pytest.raises(Unreachable):
        client.send(1, [block("first")])
    client.send(1, [block("second")])
    assert (slept, texts(telegram)) == ([4, 4, 4], ["second"])


@pytest.mark.parametrize(("kind", "delivered"), [("500", 0), ("html", 0), ("drop", 0), ("drop-after", 1)])
def test_a_failure_is_not_retried_and_never_shows_the_token(telegram, client, caplog, kind, delivered):
    caplog.set_level(logging.DEBUG)
    client.username()
    telegram.fail_next("sendMessage", kind)
    with pytest.raises(Unreachable) as caught:
        client.send(1, [block("hello")])
    assert len(texts(telegram)) == delivered
    assert caught.value.__context__ is None and caught.value.__cause__ is None
    trace = "".join(traceback.TracebackException.from_exception(caught.value, capture_locals=True).format())
    assert "/bot<token>/getMe" in caplog.text
    assert telegram.token.partition(":")[2] not in caplog.text + trace + repr(vars(client))


@pytest.mark.parametrize("chat", [0, 1])
def test_a_blocked_or_missing_chat_is_blocked(telegram, client, chat):
    telegram.block(1)
    with pytest.raises(Blocked):
        client.send(chat, [block("hello")])


@pytest.mark.parametrize("token", ["1:wrong", "1:a b/c", ""])
def test_a_bad_token_is_named(telegram, token):
    with pytest.raises(Rejected, match="bot token"):
        Telegram(token, telegram.url).username()
    telegram.refusals.clear()


def test_a_webhook_stops_polling(telegram, client):
    client.set_webhook("https://bot.example/hook", "secret")
    assert client.webhook_info()["url"] == "https://bot.example/hook"
    with pytest.raises(Rejected, match="has a webhook"):
        client.poll(None, 0)
    telegram.refusals.clear()


def test_polling_forgets_what_the_offset_has_passed(telegram, client):
    first, second = telegram.say(1, "a"), telegram.say(1, "b")
    assert client.poll(None, 0) == [first, second]
    assert client.poll(second["update_id"], 0) == [second]


def test_a_second_poller_is_named(telegram, client):
    with ThreadPoolExecutor() as pool:
        polls = [pool.submit(client.poll, None, 10) for _ in range(2)]
        done, _ = wait(polls, return_when=FIRST_COMPLETED)
        telegram.say(1, "hello")
    assert "Another program" in str(done.pop().exception())


def test_files_go_both_ways(telegram, client, monkeypatch):
    data = bytes(range(256)) + b"\r\n"
    client.send_file(1, '../订阅"\r\n.xlsx', data)
    assert telegram.documents(1) == [("_订阅_.xlsx", data)]
    upload = parse_update(telegram.upload(1, "a.pdf", data)).upload
    assert (upload.name, client.download(upload.file_id)) == ("a.pdf", data)
    monkeypatch.setattr(transport, "MAX_DOWNLOAD", 200)
    with pytest.raises(Rejected, match="too big"):
        client.download(upload.file_id)


def test_menus_links_and_acknowledgements(telegram, client):
    client.set_menu([("list", "Alle Abos")], "de")
    telegram.fail_next("answerCallbackQuery", "drop")
    client.acknowledge("lost")
    client.acknowledge("7")
    assert (telegram.menus, telegram.acknowledged) == ({"de": [("list", "Alle Abos")]}, ["7"])
    assert client.start_link("a-b") == f"https://t.me/{telegram.username}?start=a-b"


@pytest.mark.parametrize("text", ["<br>", "<b>a", "a < b", "a" * 4097, " ", "<b>a</b>" * 101], ids=range(6))
def test_the_server_notices_what_telegram_would(telegram, text):
    fields = {"chat_id": 1, "text": text, "parse_mode": "HTML"}
    requests.post(f"{telegram.url}/bot{telegram.token}/sendMessage", json=fields, timeout=10)
    assert telegram.refusals.pop()


def test_updates_say_who_did_what(telegram):
    said = parse_update(telegram.say(1, "hallo", language="DE-at"))
    assert (said.chat, said.text, said.language, said.private) == (1, "hallo", "de", True)
    assert not parse_update(telegram.say(-5, "hello", group=True)).private
    assert [parse_update(raw).blocked for raw in (telegram.block(1), telegram.unblock(1))] == [True, False]


@pytest.mark.parametrize(
    ("content", "text"), [({"sticker": {}}, ""), ({"photo": [], "caption": "hi"}, "hi"), ({"pinned_message": {}}, None)]
)
def test_media_is_read_by_its_caption_and_notices_are_ignored(content, text):
    update = parse_update({"update_id": 1, "message": {"chat": {"id": 1, "type": "private"}, **content}})
    assert (update and update.text) == text


def test_a_press_counts_only_from_the_chats_own_user(telegram, client):
    client.send(1, [block("Warning", buttons=[[Button("Keep", "k")]])])
    raw = telegram.press(1, "Kee")
    raw["callback_query"]["message"] = {"chat": {"id": 1, "type": "private"}, "message_id": 1, "date": 0}
    assert (parse_update(raw).text, parse_update(raw).press) == ("k", raw["callback_query"]["id"])
    raw["callback_query"]["from"]["id"] = 2
    assert parse_update(raw) is None


@pytest.mark.parametrize("junk", [None, [], "x", True, {}, {"chat": []}, {"chat": {"id": "1"}, "text": "a"}])
@pytest.mark.parametrize("kind", ["message", "callback_query", "my_chat_member", "edited_message"])
def test_a_malformed_update_is_nothing(kind, junk):
    assert parse_update(junk) is None
    assert parse_update({"update_id": 1, kind: junk}) is None
