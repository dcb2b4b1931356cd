"""What is left out of a folder, archive or mailbox: spam, deleted and sent mail, and files that are no documents."""

import csv
import re
import tomllib
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from itertools import pairwise
from pathlib import PurePosixPath

from subsentry.reading.formats.charsets import decode
from subsentry.reading.formats.detect import head_of
from subsentry.reading.mail.mime import parse_mail

IRRELEVANT = """
    .avif .bmp .gif .heic .ico .jpeg .jpg .png .psd .svg .tif .tiff .webp
    .aac .avi .flac .m4a .mkv .mov .mp3 .mp4 .ogg .wav .webm
    .otf .ttf .woff .woff2 .css .js .jsonl .py .pyc .sh .toml .yaml .yml .jar .xpi
    .dll .dmg .exe .iso .so .db .ini .lnk .lock .log .plist .sqlite .sqlite-shm .sqlite-wal .tmp .ics .vcf
    .dat .emlxpart .jsonlz4 .mab .mozlz4 .msf .sieve
"""
IRRELEVANT_SUFFIXES = frozenset(IRRELEVANT.split())
# Hidden files, Word's lock files, and what mail programs and macOS leave beside an export.
IRRELEVANT_STARTS = (".", "~$", "__MACOSX", "table_of_contents", "dovecot.", "dovecot-", "courierimap")
IRRELEVANT_NAMES = ("maildirfolder", "maildirsize", "subscriptions", "filterlog.html", "junklog.html")
MAILDIR_FOLDERS = ("cur", "new")
MAILDIR_NAME = re.compile(r"\d{9,}\.[^.]+\.")
# Where a file name cannot hold a colon, another sign stands before the flags.
MAILDIR_TRASHED = re.compile(r"[:;!]2,[A-S]*T[A-Za-z]*$")
MAILBOX_SUFFIXES = (".mbox", ".sbd")
TAKEOUT = "Takeout"
OWN_WORKBOOK = re.compile(r"subscriptions-\d{4}-\d\d-\d\d\.xlsx")
WALLOS_KEYS = ('"payment cycle"', '"next payment"')
SAMPLE = 4096
GMAIL_LABELS = re.compile(rb"^X-Gmail-Labels:[^\r\n]*(?:\r?\n[ \t][^\r\n]*)*", re.IGNORECASE | re.MULTILINE)
MOZILLA_STATUS = re.compile(rb"^X-Mozilla-Status(2?): ?([0-9a-f]{4,8})\s*$", re.IGNORECASE | re.MULTILINE)
MOZILLA_EXPUNGED = 0x8
MOZILLA_DELETED_ON_SERVER = 0x200000


def is_discarded(message: bytes) -> bool:
    """Whether Gmail or Thunderbird marked a message as spam, deleted or sent, yet left it in the mailbox file."""
    head = head_of(message)
    if b"x-mozilla-status" in (lowered := head.lower()):
        for second, flags in MOZILLA_STATUS.findall(head):
            if int(flags, 16) & (MOZILLA_DELETED_ON_SERVER if second else MOZILLA_EXPUNGED):
                return True
    if not (field := GMAIL_LABELS.search(head) if b"x-gmail-labels" in lowered else None):
        return False
    labels = next(csv.reader([parse_mail(field[0][:SAMPLE]).header("x-gmail-labels")], skipinitialspace=True), [])
    return any(_key(label) in _names("discarded_labels") for label in labels)


def is_wanted_folder(name: str, is_maildir: bool) -> bool:
    if is_maildir:
        # Maildir++ spells a path as ".INBOX.Trash.2024".
        return not any(map(is_discarded_folder, name.split(".")))
    return not name.startswith(IRRELEVANT_STARTS) and not (name.lower().endswith(MAILBOX_SUFFIXES) and _is_junk(name))


def is_wanted_file(name: str, folder: str, is_empty: bool) -> bool:
    if name.startswith(IRRELEVANT_STARTS) or name in IRRELEVANT_NAMES or MAILDIR_TRASHED.search(name):
        return False
    # Such a name ends in a host's, which may look like any suffix.
    if folder in (*MAILDIR_FOLDERS, "tmp") and MAILDIR_NAME.match(name):
        return folder != "tmp"
    suffix = suffix_of(name)
    if suffix in ("", ".mbox"):
        return not is_empty and not _is_junk(name)
    return suffix not in IRRELEVANT_SUFFIXES


def is_wanted_start(name: str, start: bytes) -> bool:
    """Whether a file is worth reading, by its first bytes. Of all JSON, only a Wallos export is."""
    return suffix_of(name) != ".json" or any(key in decode(start[:SAMPLE]).lower() for key in WALLOS_KEYS)


def is_wanted_member(path: str, is_empty: bool) -> bool:
    """Whether an archive's member is worth reading: the same choice as on disk, from its path alone."""
    parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    if not parts or OWN_WORKBOOK.fullmatch(parts[-1]) or (parts[0] == TAKEOUT and not _is_takeout_mail(parts[1:])):
        return False
    folders_wanted = all(is_wanted_folder(name, inner in MAILDIR_FOLDERS) for name, inner in pairwise(parts))
    return folders_wanted and is_wanted_file(parts[-1], parts[-2] if len(parts) > 1 else "", is_empty)


def is_drive(folder: str) -> bool:
    return _key(folder) in _names("drive")


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _is_takeout_mail(parts: Sequence[str]) -> bool:
    """Whether a Takeout path is mail. That folder's name varies by language, but only it holds an mbox directly."""
    return len(parts) == 2 and suffix_of(parts[1]) == ".mbox" and not is_drive(parts[0])


def _is_junk(mailbox: str) -> bool:
    return is_discarded_folder(PurePosixPath(mailbox).stem)


def is_discarded_folder(name: str) -> bool:
    # IMAP servers keep folder names in their own form of UTF-7.
    with suppress(UnicodeError):
        name = name.replace("&", "+").replace(",", "/").encode("ascii").decode("utf-7")
    return any(_key(name) in _names(kind) for kind in ("discarded_labels", "discarded_folders"))


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


@cache
def _names(kind: str) -> frozenset[str]:
    table = tomllib.loads((files(__package__) / "mailboxes.toml").read_text("utf-8"))
    return frozenset(map(_key, table[kind]))
