"""Reads files in worker processes, so that one which eats the memory, crashes a library or hangs costs only itself.

It uses plain processes and pipes: Lambda has no shared memory for a pool, and a pool cannot tell what killed a worker.
"""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

from subsentry.model import Phrase, _
from subsentry.reading.document import Unreadable
from subsentry.reading.sources.items import Item

T = TypeVar("T")

MAX_WORKERS = 16
MAX_BATCH_BYTES, MAX_BATCH_ITEMS = 1_000_000, 64
MAX_SECONDS = 60
# With the function itself, this stays within Lambda's 1 GB.
MAX_MEMORY = 640 * 2**20
STOPPED = _(
    "Reading it crashed, or went over the limit of {seconds} seconds or {megabytes} MB.",
    seconds=MAX_SECONDS,
    megabytes=MAX_MEMORY // 2**20,
)


class Workers:
    """Workers start when they are needed and then stay, since each takes a moment to load its word lists."""

    def __init__(self, count: int | None = None, seconds: int = MAX_SECONDS) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._count, self._seconds = count or min(cores, MAX_WORKERS), seconds
        self._idle: list[_Worker] = []

    def __call__(self, work: Callable[[Item], T], items: Iterable[Item]) -> Iterator[tuple[Item, T | Unreadable]]:
        """Yield each item with its result, or with why it has none, in the order that they are done."""
        batches, busy = _batches(items), dict[Any, _Worker]()
        waiting = deque(filter(None, [next(batches, None)]))
        done: list[tuple[Item, T | Unreadable]] = []
        try:
            while waiting or busy or done:
                while waiting and len(busy) < self._count:
                    worker = self._next_worker()
                    busy[worker.pipe] = worker
                    worker.start(work, waiting.popleft())
                    waiting.extend(filter(None, [None if waiting else next(batches, None)]))
                yield from done  # Only now, so that no worker waits while these are stored.
                done = []
                for pipe in wait(list(busy)) if busy else ():
                    worker = busy.pop(pipe)
                    batch, results = worker.batch, worker.results()
                    self._idle.append(worker)
                    if results is None and len(batch) > 1:
                        waiting.extend([item] for item in batch)  # One at a time shows which item did it.
                    else:
                        done += zip(batch, results or [Unreadable(STOPPED)], strict=True)
        finally:
            for worker in busy.values():
                worker.stop()

    def _next_worker(self) -> "_Worker":
        self._idle = [worker for worker in self._idle if worker.is_alive]
        return self._idle.pop() if self._idle else _Worker(self._seconds)


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(item.data)
        if size >= MAX_BATCH_BYTES or len(batch) >= MAX_BATCH_ITEMS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class _Worker:
    def __init__(self, seconds: int) -> None:
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self.pipe, seconds), daemon=True)
        self._process.start()
        theirs.close()
        self.batch: list[Item] = []

    @property
    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def start(self, work: Callable[[Item], object], batch: list[Item]) -> None:
        self.batch = batch
        self.pipe.send((work, batch))

    def results(self) -> list[Any] | None:
        """Wait for the batch's results. Return None if the worker died."""
        try:
            return [Unreadable(cause) if cause else result for result, cause in self.pipe.recv()]
        except (EOFError, OSError):
            self.stop()
            return None

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(pipe: Connection, parents_end: Connection, seconds: int) -> None:
    parents_end.close()  # So that the pipe ends when the parent does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _limit_memory()
    with suppress(EOFError, OSError):
        while True:
            work, batch = pipe.recv()
            pipe.send([_attempt(work, item, seconds) for item in batch])


def _attempt(work: Callable[[Item], T], item: Item, seconds: int) -> tuple[T | None, Phrase | None]:
    # Unhandled, an alarm ends the process even inside native code. Windows has none.
    alarm = getattr(signal, "alarm", lambda seconds: 0)
    alarm(seconds)
    try:
        return work(item), None
    except Unreadable as error:
        return None, error.cause
    finally:
        alarm(0)


def _limit_memory() -> None:
    """Cap the address space, which only Linux enforces."""
    if sys.platform == "linux":
        import resource

        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        _soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (min(used + MAX_MEMORY, hard % 2**63), hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
