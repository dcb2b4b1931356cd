"""The files in a zip, tar or gzip archive, as chunks of bytes. Nothing is unpacked to disk or held whole."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO, Any, NamedTuple

from subsentry.model import _
from subsentry.reading.document import Unreadable
from subsentry.reading.formats.charsets import decode

ZIP = b"PK\x03\x04"
GZIP = b"\x1f\x8b\x08"
# Damage costs the chunk that it lies in, so chunks are small.
CHUNK = 16 * 1024
DAMAGE = (EOFError, OSError, ValueError, zlib.error, NotImplementedError, zipfile.BadZipFile, tarfile.TarError)
DAMAGED = _("The archive is damaged or cut short. Download it again to read the rest.")
LOCKED = _("It is locked with a password. Unpack it first.")
UNSUPPORTED = _("This kind of archive cannot be read. Unpack it first.")
ZIP_HEADER_BYTES = 30
ZIP_ENCRYPTED, ZIP_UTF_8 = 0x1, 0x800


class Member(NamedTuple):
    path: str
    is_empty: bool
    chunks: Iterator[bytes]
    """To be read before the next member is asked for, or not at all."""


def is_tar(start: bytes) -> bool:
    return start[257:265] in (b"ustar\x0000", b"ustar  \x00")


def gunzip(chunks: Iterator[bytes]) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=io.BufferedReader(_Stream(chunks))) as stream:
        yield from iter(partial(stream.read1, CHUNK), b"")


def tar_members(chunks: Iterator[bytes]) -> Iterator[Member]:
    stream = _Stream(chunks)
    with tarfile.open(fileobj=stream, mode="r|", bufsize=CHUNK) as archive:
        while entry := archive.next():
            # It would remember every entry.
            archive.members.clear()  # type: ignore[attr-defined]
            if entry.isfile() and (file := archive.extractfile(entry)):
                yield Member(entry.name, not entry.size, iter(partial(file.read, CHUNK), b""))
        # A missing or damaged header is taken for the end, where there should be a block of zeros and no more data.
        if any(rest.strip(b"\0") for rest in iter(partial(stream.read, CHUNK), b"")):
            raise tarfile.ReadError
        if stream.position < archive.offset + tarfile.BLOCKSIZE:
            raise EOFError


def zip_members(stream: IO[bytes]) -> Iterator[Member]:
    with zipfile.ZipFile(stream) as archive:
        for entry in sorted(archive.infolist(), key=lambda entry: entry.header_offset):
            if not entry.filename.endswith("/"):
                is_legacy = not (entry.flag_bits & ZIP_UTF_8 or entry.filename.isascii())
                path = decode(entry.orig_filename.encode("cp437")) if is_legacy else entry.filename
                yield Member(path, not entry.file_size, _zipped(archive, entry))


def _zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & ZIP_ENCRYPTED:
        raise Unreadable(LOCKED)
    # Python puts no bound on what one read of the other methods unpacks to.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(UNSUPPORTED)
    try:
        with archive.open(entry) as file:
            yield from iter(partial(file.read, CHUNK), b"")
    except NotImplementedError:
        raise Unreadable(UNSUPPORTED) from None


class _Stream(io.RawIOBase):
    """A readable file over an iterator of chunks, for libraries that need a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")
        self.position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        count = min(len(buffer), len(rest))
        buffer[:count], self._rest = rest[:count], rest[count:]
        self.position += count
        return count
