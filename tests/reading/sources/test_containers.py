import gzip
import io
import random
import tarfile
import tracemalloc
import zipfile

import pytest

from subsentry.reading import limits, read
from subsentry.reading.sources.files import total_size, walk
from subsentry.reading.sources.items import Failure, Item
from tests.builders import contents_of, mail

SEPARATOR = b"From 1790@xxx Wed Mar 04 10:00:00 +0000 2026\n"
PLIST = b'<?xml version="1.0"?>\n<plist version="1.0"><dict/></plist>\n'


def mbox(*messages):
    return b"".join(SEPARATOR + message + b"\n" for message in messages)


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def tgz(members):
    return gzip.compress(tarred(members))


def written(root, members):
    for name, data in members.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def emlx(message):
    return b"%d   \n%s%s" % (len(message), message, PLIST)


packers = pytest.mark.parametrize("pack", [zipped, tarred, tgz])


@packers
def test_a_takeout_gives_only_its_mail_without_spam_or_trash(pack):
    labels = ["Spam", 'Inbox,"Spam, eggs",Trash/Bills', "Wichtig,Papierkorb", "=?UTF-8?B?44K044Of566x?="]
    messages = [f"X-Gmail-Labels: {label}\n".encode() + mail() for label in labels]
    others = dict.fromkeys(["Takeout/archive_browser.html", "Takeout/Drive/a.mbox", "Takeout/Drive/b.eml"], mail())
    data = pack({**others, "Takeout/E-Mail/Alle.mbox": mbox(*messages)})
    assert list(contents_of(data, "t")) == [Item("t/Takeout/E-Mail/Alle.mbox#2", messages[1])]


def test_a_cut_zip_is_named():
    (failure,) = contents_of(zipped({"a.eml": mail()})[:-30], "t")
    assert "cut short" in str(failure.cause)


def test_a_cut_tgz_gives_what_came_before_and_then_the_cause():
    messages = [mail(random.Random(number).randbytes(3000).hex()) for number in range(60)]
    data = gzip.compress(tarred({"a.eml": mail(), "all.mbox": mbox(*messages)}))
    data = data[: len(data) // 2]
    *items, failure = list(contents_of(data, "t"))
    assert len(items) > 20
    assert [item.data for item in items] == [mail(), *messages][: len(items)]
    assert "cut short" in str(failure.cause)


def test_a_tar_cut_between_two_files_is_reported():
    data = tarred({"a.txt": b"x", "b.txt": b"y"})[:1024]
    assert [type(each) for each in contents_of(data, "t.tar")] == [Item, Failure]


@packers
def test_a_large_archive_is_never_held_whole(tmp_path, pack):
    written(tmp_path, {"t": pack({"all.mbox": mbox(mail("Receipt\n" * 5000)) * 300})})
    tracemalloc.start()
    sizes = []
    count = sum(1 for _item in walk([tmp_path], sizes.append))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, sum(sizes)) == (300, total_size([tmp_path]))
    assert peak < 4_000_000


def test_a_bomb_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNZIPPED_BYTES", 0)
    item, failure = contents_of(zipped({"a.eml": mail(), "b.mbox": bytes(5_000_000)}), "t.zip")
    assert item.data == mail()
    assert "500 times its size" in str(failure.cause)


def test_a_locked_file_in_a_zip_is_named():
    data = bytearray(zipped({"a.eml": mail()}))
    data[data.rindex(b"PK\x01\x02") + 8] |= 1
    (failure,) = contents_of(bytes(data), "t.zip")
    assert (failure.name, "password" in str(failure.cause)) == ("t.zip/a.eml", True)


def test_archives_nest_one_level():
    inner = {"a.mbox.gz": gzip.compress(mbox(mail())), "b.zip": zipped({"c.zip": zipped({"d.eml": mail()})})}
    item, failure = contents_of(zipped(inner), "t.zip")
    assert item.data == mail()
    assert (failure.name, "inside two others" in str(failure.cause)) == ("t.zip/b.zip/c.zip", True)


@pytest.mark.parametrize("name", ["terms.docx", "list.xlsx", "upload"])
def test_an_office_document_stays_whole(name):
    data = zipped({"[Content_Types].xml": b"<x/>"})
    assert list(contents_of(data, name)) == [Item(name, data)]


@pytest.mark.parametrize("pack", [None, zipped, tgz])
def test_mail_stores_give_their_mail_and_nothing_else(tmp_path, pack):
    kept, other = mail("Kept"), mail("Other")
    wanted = {
        "Maildir/cur/1700000000.M1.host:2,S": kept,
        "Maildir/.Bills/cur/1700000000.M2.host.so": kept,
        "Maildir/new/1700000000.M3.host": kept,
        "Local/Inbox.sbd/Bills": mbox(kept, b"X-Mozilla-Status: 0009\n" + other),
        "V10/INBOX.mbox/Data/Messages/1.emlx": emlx(kept),
        "Junk/receipt.eml": kept,
    }
    unwanted = """
        Maildir/cur/1700000000.M4.host:2,ST Maildir/tmp/1700000000.M5.host Maildir/dovecot.index.cache
        Maildir/.INBOX.Spam/cur/1 Maildir/.Gel&APY-scht/cur/1 Local/Trash Local/Trash.sbd/Old Local/Inbox.msf
        Local/popstate.dat V10/Junk.mbox/Data/Messages/2.emlx
    """
    members = {**wanted, **dict.fromkeys(unwanted.split(), other), "Local/Inbox": b""}
    found = contents_of(pack(members), "t") if pack else walk([written(tmp_path, members)])
    assert [item.data for item in found] == [kept] * len(wanted)


def test_a_bin_is_read_when_it_is_named(tmp_path):
    written(tmp_path, {".Trash/cur/1": mail()})
    assert [item.data for item in walk([tmp_path, tmp_path / ".Trash"])] == [mail()]


def test_tables_and_wallos_exports_are_passed_on(tmp_path):
    wanted = {"a.csv": b"x", "b.json": b'[{"Payment Cycle": "Monthly"}]', "c.tsv": b"x", "d.xlsx": b"x"}
    written(tmp_path, {**wanted, "settings.json": b"{}"})
    assert [item.data for item in walk([tmp_path])] == list(wanted.values())


def test_apple_mail_gets_its_attachments_back(tmp_path):
    partial = (
        b"From: a@shop.example\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nHello\n--b\n"
        b"Content-Disposition: attachment; filename=bill.txt\nX-Apple-Content-Length: 9\n\n\n--b--\n"
    )
    written(tmp_path, {"Messages/7.partial.emlx": emlx(partial), "Attachments/7/2/bill.txt": b"Total $5"})
    (item,) = walk([tmp_path])
    (attachment,) = read(item.data, item.name)[0].attachments
    assert "Total $5" in str(attachment.rows)


@pytest.mark.parametrize(("name", "data"), [("backup", b"!BDN\0"), ("a.olm", zipped({"a.xml": b"x"}))])
def test_an_outlook_data_file_says_how_to_export(name, data):
    (failure,) = contents_of(data, name)
    assert "drag the messages" in str(failure.cause)


def test_a_mailbox_with_classic_mac_line_ends_gives_every_message():
    data = mbox(mail("One"), mail("Two")).replace(b"\n", b"\r")
    assert [item.data for item in contents_of(data, "Inbox")] == [mail("One"), mail("Two")]


def test_an_empty_mailbox_that_is_named_is_passed_on_to_be_refused():
    assert list(contents_of(b"", "all.mbox")) == [Item("all.mbox", b"")]


def test_our_own_workbook_in_an_archive_is_left_out():
    data = zipped({"subscriptions-2026-03-04.xlsx": b"x", "a.eml": mail()})
    assert [item.name for item in contents_of(data, "t.zip")] == ["t.zip/a.eml"]
