"""`map` over every core. Only the command line uses it: Lambda has no shared memory, so no process pools."""

import gc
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

from subsentry.model.phrase import Refusal, _

A = TypeVar("A")
B = TypeVar("B")

WORTH_A_POOL = 4
# Enough that no worker waits while the parent stores results, and few enough that memory stays flat.
QUEUED_FOR_EACH = 4
# Python looks for cycles every 700 new objects, several times for each mail. Few of them are in one.
OBJECTS_BETWEEN_COLLECTIONS = 20_000


def on_every_core(work: Callable[[A], B], batches: Iterable[A]) -> Iterator[B]:
    rest = iter(batches)
    first = list(islice(rest, WORTH_A_POOL))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if len(first) < WORTH_A_POOL or cores == 1:
        yield from map(work, chain(first, rest))
        return
    gc.freeze()  # What is loaded by now stays, and a worker that looked through it would copy its pages.
    pool = ProcessPoolExecutor(min(cores, 16), initializer=_start_worker)
    running: deque[Future[B]] = deque()
    try:
        for batch in chain(first, rest):
            running.append(pool.submit(work, batch))
            if len(running) > QUEUED_FOR_EACH * min(cores, 16):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenProcessPool:
        raise Refusal(_("A worker process died, perhaps for lack of memory. Scan again to go on.")) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    _follow_parent()


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle, and if the parent is killed no worker must linger."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
