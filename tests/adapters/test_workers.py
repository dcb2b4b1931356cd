import ctypes
import os
import sys

import pytest

from subsentry.adapters.workers import Workers
from subsentry.model import _
from subsentry.reading.document import Unreadable
from subsentry.reading.sources.items import Item

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the limits are Linux's")


def read(item):
    match item.name:
        case "crash":
            os.abort()
        case "hang":
            ctypes.PyDLL(None).pause()  # In native code, with the interpreter's lock held.
        case "memory":
            return len(bytearray(2**30))
        case "refused":
            raise Unreadable(_("It is empty."))
    return item.data


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("fault", ["crash", "hang", "memory", "refused"])
def test_a_file_that_ends_its_worker_is_named_and_the_rest_is_read(fault, count):
    items = [Item(fault if n in (3, 70) else f"good{n}", b"%d" % n) for n in range(150)]
    results = list(Workers(count, seconds=1)(read, items))
    assert sorted(item.data for item, result in results if isinstance(result, Unreadable)) == [b"3", b"70"]
    assert sum(result == item.data for item, result in results) == 148


def test_a_worker_is_used_again_and_replaced_if_it_died_meanwhile():
    workers = Workers(1)
    first, second = (next(iter(dict(workers(pid, [Item("a", b"")])).values())) for _turn in range(2))
    os.kill(first, 9)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    [(_item, third)] = workers(pid, [Item("a", b"")])
    assert first == second != third and isinstance(third, int)


def pid(item):
    return os.getpid()
