"""Read stored documents again with today's parser, which also mends their damaged records."""

from collections.abc import Callable
from datetime import datetime
from pathlib import PurePosixPath

from subsentry.jobs.mail.ingest import Arrival
from subsentry.jobs.mail.runner import Runner, in_this_process, read_item
from subsentry.jobs.mail.second_reader import SecondReader
from subsentry.model import Channel, Envelope, Phrase, Source, Verb, _
from subsentry.reading.document import Unreadable
from subsentry.reading.sources.items import Item
from subsentry.storage.account import Account


def reread(
    account: Account,
    now: datetime,
    report: Callable[[Source, Phrase], None],
    report_lost: Callable[[str], None],
    second: SecondReader | None = None,
    run: Runner = in_this_process,
) -> int:
    """Reread every source, and return how many changed. One that cannot be read keeps the findings that it had.

    `report_lost` is given the key of each damaged record that could not be made again, and was set aside.
    """
    changed = 0
    for source in account.sources() + _with_damaged_records(account, now):
        try:
            changed += source.channel is not Channel.TYPED and _reread(account, source, now, second, run)
        except Unreadable as error:
            if source.findings:
                report(source, error.cause)
    account.marks()  # Only to find the damaged ones.
    for key in sorted(account.damaged):
        account.set_aside(key)
        report_lost(key)
    return changed


def _with_damaged_records(account: Account, now: datetime) -> list[Source]:
    """Rebuild damaged sources from their file names. How they came is lost, so none counts as signed by its sender."""
    typed = {decision.row.latest for decision in account.decisions() if decision.verb is Verb.ADD and decision.row}
    files = map(PurePosixPath, account.files.list(f"{account.folder}sources/") if account.damaged else ())
    return [
        Source(file.stem, file.suffix, Channel.SCAN, now, account.today(now), envelope=Envelope("", ""))
        for file in files
        if f"source#{file.stem}" in account.damaged and file.stem not in typed
    ]


def _reread(account: Account, source: Source, now: datetime, second: SecondReader | None, run: Runner) -> bool:
    raw = account.raw(source)
    if raw is None:
        raise Unreadable(_("There is no such file or folder."))
    arrival, changed = Arrival(source.channel, now, account.today(now), source.envelope), False
    for reading in read_item(Item(f"source{source.suffix}", raw), account.settings, run):
        if reading.document.is_picture:
            continue  # Its dates were read as of the day it came, and the user has been asked about them.
        reading = second.read(reading) if second else reading
        # Another id is a mail inside it that the earlier parser could not open.
        if reading.document.id == source.id or reading.findings or reading.doubt:
            changed |= account.add_source(arrival.source(reading), reading.document.raw)
    return changed
