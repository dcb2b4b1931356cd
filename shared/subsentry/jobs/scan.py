"""Read a whole mailbox or folder into an account."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime

from subsentry.jobs.account import Account
from subsentry.jobs.ingest import Arrival, Tally, problems_in, readings_of, within_lookback
from subsentry.model.source import Channel
from subsentry.reading.document import Unreadable
from subsentry.reading.files import Failure, Item


def scan(account: Account, items: Iterable[Item | Failure], now: datetime, report: Callable[[Failure], None]) -> Tally:
    """Each document is stored as it is read, so an interrupted scan keeps what it had."""
    arrival, tally = Arrival(Channel.SCAN, now, account.today(now)), Tally()
    for item in items:
        failures = [item] if isinstance(item, Failure) else _take(account, item, arrival, tally)
        tally.unread += bool(failures)
        for failure in failures:
            report(failure)
    account.update(lambda profile: replace(profile, unread_files=tally.unread))
    return tally


def _take(account: Account, item: Item, arrival: Arrival, tally: Tally) -> list[Failure]:
    try:
        readings = readings_of(item.data, item.name, account.settings)
    except Unreadable as error:
        return [Failure(item.name, error.cause)]
    for reading in readings:
        tally.documents += 1
        source = arrival.source(reading)
        if within_lookback(reading, account.settings, arrival.day) and account.add_source(source, reading.document.raw):
            tally.added.add(source.id)
    return [Failure(item.name, problem) for reading in readings for problem in problems_in(reading)]
