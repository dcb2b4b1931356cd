"""What storage needs from the outside world. Any method may raise `TryAgain`."""

from collections.abc import Iterator
from datetime import datetime
from typing import Protocol


class Store(Protocol):
    """JSON text under a partition and a key. Every read sees every finished write."""

    def get(self, partition: str, key: str) -> str | None: ...

    def query(self, partition: str, prefix: str = "") -> Iterator[tuple[str, str]]:
        """Return the keys that start with `prefix` and their values, in key order."""

    def put(self, partition: str, key: str, value: str, expires: datetime | None = None) -> None:
        """Write a record. After `expires` the store may sweep it away; until it does, the record is still read."""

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
