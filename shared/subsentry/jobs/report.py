"""Build the workbook, summary, drafts and calendar from what is stored."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime

from subsentry.i18n.translator import translator_for
from subsentry.ledger.build import Ledger
from subsentry.model import Channel, Source
from subsentry.reports.contents import Contents, contents_of
from subsentry.reports.drafts import draft_files
from subsentry.reports.summary import Summary, summarise
from subsentry.storage.account import Account

CALENDAR_NAME = "subscriptions.ics"


@dataclass(frozen=True, slots=True)
class Report:
    summary: Summary
    contents: Contents
    workbook_name: str
    workbook: bytes | None = None
    """None when nothing was found."""
    drafts: dict[str, bytes] = field(default_factory=dict)
    calendar: bytes = b""


def build_report(
    account: Account, now: datetime, link_to: Callable[[Source], str], just_read: Collection[str] = ()
) -> Report:
    """Build a report. The lapsed rows of `just_read`, the new documents' ids, get the one "Still paying?" question."""
    ledger, tr = account.ledger(now), translator_for(account.settings.language)
    stored = set(account.files.list(f"{account.folder}sources/"))
    unread = account.profile.unread_files + sum(key.startswith("source#") for key in account.damaged)
    contents = contents_of(
        ledger, lambda source: source.channel is Channel.BANK or account.path_of(source) in stored, unread
    )
    summary = summarise(contents, tr, just_read)
    name = f"subscriptions-{ledger.today}.xlsx"
    if not contents.rows:
        return Report(summary, contents, name)

    from subsentry.reports.workbook import workbook  # openpyxl is slow to import

    xlsx = workbook(contents, summary, tr, link_to)
    return Report(summary, contents, name, xlsx, draft_files(contents.drafts, now), calendar_for(ledger, now))


def calendar_for(ledger: Ledger, now: datetime) -> bytes:
    from subsentry.reports.calendar import calendar  # icalendar is slow to import

    return calendar(ledger.listed, ledger.settings, translator_for(ledger.settings.language), now)
