"""Walk files, folders, mailboxes and archives, yielding the bytes of one message or document at a time."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from subsentry.model import _
from subsentry.reading.mail import emlx
from subsentry.reading.sources import selection
from subsentry.reading.sources.containers import contents
from subsentry.reading.sources.items import Failure, Item, printable

OUTPUT_MARKER = ".subsentry-output"
THUNDERBIRD_STORES = ("ImapMail", "Mail")


def walk(paths: Iterable[Path], progress: Callable[[int], object] = lambda count: None) -> Iterator[Item | Failure]:
    """Yield every mail and document under the paths. The bytes passed to `progress` add up to `total_size`."""
    for found in _files(paths):
        if isinstance(found, Failure):
            yield found
            continue
        try:
            yield from _contents(found, progress)
        except OSError as error:
            yield _failure(found, error)


def _contents(path: Path, progress: Callable[[int], object]) -> Iterator[Item | Failure]:
    with path.open("rb") as stream:
        reported = 0
        for found in contents(_name(path), stream):
            if stream.seekable():
                progress(stream.tell() - reported)
                reported = stream.tell()
            if isinstance(found, Item) and path.name.lower().endswith(emlx.PARTIAL):
                found = replace(found, data=emlx.with_attachments(found.data, path))
            yield found
        progress(path.stat().st_size - reported)


def total_size(paths: Iterable[Path]) -> int:
    total = 0
    for found in _files(paths):
        if isinstance(found, Path):
            with suppress(OSError):
                total += found.stat().st_size
    return total


def _files(paths: Iterable[Path]) -> Iterator[Path | Failure]:
    """Yield each file once, however many links or arguments lead to it."""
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
                stack += sorted(filter(_is_relevant, _children(path)), reverse=True)
        except OSError as error:
            yield _failure(path, error)


def _children(folder: Path) -> Iterable[Path]:
    """List a folder's entries, or only its mail if it is a Thunderbird profile or a Google Takeout."""
    if (folder / "prefs.js").exists() and (stores := [p for p in folder.iterdir() if p.name in THUNDERBIRD_STORES]):
        return stores
    if (folder / "archive_browser.html").exists():
        return [path for path in folder.glob("*/*.mbox") if not selection.is_drive(path.parent.name)]
    return folder.iterdir()


def _is_relevant(path: Path) -> bool:
    try:
        if path.is_dir():
            return not _is_store_internal(path) and selection.is_wanted_folder(path.name, _is_maildir(path))
        if path.match("subscriptions-*.xlsx") and (path.parent / "sources" / OUTPUT_MARKER).exists():
            return False
        # Opening a pipe or a device could wait for ever.
        if path.exists():
            return path.is_file() and _is_relevant_file(path)
    except OSError:
        pass
    # A broken link or a locked file is kept, to be reported.
    return selection.is_wanted_file(path.name, path.parent.name, is_empty=False)


def _is_relevant_file(path: Path) -> bool:
    is_empty = not path.stat().st_size
    if is_empty and path.with_name(f"{path.name}.msf").exists():
        return False
    if not selection.is_wanted_file(path.name, path.parent.name, is_empty):
        return False
    if path.suffix.lower() != ".json":
        return True
    with path.open("rb") as stream:
        return selection.is_wanted_start(path.name, stream.read(selection.SAMPLE))


def _is_maildir(folder: Path) -> bool:
    return (folder / "cur").is_dir()


def _is_store_internal(folder: Path) -> bool:
    """Whether a folder holds mail still being delivered, Apple Mail's index, or attachments read with their mail."""
    if folder.name == "tmp":
        return _is_maildir(folder.parent)
    if folder.name == "Attachments":
        return any(folder.parent.glob("Messages/*.emlx"))
    return folder.name == "MailData" and (folder / "Envelope Index").exists()


def _name(path: Path) -> str:
    return printable(str(path))


def _failure(path: Path, error: OSError) -> Failure:
    if isinstance(error, FileNotFoundError):
        return Failure(_name(path), _("There is no such file or folder."))
    if isinstance(error, PermissionError):
        return Failure(_name(path), _("You do not have permission to read it."))
    return Failure(_name(path), _("It could not be opened: {reason}.", reason=error.strerror or str(error)))
