"""The few lines that say what a report found, for the terminal, Telegram and the workbook alike."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from subsentry.i18n.translator import Translator
from subsentry.model import Basis, Phrase, State, Status, Subscription, _, _n
from subsentry.reports import wording
from subsentry.reports.bank import findings_of_the_bank
from subsentry.reports.contents import Contents, firm_date
from subsentry.reports.drafts import Purpose
from subsentry.text.names import words_of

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


def summarise(contents: Contents, tr: Translator, just_read: Collection[str] = ()) -> Summary:
    alerts = [tr(alert) for alert in _alerts(contents)]
    unsure = _unsure(contents, tr)
    if not contents.rows:
        return Summary(alerts, list(filter(None, [unsure])), [tr(note) for note in _nothing_to_list(contents)])
    renewing, waste, review, unknown = (each(contents, tr) for each in (_renewing, _waste, _to_review, _unknown))
    quiet, lapsed = (_still_paying(contents, tr, just_read, quiet=quiet) for quiet in (True, False))
    waste, quiet, lapsed, renewing, review, unknown = _once_each([waste, quiet, lapsed, renewing, review, unknown], tr)
    sections = [
        renewing,
        waste,
        review,
        unknown,
        _drafts(contents, tr),
        quiet,
        lapsed,
        _resubscribed(contents, tr, just_read),
        unsure,
    ]
    return Summary(alerts, list(filter(None, sections)), [tr(note) for note in _notes(contents, tr)])


def _once_each(sections: Sequence[Section | None], tr: Translator) -> Iterator[Section | None]:
    """List each row under the first heading that has it, with what the others say. Their counts include it."""
    said: dict[str, list[str]] = defaultdict(list)
    for name, text in (item for section in sections if section for item in section.items):
        said[name].append(text)
    for section in sections:
        names = [name for name, _text in section.items] if section else []
        items = [(name, " · ".join(dict.fromkeys(said.pop(name)))) for name in dict.fromkeys(names) if name in said]
        elsewhere = len(set(names)) - len(items)
        note = f" ({tr(_('{count} under another heading', count=elsewhere))})" if elsewhere else ""
        yield section and Section(section.heading + note, items)


def _alerts(contents: Contents) -> Iterator[Phrase]:
    if contents.label and (contents.rows or contents.unsure):
        yield _("Confidential. A source is marked: {label}", label=contents.label)
    if n := contents.unread_files:
        yield _n(
            "Partial run: {n} file could not be read in full.", "Partial run: {n} files could not be read in full.", n
        )


def _nothing_to_list(contents: Contents) -> list[Phrase]:
    if left_out := list(_left_out(contents)):
        return left_out
    if any(row.charges for row in contents.past):
        return [_("No running subscriptions: all that were found are cancelled or ended.")]
    n = contents.settings.lookback_months
    note = _n("No recurring charges found in the last month.", "No recurring charges found in the last {n} months.", n)
    return [note, *findings_of_the_bank([], contents.seen_once)]


def _heading(title: Phrase, rows: Sequence[Subscription], contents: Contents, tr: Translator) -> str:
    prices = [row.price for row in rows if row.price]
    if not prices:
        return tr(_("{title}: {count}", title=title, count=len(rows)))
    total = wording.total(prices, contents.settings.home_currency, tr)
    if len(prices) < len(rows):
        total = tr(_("{total} + unknown amounts", total=total))
    return tr(_("{title}: {count}, total {total}", title=title, count=len(rows), total=total))


def _plans(contents: Contents) -> list[Subscription]:
    """Return the rows less rent and other bills, which would drown the totals."""
    return [row for row in contents.rows if not row.is_bill]


def _renewing(contents: Contents, tr: Translator) -> Section:
    due = [(day, row) for row in _plans(contents) if (day := row.next_charge) and day <= contents.today + SOON]
    rows = [row for _day, row in sorted(due, key=lambda pair: pair[0])]

    def when(row: Subscription) -> object:
        day = wording.next_charge(row, tr)
        return _("trial ends {day}", day=day) if row.state is State.TRIAL else day

    items = [(row.name, tr(part)) for row in rows for part in (wording.cost(row, tr), when(row))]
    return Section(_heading(_("Renewing in the next 30 days"), rows, contents, tr), items)


def _waste(contents: Contents, tr: Translator) -> Section:
    rows = [row for row in contents.rows if row.status is Status.WASTE]
    items = [(row.name, tr(row.reasons[0])) for row in rows]
    items += [(row.name, wording.cost(row, tr)) for row in rows]
    return Section(_heading(_("Likely waste"), rows, contents, tr), items)


def _to_review(contents: Contents, tr: Translator) -> Section | None:
    rows = [row for row in contents.rows if row.status is Status.REVIEW]
    doubts = [(row.name, [reason for reason in row.reasons if reason != row.renewal.why]) for row in rows]
    items = [(name, " ".join(map(tr, reasons))) for name, reasons in doubts if reasons]
    return Section(tr(_("{title}: {count}", title=_("To review"), count=len(items))), items) if items else None


def _unknown(contents: Contents, tr: Translator) -> Section:
    def why(row: Subscription) -> str:
        is_dated_above = row.renewal.next and row.renewal.next <= contents.today + SOON
        return tr(row.renewal.why) if is_dated_above else why_unknown(row, tr)

    items = [(row.name, why(row)) for row in contents.rows if not firm_date(row)]
    return Section(tr(_("{title}: {count}", title=_("Unknown renewal date"), count=len(items))), items)


def why_unknown(row: Subscription, tr: Translator) -> str:
    likely = row.renewal.basis is Basis.LIKELY
    return tr(_("Likely {day}. {why}", day=row.renewal.next, why=row.renewal.why) if likely else row.renewal.why)


def _drafts(contents: Contents, tr: Translator) -> Section:
    count = len(contents.drafts)
    heading = _("Drafts prepared: {count}, all unsent", count=count) if count else _("Drafts prepared: 0")
    names = {purpose: [draft.row.name for draft in contents.drafts if draft.purpose is purpose] for purpose in Purpose}
    items = [(wording.capitalised(tr(PURPOSES[purpose])), tr(some)) for purpose, some in names.items() if some]
    for why in dict.fromkeys(tr(why) for _row, why in contents.without_draft):
        rows = [row.name for row, reason in contents.without_draft if tr(reason) == why]
        items.append((tr(rows), tr(_("No draft. {why}", why=why))))
    return Section(tr(heading), items)


def _still_paying(contents: Contents, tr: Translator, just_read: Collection[str], *, quiet: bool) -> Section | None:
    rows = [
        row for row in contents.rows if row.lapsed_on and row.running is quiet and row.reference.latest in just_read
    ]
    if not rows:
        return None
    if quiet:
        hint = _(
            "These send no receipts, so they still warn. If not, say “cancelled {service}”.", service=rows[0].service
        )
    else:
        hint = _("If so, say “keep {service}”, and it will warn again.", service=rows[0].service)
    return Section(f"{tr(_('Still paying?'))} {tr(hint)}", [(row.name, wording.cost(row, tr)) for row in rows])


def _resubscribed(contents: Contents, tr: Translator, just_read: Collection[str]) -> Section | None:
    rows = [draft.row for draft in contents.drafts if draft.purpose is Purpose.REFUND]
    text = tr(_("If not, send the refund request in the drafts."))
    items = [(row.name, text) for row in rows if row.recharge and row.recharge.charge.source.id in just_read]
    return Section(tr(_("Did you resubscribe?")), items) if items else None


def _unsure(contents: Contents, tr: Translator) -> Section | None:
    text = "{guess}? ({title}, {day})"
    items = [
        (
            item.guess.service,
            text.format(guess=wording.guess(item.guess, tr), title=item.source.title, day=tr(item.day)),
        )
        for item in contents.unsure
    ]
    heading = _("Unsure: {count}. To settle them: /review, or “subsentry review”", count=len(items))
    return Section(tr(heading), items) if items else None


def _notes(contents: Contents, tr: Translator) -> Iterator[Phrase]:
    yearly = [row.yearly_cost for row in _plans(contents) if row.yearly_cost and row.state is State.ACTIVE]
    if yearly:
        total = wording.total(yearly, contents.settings.home_currency, tr)
        yield _("Active plans with a known price and period come to {total} a year.", total=total)
    yield from findings_of_the_bank(contents.rows, contents.seen_once)
    yield from _namesakes(contents.rows)
    yield from _left_out(contents)
    if contents.oldest_mail:
        yield _("The billing mail goes back to {day}. Amounts are as written in it.", day=contents.oldest_mail)
    if not contents.has_contracts:
        yield _("No contracts were given, so terms and notice periods are missing.")
    if contents.settings.are_default:
        yield _("Default settings were used: 24 months back, and a notice window of 30 days.")


def _namesakes(rows: Sequence[Subscription]) -> Iterator[Phrase]:
    """Suggest a merge where one name begins another, unless both are in the catalogue and so known to differ."""
    by_name = {tuple(words_of(row.service)): row for row in rows}
    for words, row in by_name.items():
        other = next((by_name[words[:end]] for end in range(1, len(words)) if words[:end] in by_name), None)
        if other and not (row.catalogue_id and other.catalogue_id):
            first, second = other.service, row.service
            yield _("If they are one vendor, say “merge {first} and {second}”.", first=first, second=second)


def _left_out(contents: Contents) -> Iterator[Phrase]:
    if contents.without_source:
        names = [row.name for row in contents.without_source]
        yield _("Dropped, because the source is missing: {services}.", services=names)
    if n := contents.too_small:
        yield _n("{n} plan is under your yearly minimum.", "{n} plans are under your yearly minimum.", n)
