"""Split one file into its items: the messages of a mailbox, the files of an archive, or just itself."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO

from subsentry.model import _
from subsentry.reading import limits
from subsentry.reading.document import Unreadable
from subsentry.reading.formats.detect import SAMPLE, UTF_16, refuse_outlook_store
from subsentry.reading.mail.emlx import without_wrapping
from subsentry.reading.sources import archives, selection
from subsentry.reading.sources.items import Failure, Item, printable
from subsentry.reading.sources.mbox import is_mbox, split_mbox

CHUNK = 64 * 1024
# Zip files that are one document: told by their name, or by the first file in them.
OFFICE_SUFFIXES = (".docx", ".xlsx", ".xlsm", ".pptx", ".odt", ".ods", ".epub", ".pages", ".numbers", ".pkpass")
OFFICE_FILES = (b"[Content_Types].xml", b"_rels/", b"docProps/", b"word/", b"xl/", b"mimetype")
# 7-Zip, RAR and xz.
OTHER_ARCHIVES = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07", b"\xfd7zXZ\x00")


class _BombError(Exception):
    """An archive unpacks to too much. Unlike other faults, this ends the whole archive."""


@dataclass(slots=True)
class _Budget:
    """How much may be unpacked from one file, at all levels together."""

    position: Callable[[], int]
    """How far the file has been read. To judge by its whole size would let a large bomb run for minutes."""
    unpacked: int = 0

    def spend(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            self.unpacked += len(chunk)
            if self.unpacked > limits.MAX_UNZIPPED_BYTES + limits.MAX_EXPANSION * self.position():
                raise _BombError
            yield chunk


def contents(name: str, stream: IO[bytes]) -> Iterator[Item | Failure]:
    """Yield what a mailbox or an archive holds, or else the file itself."""
    seekable = stream.seekable()
    budget = _Budget(stream.tell if seekable else lambda: 0)
    try:
        yield from _unpack(name, iter(partial(stream.read, CHUNK), b""), budget, 0, stream if seekable else None)
    except _BombError:
        yield Failure(name, limits.TOO_EXPANDED)


def _unpack(
    name: str, chunks: Iterator[bytes], budget: _Budget, depth: int, stream: IO[bytes] | None = None
) -> Iterator[Item | Failure]:
    """Yield what can be read of one file, and then the cause if that is not all. A zip needs `stream` to seek in."""
    last = None
    try:
        start, chunks = _peek(chunks)
        refuse_outlook_store(start, name)
        if depth and not selection.is_wanted_start(name, start):
            return
        is_archive = _is_archive(name, start)
        for last in _archive(name, start, chunks, budget, depth, stream) if is_archive else _file(name, start, chunks):
            yield last
        if is_archive and not depth and last is None:
            yield Failure(name, _("The archive holds no mail or documents."))
    except Unreadable as refusal:
        yield Failure(name, refusal.cause)
    except archives.DAMAGE:
        if not (depth or is_archive):
            raise  # The disk failed, not an archive.
        if not (isinstance(last, Failure) and last.cause == archives.DAMAGED):  # A file inside has reported it.
            yield Failure(name, archives.DAMAGED)


def _archive(
    name: str, start: bytes, chunks: Iterator[bytes], budget: _Budget, depth: int, stream: IO[bytes] | None
) -> Iterator[Item | Failure]:
    if start.startswith(OTHER_ARCHIVES):
        raise Unreadable(archives.UNSUPPORTED)
    if depth >= limits.MAX_ARCHIVE_LEVELS:
        raise Unreadable(_("It is an archive inside two others. Unpack it first."))
    if start.startswith(archives.ZIP):
        members = archives.zip_members(stream or io.BytesIO(_whole(chunks)))
    else:
        if start.startswith(archives.GZIP):
            start, chunks = _peek(budget.spend(archives.gunzip(chunks)))
        if not archives.is_tar(start):
            yield from _unpack(re.sub(r"(?i)\.gz$", "", name), chunks, budget, depth + 1)
            return
        members = archives.tar_members(chunks)
    for path, is_empty, inner in members:
        if selection.is_wanted_member(path, is_empty):
            yield from _unpack(f"{name}/{printable(path).removeprefix('./')}", budget.spend(inner), budget, depth + 1)


def _file(name: str, start: bytes, chunks: Iterator[bytes]) -> Iterator[Item | Failure]:
    suffix = selection.suffix_of(name)
    if start.startswith(UTF_16) and (suffix == ".mbox" or is_mbox(start.decode("utf-16", "replace").encode())):
        start, chunks = _peek(text.encode() for text in codecs.iterdecode(chunks, "utf-16", "replace"))
    # Mail programs on the classic Mac OS ended lines with a return alone.
    if b"\n" not in start[:SAMPLE] and is_mbox(start.replace(b"\r", b"\n")):
        start, chunks = _peek(chunk.replace(b"\r", b"\n") for chunk in chunks)
    if start and (suffix == ".mbox" or (is_mbox(start) and suffix != ".eml")):
        return _messages(name, split_mbox(chunks))
    data = _whole(chunks)
    # A single mail may be saved with its separator line, and keeps it.
    if is_mbox(start) and len(messages := list(split_mbox([data]))) > 1:
        return _messages(name, messages)
    return iter([Item(name, without_wrapping(data, name))])


def _messages(name: str, messages: Iterable[bytes | None]) -> Iterator[Item | Failure]:
    for number, data in enumerate(messages, 1):
        if data is None:
            yield Failure(f"{name}#{number}", limits.TOO_LARGE)
        elif not selection.is_discarded(data):
            yield Item(f"{name}#{number}", data)


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Return enough of the start to tell the format, and all the chunks again. An error is raised where it lies."""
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


def _is_archive(name: str, start: bytes) -> bool:
    if start.startswith(archives.ZIP):
        is_office = start.startswith(OFFICE_FILES, archives.ZIP_HEADER_BYTES)
        return not is_office and selection.suffix_of(name) not in OFFICE_SUFFIXES
    return start.startswith((archives.GZIP, *OTHER_ARCHIVES)) or archives.is_tar(start)
