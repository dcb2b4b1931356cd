"""Files, folders and mailboxes on disk, to the bytes of one message or document at a time."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from subsentry.model.phrase import Phrase, _
from subsentry.reading import limits
from subsentry.reading.mbox import is_mbox, split_mbox

OUTPUT_MARKER = ".subsentry-output"
CHUNK = limits.MEGABYTE
IRRELEVANT = """
    .avif .bmp .gif .heic .ico .jpeg .jpg .png .psd .svg .tif .tiff .webp
    .aac .avi .flac .m4a .mkv .mov .mp3 .mp4 .ogg .wav .webm
    .otf .ttf .woff .woff2 .css .js .json .jsonl .py .pyc .sh .toml .yaml .yml
    .dll .dmg .exe .iso .so .db .ini .lnk .lock .log .msf .plist .sqlite .tmp .ics .vcf
"""
IRRELEVANT_SUFFIXES = frozenset(IRRELEVANT.split())
# Hidden files, Word's lock files, and what mail programs and macOS leave beside an export.
IRRELEVANT_STARTS = (".", "~$", "__MACOSX", "table_of_contents")


@dataclass(frozen=True, slots=True)
class Item:
    name: str
    data: bytes = field(repr=False)
    size: int
    """The bytes of input that it took up. Over a whole walk they add up to `total_size`."""


@dataclass(frozen=True, slots=True)
class Failure:
    name: str
    cause: Phrase
    size: int = 0


def walk(paths: Iterable[Path]) -> Iterator[Item | Failure]:
    for found in _files(paths):
        if isinstance(found, Failure):
            yield found
            continue
        try:
            with found.open("rb") as stream:
                yield from _contents(found, stream)
        except OSError as error:
            yield _failure(found, error)


def total_size(paths: Iterable[Path]) -> int:
    total = 0
    for found in _files(paths):
        if isinstance(found, Path):
            with suppress(OSError):
                total += found.stat().st_size
    return total


def _contents(path: Path, stream: BinaryIO) -> Iterator[Item | Failure]:
    """A container is told here, by how it starts or by its name. Anything else is one item."""
    start = stream.read(CHUNK)
    suffix = path.suffix.lower()
    if suffix == ".mbox" or (is_mbox(start) and suffix != ".eml"):
        yield from _mailbox(_name(path), chain([start], iter(partial(stream.read, CHUNK), b"")))
    else:
        yield _whole_file(path, start, stream)


def _mailbox(name: str, chunks: Iterable[bytes]) -> Iterator[Item | Failure]:
    for number, (data, size) in enumerate(split_mbox(chunks), 1):
        entry = f"{name}#{number}"
        yield Failure(entry, limits.TOO_LARGE, size) if data is None else Item(entry, data, size)


def _whole_file(path: Path, start: bytes, stream: BinaryIO) -> Item | Failure:
    size = path.stat().st_size
    if size <= limits.MOST_BYTES:
        # A pipe has no size until it is read.
        data = start if len(start) < CHUNK else start + stream.read(limits.MOST_BYTES)
        if len(data) <= limits.MOST_BYTES:
            return Item(_name(path), data, len(data))
    return Failure(_name(path), limits.TOO_LARGE, size)


def _files(paths: Iterable[Path]) -> Iterator[Path | Failure]:
    """Each file once, however many links or arguments lead to it."""
    seen: set[Path] = set()
    stack = list(paths)[::-1]
    while stack:
        path = stack.pop()
        try:
            path.stat()
            if (real := path.resolve()) in seen:
                continue
            seen.add(real)
            if not path.is_dir():
                yield path
            elif not (path / OUTPUT_MARKER).exists():
                stack += sorted(filter(_is_relevant, path.iterdir()), reverse=True)
        except OSError as error:
            yield _failure(path, error)


def _is_relevant(path: Path) -> bool:
    if path.name.startswith(IRRELEVANT_STARTS):
        return False
    try:
        if path.is_dir():
            return True
        if path.match("subscriptions-*.xlsx") and (path.parent / "sources" / OUTPUT_MARKER).exists():
            return False
        # Opening a pipe or a device could wait for ever. A broken link is kept, to be reported.
        is_special = path.exists() and not path.is_file()
    except OSError:
        is_special = False
    return not is_special and path.suffix.lower() not in IRRELEVANT_SUFFIXES


def _name(path: Path) -> str:
    """A name in a legacy charset comes with surrogates, which could be neither stored nor printed."""
    return str(path).encode(errors="replace").decode()


def _failure(path: Path, error: OSError) -> Failure:
    if isinstance(error, FileNotFoundError):
        return Failure(_name(path), _("There is no such file or folder."))
    if isinstance(error, PermissionError):
        return Failure(_name(path), _("You do not have permission to read it."))
    return Failure(_name(path), _("It could not be opened: {reason}.", reason=error.strerror or str(error)))
