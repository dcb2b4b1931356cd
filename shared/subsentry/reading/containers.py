"""One file to the items in it: the messages of a mailbox, the files of an archive, or just itself."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import IO

from subsentry.model.phrase import Phrase, _
from subsentry.reading import archives, limits, selection
from subsentry.reading.document import Unreadable
from subsentry.reading.emlx import without_wrapping
from subsentry.reading.formats import SAMPLE, UTF_16, refuse_outlook_store
from subsentry.reading.items import Failure, Item, printable
from subsentry.reading.mbox import is_mbox, split_mbox

# Zip files that are one document: told by their name, or by the first file in them.
OFFICE_SUFFIXES = (".docx", ".xlsx", ".xlsm", ".pptx", ".odt", ".ods", ".epub", ".pages", ".numbers", ".pkpass")
OFFICE_FILES = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"word/", b"xl/", b"mimetype")
# 7-Zip, RAR and xz.
OTHER_ARCHIVES = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07", b"\xfd7zXZ\x00")


class _BombError(Exception):
    """Unlike other faults, it ends the whole archive."""


@dataclass(slots=True)
class _Allowance:
    """How much may be unpacked from one file, at all levels together."""

    position: Callable[[], int]
    """How far the file has been read. To judge by its whole size would let a large bomb run for minutes."""
    unpacked: int = 0

    def spend(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.unpacked += len(chunk)
            if self.unpacked > limits.MOST_UNZIPPED_BYTES + limits.MOST_EXPANSION * self.position():
                raise _BombError
            yield chunk


def contents(name: str, stream: IO[bytes], size: int, chunk_size: int) -> Iterator[Item | Failure]:
    """`size` is 0 for a pipe."""
    start, chunks = _peek(iter(partial(stream.read, chunk_size), b""))
    if refusal := _refusal(name, start):
        yield Failure(name, refusal, size)
    elif _is_archive(name, start):
        if stream.seekable():
            stream.seek(0)
            chunks = iter(partial(stream.read, archives.CHUNK), b"")
        yield from _with_shares(_outer_archive(name, start, chunks, stream), stream, size)
    elif size > limits.MOST_BYTES and not _is_mailbox(name, start):
        yield Failure(name, limits.TOO_LARGE, size)
    else:
        yield from _unpacked(name, start, chunks)


def _outer_archive(name: str, start: bytes, chunks: Iterator[bytes], stream: IO[bytes]) -> Iterator[Item | Failure]:
    allowance = _Allowance(stream.tell if stream.seekable() else lambda: 0)
    if start.startswith(archives.ZIP) and stream.seekable():
        found = _members(name, archives.zip_members(stream), allowance, depth=1)
    else:
        found = _archive(name, start, chunks, allowance, depth=1)
    try:
        found = _until_damage(name, found)
        yield next(found, Failure(name, _("The archive holds no mail or documents.")))
        yield from found
    except _BombError:
        yield Failure(name, limits.TOO_EXPANDED)


def _archive(
    name: str, start: bytes, chunks: Iterator[bytes], allowance: _Allowance, depth: int
) -> Iterator[Item | Failure]:
    if start.startswith(archives.ZIP):
        yield from _members(name, archives.zip_members(io.BytesIO(_whole(chunks))), allowance, depth)
        return
    if start.startswith(archives.GZIP):
        start, chunks = _peek(allowance.spend(archives.gunzip(chunks)))
    if archives.is_tar(start):
        yield from _members(name, archives.tar_members(chunks), allowance, depth)
    else:
        yield from _inner_file(re.sub(r"(?i)\.gz$", "", name), start, chunks, allowance, depth)


def _members(
    archive: str, members: Iterator[archives.Member], allowance: _Allowance, depth: int
) -> Iterator[Item | Failure]:
    for path, is_empty, chunks in members:
        if selection.is_wanted_member(path, is_empty):
            name = f"{archive}/{printable(path).removeprefix('./')}"
            yield from _until_damage(name, _member(name, allowance.spend(chunks), allowance, depth))


def _member(name: str, chunks: Iterator[bytes], allowance: _Allowance, depth: int) -> Iterator[Item | Failure]:
    start, chunks = _peek(chunks)
    if selection.is_wanted_start(name, start):
        yield from _inner_file(name, start, chunks, allowance, depth)


def _inner_file(
    name: str, start: bytes, chunks: Iterator[bytes], allowance: _Allowance, depth: int
) -> Iterator[Item | Failure]:
    if refusal := _refusal(name, start):
        yield Failure(name, refusal)
    elif not _is_archive(name, start):
        yield from _unpacked(name, start, chunks)
    elif depth < limits.MOST_ARCHIVE_LEVELS:
        yield from _archive(name, start, chunks, allowance, depth + 1)
    else:
        yield Failure(name, _("It is an archive inside two others. Unpack it first."))


def _until_damage(name: str, found: Iterator[Item | Failure]) -> Iterator[Item | Failure]:
    """What can be read, and then the cause. Damage that a file inside has just reported is not told again."""
    last = None
    try:
        for last in found:
            yield last
    except Unreadable as refusal:
        yield Failure(name, refusal.cause)
    except archives.DAMAGE:
        if not (isinstance(last, Failure) and last.cause == archives.DAMAGED):
            yield Failure(name, archives.DAMAGED)


def _with_shares(found: Iterator[Item | Failure], stream: IO[bytes], size: int) -> Iterator[Item | Failure]:
    """Each takes up as much of the archive as was read to reach it, and the last one takes the rest."""
    held, counted = None, 0
    for each in found:
        if held:
            yield held
        share = max(0, min(stream.tell(), size) - counted) if size else 0
        held, counted = replace(each, size=share), counted + share
    if held:
        yield replace(held, size=held.size + size - counted)


def _unpacked(name: str, start: bytes, chunks: Iterator[bytes]) -> Iterator[Item | Failure]:
    if start and _is_mailbox(name, start) and not start.startswith(UTF_16):
        if _ends_lines_with_cr(start):
            chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
        yield from _mailbox(name, chunks)
        return
    try:
        data = _whole(chunks)
    except Unreadable as refusal:
        yield Failure(name, refusal.cause)
    else:
        yield Item(name, without_wrapping(data, name), len(data))


def _mailbox(name: str, chunks: Iterator[bytes]) -> Iterator[Item | Failure]:
    """A message is held back until the next, to take on the size of those that are left out after it."""
    held: Item | Failure | None = None
    skipped = 0
    try:
        for number, (data, size) in enumerate(split_mbox(chunks), 1):
            if data is not None and selection.is_discarded(data):
                skipped += size
                continue
            if held:
                yield held
            entry, size, skipped = f"{name}#{number}", size + skipped, 0
            held = Failure(entry, limits.TOO_LARGE, size) if data is None else Item(entry, data, size)
    except Exception:
        if held:
            yield held
        raise
    if held:
        yield replace(held, size=held.size + skipped)


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Enough of the start to tell the format, and all the chunks again. A fault waits for its turn."""
    start = b""
    try:
        while len(start) < SAMPLE and (chunk := next(chunks, b"")):
            start += chunk
    except archives.DAMAGE as damage:
        return start, _ending_in(damage, start)
    return start, chain([start], chunks)


def _ending_in(damage: Exception, start: bytes) -> Iterator[bytes]:
    yield start
    raise damage


def _whole(chunks: Iterator[bytes]) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        limits.check_size(len(data))
    return bytes(data)


def _refusal(name: str, start: bytes) -> Phrase | None:
    try:
        refuse_outlook_store(start, name)
    except Unreadable as refusal:
        return refusal.cause
    return archives.UNSUPPORTED if start.startswith(OTHER_ARCHIVES) else None


def _is_archive(name: str, start: bytes) -> bool:
    if start.startswith(archives.ZIP):
        is_office = start.startswith(OFFICE_FILES, archives.ZIP_HEADER.size)
        return not is_office and selection.suffix_of(name) not in OFFICE_SUFFIXES
    return start.startswith(archives.GZIP) or archives.is_tar(start)


def _is_mailbox(name: str, start: bytes) -> bool:
    suffix = selection.suffix_of(name)
    start = start.replace(b"\r", b"\n") if _ends_lines_with_cr(start) else start
    return suffix == ".mbox" or (is_mbox(start) and suffix != ".eml")


def _ends_lines_with_cr(start: bytes) -> bool:
    """As mail programs on the classic Mac OS did."""
    return b"\r" in start[:SAMPLE] and b"\n" not in start[:SAMPLE]
