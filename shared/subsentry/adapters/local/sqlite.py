"""The store on a laptop: one table with the same keys and JSON as in DynamoDB."""

import sqlite3
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from subsentry.model import TryAgain

# A scan and the bot may write at once. Each write is one short statement, so waiting is enough.
BUSY_SECONDS = 30
SCHEMA = """
CREATE TABLE IF NOT EXISTS records (
    partition TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    expires INTEGER,
    PRIMARY KEY (partition, key)
) WITHOUT ROWID
"""


class SqliteStore:
    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600, exist_ok=True)
        self._db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        self._use_write_ahead_log()
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute("PRAGMA secure_delete = ON")
        self._db.execute(SCHEMA)
        self._db.execute("CREATE INDEX IF NOT EXISTS expiry ON records (expires) WHERE expires IS NOT NULL")

    def _use_write_ahead_log(self) -> None:
        """Switch to WAL, retrying: this one pragma does not wait for a lock, and two first runs can meet here."""
        for _attempt in range(50):
            try:
                self._db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                time.sleep(0.1)

    def get(self, partition: str, key: str) -> str | None:
        rows = self._db.execute("SELECT value FROM records WHERE partition = ? AND key = ?", (partition, key))
        return next((value for (value,) in rows.fetchall()), None)

    def query(self, partition: str, prefix: str = "") -> Iterator[tuple[str, str]]:
        rows = self._db.execute(
            "SELECT key, value FROM records WHERE partition = ? AND key >= ? AND key < ? ORDER BY key",
            (partition, prefix, prefix + "\U0010ffff"),
        )
        return iter(rows.fetchall())

    def put(self, partition: str, key: str, value: str, expires: datetime | None = None) -> None:
        self._db.execute("REPLACE INTO records VALUES (?, ?, ?, ?)", (partition, key, value, _seconds(expires)))

    def swap(self, partition: str, key: str, old: str | None, new: str, expires: datetime | None = None) -> bool:
        if old is None:
            insert = "INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?)"
            return self._db.execute(insert, (partition, key, new, _seconds(expires))).rowcount == 1
        update = "UPDATE records SET value = ?, expires = ? WHERE partition = ? AND key = ? AND value = ?"
        return self._db.execute(update, (new, _seconds(expires), partition, key, old)).rowcount == 1

    def delete(self, partition: str, key: str) -> None:
        self._db.execute("DELETE FROM records WHERE partition = ? AND key = ?", (partition, key))

    def scrub(self) -> None:
        """Vacuum and truncate the log: `secure_delete` misses it, and the copies left by rows that changed page."""
        self._db.execute("VACUUM")
        busy, _pages, _written = self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise TryAgain("another program is reading the store")

    def sweep(self, now: datetime) -> None:
        """Delete expired records, as DynamoDB's time to live does by itself."""
        self._db.execute("DELETE FROM records WHERE expires < ?", (_seconds(now),))


def _seconds(instant: datetime | None) -> int | None:
    return int(instant.timestamp()) if instant else None
