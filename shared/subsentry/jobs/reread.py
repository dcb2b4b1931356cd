"""Read stored documents again with today's parser."""

from collections.abc import Callable
from datetime import datetime

from subsentry.jobs.account import Account
from subsentry.jobs.ingest import Arrival, readings_of
from subsentry.model.phrase import Phrase, _
from subsentry.model.source import Channel, Source
from subsentry.reading.document import Unreadable


def reread(account: Account, now: datetime, report: Callable[[Source, Phrase], None]) -> int:
    """How many now read differently. One that cannot be read keeps the findings that it had."""
    changed = 0
    for source in account.sources():
        try:
            changed += source.channel is not Channel.TYPED and _reread(account, source, now)
        except Unreadable as error:
            if source.findings:
                report(source, error.cause)
    return changed


def _reread(account: Account, source: Source, now: datetime) -> bool:
    raw = account.raw(source)
    if raw is None:
        raise Unreadable(_("There is no such file or folder."))
    arrival, changed = Arrival(source.channel, now, account.today(now), source.envelope), False
    for reading in readings_of(raw, f"source{source.suffix}", account.settings):
        if reading.document.id == source.id:
            changed |= account.replace_findings(arrival.source(reading))
        elif reading.findings:  # A mail inside it that the earlier parser could not open.
            changed |= account.add_source(arrival.source(reading), reading.document.raw)
    return changed
