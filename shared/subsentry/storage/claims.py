"""Leases and once-only work: one worker does a job, and the job is not lost if that worker dies."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from subsentry.model import TryAgain
from subsentry.storage.ports import Store
from subsentry.storage.records import DamagedRecord, decode, encode

# Longer than Telegram, SES or the queues go on repeating a delivery, the replay of dead letters aside.
REMEMBERED = timedelta(days=4)
HELD = "another worker holds the lease"


class Busy(TryAgain):
    """Another worker holds the lease. That is a reason to retry, never a success: it may be about to die."""


@dataclass(frozen=True, slots=True)
class Claim:
    holder: str = ""
    until: datetime | None = None
    done: bool = False


@contextmanager
def lease(store: Store, partition: str, key: str, now: datetime, length: timedelta) -> Iterator[Claim]:
    """Hold a lease, or raise `Busy`, and yield the previous claim. `length` must be longer than the work can take."""
    old = store.get(partition, key)
    before = _claim_in(old)
    if before.done:
        yield before
        return
    ours = encode(Claim(secrets.token_hex(8), now + length))
    # A lease that ends further off than any could is left from before the clock was set back.
    if before.until is not None and now < before.until <= now + 2 * length:
        raise Busy(HELD)
    try:
        # Inside the `try`: a swap whose answer is lost has taken the lease all the same.
        if not store.swap(partition, key, old, ours, now + REMEMBERED):
            raise Busy(HELD)
        yield before
    finally:
        with suppress(TryAgain):  # It runs out by itself, and the work's own outcome is what counts.
            store.swap(partition, key, ours, encode(Claim()), now + REMEMBERED)


def _claim_in(text: str | None) -> Claim:
    """Decode a claim. A damaged one counts as free, or it would stop the work for good."""
    try:
        return decode(Claim, text) if text else Claim()
    except DamagedRecord:
        return Claim()


def once(store: Store, name: str, now: datetime, length: timedelta, work: Callable[[], None]) -> None:
    """Run `work` unless it was done. Completion is recorded afterwards, so a crash repeats it rather than losing it."""
    partition = f"once#{name}"
    with lease(store, partition, "claim", now, length) as before:
        if not before.done:
            work()
            store.put(partition, "claim", encode(Claim(done=True)), now + REMEMBERED)
