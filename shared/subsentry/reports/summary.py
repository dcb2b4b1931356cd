"""The few lines that say what a report found, for the terminal, Telegram and the workbook alike."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from subsentry.language.names import words_of
from subsentry.language.voice import Voice
from subsentry.model.phrase import Phrase, _, _n
from subsentry.model.subscription import Basis, State, Status, Subscription
from subsentry.reports import wording
from subsentry.reports.contents import Contents, firm_date
from subsentry.reports.drafts import Purpose

SOON = timedelta(days=30)
PURPOSES = {
    Purpose.CANCEL: _("cancellation"),
    Purpose.RENEGOTIATE: _("renegotiation"),
    Purpose.REFUND: _("refund request"),
}


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    items: Sequence[tuple[str, str]]
    """A vendor, and what there is to say of it."""


@dataclass(frozen=True, slots=True)
class Summary:
    alerts: Sequence[str]
    """What must be read first: a confidentiality label, or that the run was partial."""
    sections: Sequence[Section]
    notes: Sequence[str]


def summarise(contents: Contents, voice: Voice, just_read: Collection[str] = ()) -> Summary:
    alerts = [voice(alert) for alert in _alerts(contents)]
    if not contents.rows:
        return Summary(alerts, [], [voice(note) for note in _nothing_to_list(contents)])
    sections = [section(contents, voice) for section in (_renewing, _waste, _to_review, _unknown, _drafts)]
    sections += [_still_paying(contents, voice, just_read), _resubscribed(contents, voice, just_read)]
    return Summary(alerts, list(filter(None, sections)), [voice(note) for note in _notes(contents, voice)])


def _alerts(contents: Contents) -> Iterator[Phrase]:
    if contents.label and contents.rows:
        yield _("Confidential. A source is marked: {label}", label=contents.label)
    if n := contents.unread_files:
        yield _n(
            "Partial run: {n} file could not be read in full.", "Partial run: {n} files could not be read in full.", n
        )


def _nothing_to_list(contents: Contents) -> list[Phrase]:
    months = contents.settings.lookback_months
    if left_out := list(_left_out(contents)):
        return left_out
    if any(row.charges for row in contents.past):
        return [_("No running subscriptions: all that were found are cancelled or ended.")]
    return [
        _n(
            "No recurring charges found in the last month.",
            "No recurring charges found in the last {n} months.",
            months,
        )
    ]


def _heading(title: Phrase, rows: Sequence[Subscription], contents: Contents, voice: Voice) -> str:
    prices = [row.price for row in rows if row.price]
    if not prices:
        return voice(_("{title}: {count}", title=title, count=len(rows)))
    total = wording.total(prices, contents.settings.home_currency, voice)
    if len(prices) < len(rows):
        total = voice(_("{total} + unknown amounts", total=total))
    return voice(_("{title}: {count}, total {total}", title=title, count=len(rows), total=total))


def _renewing(contents: Contents, voice: Voice) -> Section:
    due = [(day, row) for row in contents.rows if (day := row.renewal.next) and day <= contents.today + SOON]
    rows = [row for _day, row in sorted(due, key=lambda pair: pair[0])]

    def when(row: Subscription) -> object:
        day = wording.next_renewal(row, voice)
        return _("trial ends {day}", day=day) if row.state is State.TRIAL else day

    items = [(row.name, voice([wording.cost(row, voice), when(row)])) for row in rows]
    return Section(_heading(_("Renewing in the next 30 days"), rows, contents, voice), items)


def _waste(contents: Contents, voice: Voice) -> Section:
    rows = [row for row in contents.rows if row.status is Status.WASTE]
    items = [(row.name, f"{voice(row.reasons[0])} ({wording.cost(row, voice)})") for row in rows]
    return Section(_heading(_("Likely waste"), rows, contents, voice), items)


def _to_review(contents: Contents, voice: Voice) -> Section | None:
    rows = [row for row in contents.rows if row.status is Status.REVIEW]
    doubts = [(row.name, [reason for reason in row.reasons if reason != row.renewal.why]) for row in rows]
    items = [(name, " ".join(map(voice, reasons))) for name, reasons in doubts if reasons]
    return Section(voice(_("{title}: {count}", title=_("To review"), count=len(items))), items) if items else None


def _unknown(contents: Contents, voice: Voice) -> Section:
    items = [(row.name, why_unknown(row, voice)) for row in contents.rows if not firm_date(row)]
    return Section(voice(_("{title}: {count}", title=_("Unknown renewal date"), count=len(items))), items)


def why_unknown(row: Subscription, voice: Voice) -> str:
    likely = row.renewal.basis is Basis.LIKELY
    return voice(_("Likely {day}. {why}", day=row.renewal.next, why=row.renewal.why) if likely else row.renewal.why)


def _drafts(contents: Contents, voice: Voice) -> Section:
    count = len(contents.drafts)
    heading = _("Drafts prepared: {count}, all unsent", count=count) if count else _("Drafts prepared: 0")
    names = {purpose: [draft.row.name for draft in contents.drafts if draft.purpose is purpose] for purpose in Purpose}
    items = [(wording.capitalised(voice(PURPOSES[purpose])), voice(some)) for purpose, some in names.items() if some]
    items += [(row.name, voice(_("No draft. {why}", why=why))) for row, why in contents.without_draft]
    return Section(voice(heading), items)


def _still_paying(contents: Contents, voice: Voice, just_read: Collection[str]) -> Section | None:
    items = [
        (row.name, voice(_("If so, say “keep {service}”, and it will warn again.", service=row.service)))
        for row in contents.rows
        if row.state is State.LAPSED and row.reference.latest in just_read
    ]
    return Section(voice(_("Still paying?")), items) if items else None


def _resubscribed(contents: Contents, voice: Voice, just_read: Collection[str]) -> Section | None:
    rows = [draft.row for draft in contents.drafts if draft.purpose is Purpose.REFUND]
    text = voice(_("If not, send the refund request in the drafts."))
    items = [(row.name, text) for row in rows if row.recharge and row.recharge.charge.source.id in just_read]
    return Section(voice(_("Did you resubscribe?")), items) if items else None


def _notes(contents: Contents, voice: Voice) -> Iterator[Phrase]:
    yearly = [row.yearly_cost for row in contents.rows if row.yearly_cost and row.state is State.ACTIVE]
    if yearly:
        total = wording.total(yearly, contents.settings.home_currency, voice)
        yield _("Active plans with a known price and period come to {total} a year.", total=total)
    yield from _namesakes(contents.rows)
    yield from _left_out(contents)
    if contents.oldest_mail:
        yield _("The billing mail goes back to {day}. Amounts are as written in it.", day=contents.oldest_mail)
    if not contents.has_contracts:
        yield _("No contracts were given, so terms and notice periods are missing.")
    if contents.settings.are_default:
        yield _("Default settings were used: 24 months back, and a notice window of 30 days.")


def _namesakes(rows: Sequence[Subscription]) -> Iterator[Phrase]:
    """One name that begins another. Two services of the catalogue are known to differ."""
    by_name = {tuple(words_of(row.service)): row for row in rows}
    for words, row in by_name.items():
        other = next((by_name[words[:end]] for end in range(1, len(words)) if words[:end] in by_name), None)
        if other and not (row.catalogue_id and other.catalogue_id):
            yield _(
                "If they are one vendor, say “merge {first} and {second}”.", first=other.service, second=row.service
            )


def _left_out(contents: Contents) -> Iterator[Phrase]:
    if contents.without_source:
        names = [row.name for row in contents.without_source]
        yield _("Dropped, because the source is missing: {services}.", services=names)
    if n := contents.too_small:
        yield _n("{n} plan is under your yearly minimum.", "{n} plans are under your yearly minimum.", n)
