import struct
from datetime import UTC, date, datetime

import pytest
from compressed_rtf import compress

from subsentry.reading import Unreadable, read

SECTOR, END, FREE = 512, 0xFFFFFFFE, 0xFFFFFFFF


def compound_file(tree):
    """The smallest OLE file that will do: all streams in the mini stream, and siblings in one chain."""
    entries, mini, mini_table = [], bytearray(), []

    def chain(first, count):
        return [*range(first + 1, first + count), END]

    def add(name, value):
        entry = {"name": name, "kind": 1, "next": FREE, "child": FREE, "start": END, "size": 0}
        entries.append(entry)
        if isinstance(value, bytes):
            blocks = -(-len(value) // 64)
            entry.update(kind=2, start=len(mini_table), size=len(value))
            mini_table.extend(chain(len(mini_table), blocks))
            mini.extend(value.ljust(blocks * 64, b"\0"))
            return entry
        previous, link = entry, "child"
        for child in value.items():
            previous[link] = len(entries)
            previous, link = add(*child), "next"
        return entry

    def packed(entry):
        name, kind, sibling, child, start, size = entry.values()
        wide = name.encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", wide, len(wide) + 2, kind, 1, FREE, sibling, child, start, size)

    add("Root Entry", tree).update(kind=5, start=1, size=len(mini))
    table, starts, body = [0xFFFFFFFD], [], b""
    for data in (mini, struct.pack(f"<{len(mini_table)}I", *mini_table), b"".join(map(packed, entries))):
        count = -(-len(data) // SECTOR)
        starts.append(len(table))
        table += chain(len(table), count)
        body += data.ljust(count * SECTOR, b"\0")
    numbers = (0, 1, starts[2], 0, 4096, starts[1], 1, END, 0, 0)
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, *numbers)
    return head.ljust(SECTOR, b"\xff") + struct.pack(f"<{len(table)}I", *table).ljust(SECTOR, b"\xff") + body


def storage(properties, head=32):
    tree = {"__properties_version1.0": bytes(head)}
    for key, value in properties.items():
        if isinstance(value, int):
            tree["__properties_version1.0"] += struct.pack("<2xH4xQ", key, value)
        elif isinstance(value, str):
            tree[f"__substg1.0_{key:04X}001F"] = value.encode("utf-16-le")
        else:
            tree[f"__substg1.0_{key:04X}{'0102' if isinstance(value, bytes) else '000D'}"] = value
    return tree


def msg(properties, attachment=None):
    attached = {"__attach_version1.0_#00000000": storage(attachment, 8)} if attachment else {}
    return compound_file(storage(properties) | attached)


NOON = int((datetime(2026, 3, 4, 12, tzinfo=UTC) - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7
RECEIPT = {0x37: "領収書", 0xC1A: "Shop, Inc.", 0xC1F: "bills@shop.example", 0x39: NOON, 0x1000: "Total $5"}


def test_a_message_is_kept_as_a_mail_that_reads_the_same():
    data = msg({**RECEIPT, 0x36: 3, 0x1013: b"<p>Total $6</p>"}, {0x3707: "bill ü.txt", 0x3701: b"Tax $1"})
    (document,) = read(data, "a.msg")
    assert (document.subject, document.sender, document.sender_name) == ("領収書", "bills@shop.example", "Shop, Inc.")
    assert (document.date, document.label, document.suffix) == (date(2026, 3, 4), "Confidential", ".eml")
    assert "Total $6" in str(document.rows)
    assert [attachment.name for attachment in document.attachments] == ["bill ü.txt"]
    assert read(document.raw, "a.msg") == read(data, "a.msg") == [document]


@pytest.mark.parametrize("ticks", [0, 2**63 - 1])
def test_a_placeholder_date_is_unknown(ticks):
    assert read(msg({**RECEIPT, 0x39: ticks}), "a.msg")[0].date is None


def test_a_body_in_rich_text_alone_is_read():
    data = msg({0x37: "Bill", 0x1009: compress(rb"{\rtf1\ansi\ansicpg1252 Total \'805\par}")})
    assert "Total €5" in str(read(data, "a.msg")[0].rows)


@pytest.mark.parametrize("attachment", [{0x3701: storage(RECEIPT, 24)}, {0x3707: "b.msg", 0x3701: msg(RECEIPT)}])
def test_an_embedded_or_attached_message_is_a_forward(attachment):
    (document,) = read(msg({0x37: "Fwd", 0x1000: "See this"}, attachment), "a.msg")
    assert (document.sender, document.forwarded) == ("bills@shop.example", True)


def test_a_damaged_message_says_so():
    with pytest.raises(Unreadable, match="Outlook message is damaged"):
        read(msg(RECEIPT)[:900], "a.msg")
