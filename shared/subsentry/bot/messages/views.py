"""Answers that only show things: the list, the trials, the upcoming bills, and the evidence for a row."""

from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal

from subsentry.bot.intents import Intent
from subsentry.bot.memory import Press, Target
from subsentry.bot.parsing.options import whole_number
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.ledger.alerts import RENEWAL_DAYS
from subsentry.ledger.build import Ledger
from subsentry.ledger.grouping.evidence import Evidence
from subsentry.model import MONTH, Action, Button, Phrase, State, Status, Subscription, Table, _, _n
from subsentry.reports import wording
from subsentry.reports.cancelling import way_for
from subsentry.reports.priorities import paid_plans

DEFAULT_DAYS = 45
BACK = _("‹ Back")
MAX_EVIDENCE = 4
MAX_QUOTED = 2
QUOTED = ("price", "period", "next_date", "term", "notice")
ICONS = {Status.WASTE: "🔴", Status.REVIEW: "🟡", Status.KEEP: "🟢", Status.LAPSED: "⚪"}
NOTHING_YET = _("No subscriptions yet. Send me a receipt as a file or as text, or see /address to connect your mail.")


def describe(row: Subscription, reply: Reply) -> list[object]:
    """Return a row as one line: the name, the cost, and what happens next."""
    tr = reply.tr
    if not row.running:
        then: object = row.renewal.why
    elif row.state is State.TRIAL:
        then = _("trial ends {day}", day=row.renewal.next)
    else:
        then = _("next {day}", day=wording.next_renewal(row, tr)) if row.renewal.next else _("date unknown")
    cost = wording.cost(row, tr) if row.price or row.period else None
    deadline = row.needs_notice and _("notice by {day}", day=row.renewal.cancel_by)
    if row.bill:
        then = tr([_("next {day}", day=wording.next_charge(row, tr)), _("term ends {day}", day=row.renewal.next)])
    return [reply.bold(row.name), " — ", tr([part for part in (cost, then, deadline) if part])]


def trials(turn: Turn, reply: Reply) -> None:
    rows = [(row, row.trial) for row in turn.ledger.rows if row.state is State.TRIAL and row.trial]
    if not rows:
        reply.say(_("No active trials. To add one:"), reply.code(_("trial: Netflix, 14 days")))
        return
    reply.heading(_("Your trials"))
    for row, trial in rows:
        left = (trial.ends - turn.today).days
        ends = _n("ends {day}, {n} day left", "ends {day}, {n} days left", left, day=trial.ends)
        notes = [note for note in (ends, not trial.typed and _("from mail"), row.kept and _("kept")) if note]
        reply.say(["• ", reply.bold(row.name), " — ", reply.tr(notes)], joined=True)


def listing(turn: Turn, reply: Reply, intent: Intent) -> None:
    """List every row under the totals, with a picture; or only those with the period that was asked about."""
    period = intent.terms and intent.terms.period
    rows = [row for row in turn.ledger.listed if not period or row.period == period]
    if not rows:
        reply.say(_("None.") if turn.ledger.listed else NOTHING_YET)
        return
    reply.heading(_("Subscriptions"))
    if not period:
        monthly = any(row.cycle == MONTH and not row.kept for row in paid_plans(rows))
        mute = [reply.button(_("Keep all monthly"), Press.KEEP_MONTHLY)] if monthly else []
        legend = "  ".join(f"{icon} {reply.tr(meaning)}" for icon, meaning in dict(map(_badge, rows)).items())
        reply.say(*totals(turn.ledger, reply), legend, buttons=[[review_button(reply), *mute]], joined=True)
        reply.action = Action.CHART
    for number, row in enumerate(sorted(rows, key=lambda row: row.state is not State.TRIAL and not row.needs_notice)):
        is_urgent = row.state is State.TRIAL or row.needs_notice
        reply.say([f"{_badge(row)[0]} ", *describe(row, reply)], joined=bool(number or period), pinned=is_urgent)


def review_button(reply: Reply) -> Button:
    return reply.button(_("Review them"), Press.WALK, Target(value="all"))


def totals(ledger: Ledger, reply: Reply) -> list[Phrase]:
    plans = paid_plans(ledger.rows)
    costs, home = [row.yearly_cost for row in plans if row.yearly_cost], ledger.settings.home_currency
    lines = [
        _("A month: {total}", total=wording.total([cost.times(Decimal(1) / 12) for cost in costs], home, reply.tr)),
        _("A year: {total}", total=wording.total(costs, home, reply.tr)),
    ]
    left_out = _("Not counted, for lack of a price or period: {count}", count=len(plans) - len(costs))
    return (lines if costs else []) + ([left_out] if len(plans) > len(costs) else [])


def _badge(row: Subscription) -> tuple[str, Phrase]:
    if row.kept or row.wanted:
        return "✅", _("Confirmed by you")
    return ("⏳", _("Free trial")) if row.state is State.TRIAL else (ICONS[row.status], wording.STATUSES[row.status])


def upcoming_bills(turn: Turn, reply: Reply, text: str) -> None:
    days = whole_number(1, 3650)(text) if text else DEFAULT_DAYS
    running = [row for row in turn.ledger.rows if row.running]
    if not turn.ledger.rows:
        reply.say(NOTHING_YET)
        return
    period = _n("Analysis period: the last day", "Analysis period: the last {n} days", days)
    reply.say(reply.bold(_("Subscription Report")), period)
    _urgent(turn, reply, running)
    active = [row for row in running if row.state is State.ACTIVE]
    billed = [row for row in active if row.last_charge and row.last_charge >= turn.today - timedelta(days=days)]
    _billed(reply, billed)
    if others := len(active) - len(billed):
        reply.say(_("Active, but not billed in this period: {count}. See /list.", count=others))
    reply.say(
        _("Inferred from receipts, not from your bank. Stores and payment services are resolved to the seller.")
        if not turn.ledger.statements
        else _("Inferred from receipts and statements.")
    )


def _urgent(turn: Turn, reply: Reply, running: Sequence[Subscription]) -> None:
    tr, horizon = reply.tr, turn.today + timedelta(days=RENEWAL_DAYS)
    rows = [row for row in running if row.next_charge and row.next_charge <= horizon]
    # The last day for notice is as urgent as a bill, though the renewal is months away.
    deadlines = [row for row in running if row.needs_notice and (row.renewal.cancel_by or date.max) <= horizon]
    reply.heading(_("Urgent Action Required (Next 5 Days)"), "🚨")
    header = [tr(title) for title in (_("Service"), _("Amount"), _("Estimated next bill"), _("Cancellation action"))]
    cells: list[list[str]] = []
    lines: list[object] = []
    for row in rows:
        way = way_for(row, turn.settings, tr)
        cells.append([row.name, tr(row.price or "?"), wording.next_charge(row, tr), f"[{tr(way.label)}]({way.url})"])
        lines.append(["• ", *describe(row, reply), " · ", reply.link(way.label, way.url)])
    for row in deadlines:
        reply.say(["• ", reply.bold(row.name), " — ", wording.notice_deadline(row)], joined=True, pinned=True)
    table = Table(header, cells) if rows else None
    reply.say(*lines, not (rows or deadlines) and _("None."), joined=True, table=table, pinned=True)


def _billed(reply: Reply, rows: Sequence[Subscription]) -> None:
    tr = reply.tr
    reply.heading(_("Active Subscriptions Detected"), "📋")
    header = [tr(title) for title in (_("Service"), _("Amount"), _("Cycle"), _("Last billed"))]
    cells = [
        [row.name, tr(row.price or "?"), tr.cadence(row.period) if row.period else "?", tr(row.last_charge)]
        for row in rows
    ]
    notes = [tr([wording.cost(row, tr), _("last billed {day}", day=row.last_charge)]) for row in rows]
    lines = [["• ", reply.bold(row.name), " — ", note] for row, note in zip(rows, notes, strict=True)]
    reply.say(*lines, not rows and _("None."), joined=True, table=Table(header, cells) if rows else None)


def why(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    reasons = [reason for reason in row.reasons if reason != row.renewal.why]
    status = [f"{ICONS[row.status]} ", wording.STATUSES[row.status]]
    reply.say(describe(row, reply), row.running and row.renewal.why, row.listed and status, *reasons, row.note)
    evidence = turn.ledger.evidence_for(row)
    # The document that gives the date comes first, though a contract is older than all its bills.
    ranked = sorted(evidence, key=lambda item: item.source.id == row.source.id)[::-1]
    for position, item in enumerate(ranked[:MAX_EVIDENCE]):
        said = ["• ", reply.bold(item.day), " — ", wording.what_it_says(item.finding, reply.tr)]
        reply.say(said, item.source.title, *(_quotes(turn, item) if position < MAX_QUOTED and not item.posting else ()))
    if len(evidence) > MAX_EVIDENCE:
        reply.say(_("Earlier documents: {count}.", count=len(evidence) - MAX_EVIDENCE))


def _quotes(turn: Turn, item: Evidence) -> list[str]:
    for finding, quotes in zip(item.source.findings, turn.quotes_of(item.source), strict=False):
        if (finding.service, finding.plan) == (item.finding.service, item.finding.plan):
            return list(dict.fromkeys(f"“{quotes[name]}”" for name in QUOTED if name in quotes))
    return []


def date_wanted(row: Subscription) -> Phrase:
    return _("To be warned, give me its date: “fix {service} next 5 January”.", service=row.service)
