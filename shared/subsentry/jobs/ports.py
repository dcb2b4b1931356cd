"""What the jobs need from the outside world."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Protocol

from subsentry.model.message import Block


class TryAgain(Exception):
    """A fault that a retry can mend. Any port may raise it."""


class Store(Protocol):
    """JSON text under a partition and a key. Every read sees every finished write."""

    def get(self, partition: str, key: str) -> str | None: ...

    def query(self, partition: str, prefix: str = "") -> Iterator[tuple[str, str]]:
        """Keys and values, in key order."""

    def put(self, partition: str, key: str, value: str, expires: datetime | None = None) -> None:
        """`expires` lets the store sweep the record away some time later. Until then it is still read."""

    def swap(self, partition: str, key: str, old: str | None, new: str, expires: datetime | None = None) -> bool:
        """Write only if the value is still `old`, where None is absent. The one atomic step that all claims use."""

    def delete(self, partition: str, key: str) -> None: ...

    def scrub(self) -> None:
        """Destroy any copy of deleted records that is within reach. It may be slow."""


class Files(Protocol):
    """Bytes under a path with forward slashes."""

    def get(self, path: str) -> bytes | None: ...

    def put(self, path: str, data: bytes) -> None: ...

    def list(self, prefix: str) -> Iterator[str]: ...

    def delete(self, path: str) -> None: ...

    def clear(self, folder: str) -> None:
        """Delete all that is under a path that ends with a slash, unfinished writes included."""


class Unreachable(TryAgain):
    """Telegram did not answer, or asked us to wait."""


class Blocked(Exception):
    """The user has blocked the bot or left Telegram."""


class Rejected(Exception):
    """Telegram refused the request itself, so the same request would fail again."""


class Messenger(Protocol):
    """Each method may raise any of the three errors above."""

    def send(self, chat: int, blocks: Sequence[Block], sent: Callable[[Sequence[Block]], None] | None = None) -> None:
        """A long message goes in parts. After each, `sent` is told which blocks are now delivered in full."""

    def send_file(self, chat: int, name: str, data: bytes) -> None: ...

    def acknowledge(self, press: str) -> None:
        """Stop a button spinning. Never raises: a late or lost answer does no harm."""

    def download(self, file_id: str) -> bytes: ...

    def start_link(self, payload: str) -> str:
        """A link that opens the bot and sends `/start payload`."""
