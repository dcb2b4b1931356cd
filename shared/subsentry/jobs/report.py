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
    chart: bytes | None = None


def build_report(
    account: Account,
    now: datetime,
    link_to: Callable[[Source], str],
    just_read: Collection[str] = (),
    *,
    is_for_a_phone: bool = False,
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

    # A phone cannot open this machine's files, so the workbook must then quote its sources itself.
    is_stranded = is_for_a_phone and link_to(contents.rows[0].source).startswith("file:")
    xlsx = workbook(contents, summary, tr, link_to, account.quotes if is_stranded else None)
    drafts = draft_files(contents.drafts, now)
    return Report(summary, contents, name, xlsx, drafts, calendar_for(ledger, now), chart_for(ledger))


def chart_for(ledger: Ledger) -> bytes | None:
    from subsentry.reports.chart import chart  # Pillow is slow to import

    return chart(ledger.listed, ledger.today, ledger.settings.home_currency, translator_for(ledger.settings.language))


def calendar_for(ledger: Ledger, now: datetime, *, is_feed: bool = False) -> bytes:
    from subsentry.reports.calendar import calendar  # icalendar is slow to import

    return calendar(ledger.listed, ledger.settings, translator_for(ledger.settings.language), now, is_feed=is_feed)
