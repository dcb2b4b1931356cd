"""What goes into a report, and what was left out of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from subsentry.ledger.build import Ledger
from subsentry.ledger.doubts import Unsure
from subsentry.ledger.subscription.status import in_home_currency
from subsentry.model import Basis, Channel, Phrase, Settings, Source, Subscription
from subsentry.reports.drafts import Draft, draft_for, needs_action, purpose_for, why_no_draft


@dataclass(frozen=True, slots=True)
class Contents:
    today: date
    settings: Settings
    rows: Sequence[Subscription]
    """Trials, active and lapsed rows: firm dates in order, then the rest."""
    past: Sequence[Subscription]
    """Cancelled and ended rows, for their charges."""
    sources: dict[str, Source]
    """The documents that can be linked to, by id."""
    drafts: Sequence[Draft]
    without_draft: Sequence[tuple[Subscription, Phrase]]
    without_source: Sequence[Subscription]
    unsure: Sequence[Unsure]
    seen_once: Sequence[str]
    too_small: int
    unread_files: int
    oldest_mail: date | None
    has_contracts: bool

    @property
    def label(self) -> str | None:
        labels = {row.label for row in (*self.rows, *self.past)} | {item.source.label for item in self.unsure}
        return ", ".join(sorted(filter(None, labels))) or None


def firm_date(row: Subscription) -> date | None:
    """Return the next renewal unless it is an estimate, since a workbook gets passed around and trusted."""
    return row.renewal.next if row.renewal.basis in (Basis.STATED, Basis.OBSERVED) else None


def contents_of(ledger: Ledger, is_stored: Callable[[Source], bool], unread_files: int) -> Contents:
    settings, today = ledger.settings, ledger.today
    worthwhile = [row for row in ledger.listed if _worth_reporting(row, settings)]
    linked = [(row, _with_a_source(row, is_stored)) for row in worthwhile]
    rows = [row for _original, row in linked if row]
    rows.sort(key=lambda row: (firm_date(row) or date.max, not row.running))
    past = [row for row in ledger.rows if not row.listed]
    acted_on = [(row, why_no_draft(row)) for row in rows if needs_action(row, settings, today)]
    shown = [row.source for row in rows] + [c.source for row in (*rows, *past) for c in (*row.charges, *row.refunds)]
    mail = [source for source in ledger.sources if source.channel is not Channel.TYPED]
    return Contents(
        today=today,
        settings=settings,
        rows=rows,
        past=past,
        sources={source.id: source for source in shown if is_stored(source)},
        drafts=[draft_for(row, purpose_for(row, today), settings) for row, why in acted_on if not why],
        without_draft=[(row, why) for row, why in acted_on if why],
        without_source=[original for original, row in linked if row is None],
        unsure=ledger.unsure,
        seen_once=ledger.seen_once,
        too_small=len(ledger.listed) - len(worthwhile),
        unread_files=unread_files,
        oldest_mail=min((source.date for source in mail if source.date), default=None),
        has_contracts=any(row.contract for row in ledger.rows),
    )


def _worth_reporting(row: Subscription, settings: Settings) -> bool:
    return row.yearly_cost is None or in_home_currency(row.yearly_cost, settings) >= settings.minimum_yearly


def _with_a_source(row: Subscription, is_stored: Callable[[Source], bool]) -> Subscription | None:
    source = next(filter(is_stored, (row.source, *reversed(row.sources))), None)
    return replace(row, source=source) if source else None
