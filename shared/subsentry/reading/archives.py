"""The files in a zip, tar or gzip archive, as chunks of bytes. Nothing is unpacked to disk or held whole."""

import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import IO, Any, NamedTuple

from subsentry.model.phrase import _
from subsentry.reading.charsets import decode
from subsentry.reading.document import Unreadable

ZIP = b"PK\x03\x04"
GZIP = b"\x1f\x8b\x08"
# Damage costs the chunk that it lies in, so chunks are small.
CHUNK = 16 * 1024
DAMAGE = (EOFError, OSError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, struct.error)
DAMAGED = _("The archive is damaged or cut short. Download it again to read the rest.")
LOCKED = _("It is locked with a password. Unpack it first.")
UNSUPPORTED = _("This kind of archive cannot be read. Unpack it first.")
# Signature, flags, method, packed size, and the lengths of the name and of the extra field.
ZIP_HEADER = struct.Struct("<4s2xHH8xI4xHH")
ZIP_ENCRYPTED, ZIP_SIZE_FOLLOWS, ZIP_UTF_8 = 0x1, 0x8, 0x800
LONGEST_ZIP_TRAILER = 24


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
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError):
        yield from _salvaged_members(stream)
        raise EOFError from None
    with archive:
        for entry in sorted(archive.infolist(), key=lambda entry: entry.header_offset):
            if not entry.filename.endswith("/"):
                is_legacy = not entry.flag_bits & ZIP_UTF_8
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


def _salvaged_members(stream: IO[bytes]) -> Iterator[Member]:
    """A download that broke off lacks the index at the end, but each file also has a header of its own."""
    stream.seek(0)
    while (gap := (ahead := stream.read(LONGEST_ZIP_TRAILER + len(ZIP))).find(ZIP)) >= 0:
        stream.seek(gap - len(ahead), io.SEEK_CUR)
        _signature, flags, method, size, name_length, extra_length = ZIP_HEADER.unpack(stream.read(ZIP_HEADER.size))
        path = decode(stream.read(name_length))
        stream.seek(extra_length, io.SEEK_CUR)
        is_stored = method == zipfile.ZIP_STORED and not flags & ZIP_SIZE_FOLLOWS
        if flags & ZIP_ENCRYPTED or not (is_stored or method == zipfile.ZIP_DEFLATED or path.endswith("/")):
            return
        chunks = _inflated(stream) if method == zipfile.ZIP_DEFLATED else _stored(stream, size)
        if not path.endswith("/"):
            yield Member(path, is_stored and not size, chunks)
        deque(chunks, maxlen=0)


def _stored(stream: IO[bytes], size: int) -> Iterator[bytes]:
    while size:
        if not (chunk := stream.read(min(size, CHUNK))):
            raise EOFError
        size -= len(chunk)
        yield chunk


def _inflated(stream: IO[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    while not inflater.eof:
        packed = inflater.unconsumed_tail or stream.read(CHUNK)
        if chunk := inflater.decompress(packed, CHUNK):
            yield chunk
        elif not packed and not inflater.eof:
            raise EOFError
    stream.seek(-len(inflater.unused_data), io.SEEK_CUR)


class _Stream(io.RawIOBase):
    """Chunks, for a library that wants a file."""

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
