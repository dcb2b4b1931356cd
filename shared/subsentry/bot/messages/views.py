"""Answers that only show things: the list, the trials, the upcoming bills, and the evidence for a row."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal

from subsentry.bot.memory import Press, Target
from subsentry.bot.parsing.options import whole_number
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.catalogue.rates import convert
from subsentry.ledger.alerts import RENEWAL_DAYS
from subsentry.ledger.grouping.evidence import Evidence
from subsentry.model import MONTH, Money, Phrase, State, Status, Subscription, Table, _, _n
from subsentry.reports import wording
from subsentry.reports.cancelling import way_for

DEFAULT_DAYS = 45
BAR_WIDTH = 10
MAX_EVIDENCE = 6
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


def listing(turn: Turn, reply: Reply) -> None:
    rows = turn.ledger.listed
    if not rows:
        reply.say(NOTHING_YET)
        return
    reply.heading(_("Subscriptions"))
    for row in rows:
        reply.say([f"{_badge(row)[0]} ", *describe(row, reply)], joined=True)
    meanings = dict(map(_badge, rows))
    reply.say("  ".join(f"{icon} {reply.tr(meaning)}" for icon, meaning in meanings.items()))
    _totals(turn, reply, [row for row in rows if row.state is State.ACTIVE])


def _badge(row: Subscription) -> tuple[str, Phrase]:
    if row.kept:
        return "✅", _("Confirmed by you")
    return ("⏳", _("Free trial")) if row.state is State.TRIAL else (ICONS[row.status], wording.STATUSES[row.status])


def _totals(turn: Turn, reply: Reply, active: Sequence[Subscription]) -> None:
    costs = [(row, cost) for row in active if (cost := row.yearly_cost)]
    if not costs:
        return
    home, tr = turn.settings.home_currency, reply.tr
    monthly = any(row.cycle == MONTH and not row.kept for row in active)
    left_out = len(active) - len(costs)
    reply.say(
        _("A month: {total}", total=wording.total([cost.times(Decimal(1) / 12) for _row, cost in costs], home, tr)),
        _("A year: {total}", total=wording.total([cost for _row, cost in costs], home, tr)),
        left_out and _("Not counted, for lack of a price or period: {count}", count=left_out),
        buttons=[[reply.button(_("Keep all monthly"), Press.KEEP_MONTHLY)]] if monthly else (),
    )
    _bars(reply, costs)


def _bars(reply: Reply, costs: Sequence[tuple[Subscription, Money]]) -> None:
    """Draw each category's share of the yearly cost. Rates only size the bars; no converted amount is shown."""
    one_currency = len({cost.currency for _row, cost in costs}) == 1
    shares: dict[Phrase, Decimal] = defaultdict(Decimal)
    for row, cost in costs:
        if comparable := cost if one_currency else convert(cost, "EUR"):
            shares[wording.category(row) or _("Other")] += comparable.amount
    if len(shares) > 1 and (whole := sum(shares.values())):
        ranked = sorted(shares.items(), key=lambda pair: -pair[1])
        bars = [(max(1, round(BAR_WIDTH * amount / whole)), amount / whole, name) for name, amount in ranked]
        reply.say(*([reply.code(f"{'█' * size:░<{BAR_WIDTH}} {share:>4.0%}"), " ", name] for size, share, name in bars))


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
        lines += [["• ", *describe(row, reply)], reply.link(way.label, way.url)]
    reply.say(*lines, not (rows or deadlines) and _("None."), joined=True, table=Table(header, cells) if rows else None)
    for row in deadlines:
        reply.say(["• ", reply.bold(row.name), " — ", wording.notice_deadline(row)])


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
    reply.say(describe(row, reply), row.running and row.renewal.why, row.listed and status, *reasons)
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
