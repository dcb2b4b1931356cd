"""Answers to questions, each with just the answer."""

from collections.abc import Sequence
from decimal import Decimal

from subsentry.bot.intents import Intent
from subsentry.bot.memory import Target
from subsentry.bot.messages.views import NOTHING_YET, describe, totals
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.model import Period, Phrase, State, Subscription, _
from subsentry.reports import wording
from subsentry.reports.priorities import paid_plans

MAX_RANKED = 3


def about(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    deadline = row.takes_notice and not row.needs_notice and row.renewal.cancel_by
    left = row.state is State.TRIAL and row.trial and Period((row.trial.ends - turn.today).days, "D")
    reply.say(
        [*describe(row, reply), left and f" ({reply.tr(left)})"],
        deadline and _("Cancel by {day}.", day=deadline),
        row.note,
    )


def due(turn: Turn, reply: Reply, intent: Intent) -> None:
    """List the payments and deadlines in a span of days; with no span, the next few."""
    rows = [row for row in turn.ledger.rows if row.running]
    days = [(day, row) for row in rows for day in row.upcoming or filter(None, [row.next_charge])]
    payments = sorted(days, key=lambda pair: pair[0])
    if intent.span is None:
        payments, deadlines = payments[:MAX_RANKED], []
        reply.heading(_("Next payments"))
    else:
        first, last = intent.span
        payments = [(day, row) for day, row in payments if first <= day <= last]
        deadlines = [row for row in rows if row.needs_notice and first <= (row.renewal.cancel_by or first) <= last]
        reply.heading(_("From {first} to {last}", first=first, last=last))
    for row in deadlines:
        reply.say(["• ", reply.bold(row.name), " — ", wording.notice_deadline(row)], joined=True, pinned=True)
    for day, row in payments:
        reply.say(["• ", day, " — ", reply.bold(row.name), ", ", row.price_on(day) or _("amount unknown")], joined=True)
    prices = [price for day, row in payments if (price := row.price_on(day))]
    if not (payments or deadlines):
        reply.say(_("None."), joined=True)
    elif intent.span and len(prices) > 1:
        reply.say(_("Together: {total}", total=wording.total(prices, turn.settings.home_currency, reply.tr)))
    _undated(reply, rows)


def _undated(reply: Reply, rows: Sequence[Subscription]) -> None:
    if count := sum(row.next_charge is None for row in rows):
        reply.say(_("{title}: {count}", title=_("Unknown renewal date"), count=count))


def total(turn: Turn, reply: Reply) -> None:
    reply.say(*totals(turn.ledger, reply) or [_nothing_priced(turn)])


def ranked(turn: Turn, reply: Reply, *, dearest: bool) -> None:
    costs = [(row, cost) for row in paid_plans(turn.ledger.rows) if (cost := row.yearly_cost)]
    for place, (row, cost) in enumerate((costs if dearest else costs[::-1])[:MAX_RANKED], start=1):
        both = _("{month} a month, {year} a year", month=cost.times(Decimal(1) / 12), year=cost)
        reply.say([f"{place}. ", reply.bold(row.name), " — ", both], joined=True)
    if not costs:
        reply.say(_nothing_priced(turn))


def _nothing_priced(turn: Turn) -> Phrase:
    return _("No paid plan has a known price yet. See /list.") if turn.ledger.rows else NOTHING_YET
