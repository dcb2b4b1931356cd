import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.reading import limits
from subsentry.reading.sources import containers
from subsentry.reading.sources.files import OUTPUT_MARKER, total_size, walk
from subsentry.reading.sources.items import Failure, Item
from subsentry.reading.sources.mbox import split_mbox
from tests.builders import mail

SEPARATOR = b"From 1790@xxx Wed Mar 04 10:00:00 +0000 2026\n"


def mbox(*messages):
    return b"".join(SEPARATOR + message + b"\n" for message in messages)


def write(path, data=b"x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def test_a_folder_gives_its_documents_once_each_in_order(tmp_path):
    for name in ("b.eml", "a/c.pdf", ".hidden/d.eml", "logo.PNG", "out/e.eml", f"out/{OUTPUT_MARKER}"):
        write(tmp_path / name)
    (tmp_path / "a/loop").symlink_to(tmp_path)
    found = walk([tmp_path, tmp_path / "b.eml"])
    assert [item.name for item in found] == [str(tmp_path / "a/c.pdf"), str(tmp_path / "b.eml")]


def test_a_file_that_is_named_is_always_tried(tmp_path):
    path = write(tmp_path / ".scan.png")
    assert list(walk([path])) == [Item(str(path), b"x")]


def test_a_path_that_cannot_be_opened_fails_alone(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    missing, loop, good = walk([tmp_path / "gone", tmp_path / "loop", write(tmp_path / "a.eml")])
    assert str(missing.cause) == "There is no such file or folder."
    assert isinstance(loop, Failure)
    assert isinstance(good, Item)


@pytest.mark.parametrize(("start", "newline"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n"), (b"\n\n", b"\n")])
def test_a_mailbox_gives_each_message_as_it_was_sent(tmp_path, start, newline):
    messages = [mail("Hello\n\nFrom Monday on\nPrice: $5"), mail("From here\n>From there")]
    escaped = messages[1].replace(b"\n>From", b"\n>>From").replace(b"\nFrom here", b"\n>From here")
    path = write(tmp_path / "Inbox", start + mbox(messages[0], escaped).replace(b"\n", newline))
    items = list(walk([path], (sizes := []).append))
    assert [item.name for item in items] == [f"{path}#1", f"{path}#2"]
    assert [item.data for item in items] == [message.replace(b"\n", newline) for message in messages]
    assert sum(sizes) == total_size([path])


def test_a_mailbox_with_a_damaged_start_gives_the_rest(tmp_path):
    path = write(tmp_path / "all.mbox", b"\x00junk\n" + mbox(mail()))
    assert [item.data for item in walk([path])] == [b"\x00junk\n", mail()]


@given(st.integers(1, 700))
def test_chunks_may_end_anywhere(size):
    messages = [mail(f"Receipt {number}") for number in range(4)]
    data = mbox(*messages)
    chunks = (data[start : start + size] for start in range(0, len(data), size))
    assert list(split_mbox(chunks)) == messages


def test_an_oversized_message_fails_alone_and_is_never_held_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    monkeypatch.setattr(containers, "CHUNK", 4096)
    path = write(tmp_path / "all.mbox", mbox(mail(), mail() + b"x" * 2_000_000, mail()))
    tracemalloc.start()
    found = list(walk([path]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [type(each) for each in found] == [Item, Failure, Item]
    assert peak < 500_000


def test_an_oversized_file_is_refused(tmp_path):
    path = write(tmp_path / "a.pdf")
    with path.open("ab") as file:
        file.truncate(limits.MAX_BYTES + 1)
    (failure,) = walk([path])
    assert "limit of 40 MB" in str(failure.cause)
