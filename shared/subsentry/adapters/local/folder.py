"""Files on a laptop, readable by their owner only."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

UNFINISHED = ".part"


class Folder:
    def __init__(self, root: Path, *, is_durable: bool = False) -> None:
        """A durable folder has each file on the disk before `put` returns, so no record can outlive its file."""
        self.root, self._is_durable = root, is_durable

    def get(self, path: str) -> bytes | None:
        try:
            return (self.root / path).read_bytes()
        except FileNotFoundError:
            return None

    def put(self, path: str, data: bytes) -> None:
        """Write atomically: a killed process or a full disk leaves no half of a file under the real name."""
        target = self.root / path
        make_private_folder(target.parent)
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".", suffix=UNFINISHED)
        try:
            with errors_naming(target), os.fdopen(descriptor, "wb") as file:
                file.write(data)
                if self._is_durable:
                    file.flush()
                    os.fsync(descriptor)
            Path(name).replace(target)
            if self._is_durable:
                _sync_folder(target.parent)
        except BaseException:
            Path(name).unlink(missing_ok=True)
            raise

    def list(self, prefix: str) -> Iterator[str]:
        folder = self.root / prefix.rpartition("/")[0]
        # An unfinished file is a killed process's, or one that another process is writing now.
        files = (file for file in folder.rglob("*") if file.is_file() and file.suffix != UNFINISHED)
        paths = (file.relative_to(self.root).as_posix() for file in files)
        return iter(sorted(path for path in paths if path.startswith(prefix)))

    def delete(self, path: str) -> None:
        (self.root / path).unlink(missing_ok=True)

    def clear(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.root / folder)


def _sync_folder(path: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder.
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def errors_naming(path: Path) -> Iterator[None]:
    """Add the path to an `OSError`: a failed write names no file, and the user needs to know which disk is full."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


def make_private_folder(path: Path) -> None:
    if not path.is_dir():
        make_private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
