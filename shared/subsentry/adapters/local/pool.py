"""`map` over a process pool. Only the command line uses it: Lambda has no shared memory, so no process pools."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from threading import Thread
from typing import TypeVar

from subsentry.model import Refusal, _

A = TypeVar("A")
B = TypeVar("B")

MIN_BATCHES_FOR_POOL = 4
MAX_WORKERS = 16
# Enough that no worker waits while the parent stores results, and few enough that memory stays flat.
MAX_QUEUED_PER_WORKER = 4


def parallel_map(work: Callable[[A], B], batches: Iterable[A]) -> Iterator[B]:
    rest = iter(batches)
    first = list(islice(rest, MIN_BATCHES_FOR_POOL))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, MAX_WORKERS)
    if len(first) < MIN_BATCHES_FOR_POOL or workers == 1:
        yield from map(work, chain(first, rest))
        return
    pool = ProcessPoolExecutor(workers, initializer=_follow_parent)
    running: deque[Future[B]] = deque()
    try:
        for batch in chain(first, rest):
            running.append(pool.submit(work, batch))
            if len(running) > MAX_QUEUED_PER_WORKER * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenProcessPool:
        raise Refusal(_("A worker process died, perhaps for lack of memory. Scan again to go on.")) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Make a worker leave Ctrl-C to its parent, and exit if the parent is killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
