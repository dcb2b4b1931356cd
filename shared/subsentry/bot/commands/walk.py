"""The review of rows, one at a time: still want it, cancel it, or not mine. It ends with what that saves."""

from collections.abc import Sequence
from enum import StrEnum, auto

from subsentry.bot.intents import Command
from subsentry.bot.memory import Press, Target
from subsentry.bot.messages.views import describe
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.ledger.build import Ledger
from subsentry.model import Status, Subscription, Verb, _
from subsentry.reports import wording
from subsentry.reports.cancelling import way_for
from subsentry.reports.priorities import by_priority

ALL, STOP = "all", "stop"


class Verdict(StrEnum):
    WANT = auto()
    DROP = auto()
    IGNORE = auto()


LABELS = {Verdict.WANT: _("Still want it"), Verdict.DROP: _("Cancel it"), Verdict.IGNORE: _("Not mine")}


def next_row(turn: Turn, reply: Reply, scope: str) -> None:
    """Show the next row. Without `all`, only those that look wasted or lapsed are gone through."""
    ledger = turn.ledger_after(reply) if reply.decisions else turn.ledger
    undecided = by_priority([row for row in ledger.listed if row.wanted is None and not (row.kept or row.is_bill)])
    rows = undecided if scope == ALL else [row for row in undecided if row.status in (Status.WASTE, Status.LAPSED)]
    reply.in_place = bool(reply.decisions) or scope == STOP
    if rows and scope != STOP:
        _ask(reply, rows, scope)
        return
    _sum_up(reply, ledger)
    if undecided:
        rest = reply.button(_("Review the other {count}", count=len(undecided)), Press.WALK, Target(value=ALL))
        reply.say(buttons=[[rest]])


def take_verdict(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    verdict, _space, scope = target.value.partition(" ")
    if verdict == Verdict.WANT and row.lapsed_on:
        turn.decide(reply, Verb.PAYING, target)
    turn.decide(reply, Verb(verdict), target)
    next_row(turn, reply, scope)


def _ask(reply: Reply, rows: Sequence[Subscription], scope: str) -> None:
    row = rows[0]
    want, drop, ignore = (
        reply.button(label, Press.VERDICT, Target.of(row, value=f"{verdict} {scope}"))
        for verdict, label in LABELS.items()
    )
    reply.say(reply.bold(_("Left to review: {count}", count=len(rows))))
    reply.say(
        describe(row, reply),
        row.yearly_cost and _("A year: {total}", total=row.yearly_cost),
        *row.reasons[:2],
        buttons=[[want, drop], [ignore, reply.button(_("Stop here"), Press.WALK, Target(value=STOP))]],
        typed=[_("Say “keep {service}”, “cancel {service}” or “ignore {service}”.", service=row.service)],
    )


def _sum_up(reply: Reply, ledger: Ledger) -> None:
    dropped = [row for row in ledger.listed if row.wanted is False]
    if not dropped:
        reply.say(_("Nothing needs your answer."))
        return
    saved = wording.total(
        [row.yearly_cost for row in dropped if row.yearly_cost], ledger.settings.home_currency, reply.tr
    )
    title = _("Cancelling these saves {total} a year.", total=saved) if saved else _("To cancel:")
    reply.say(reply.bold(title), _("I keep warning until you say that each is done."))
    for row in dropped:
        way = way_for(row, ledger.settings, reply.tr)
        done = reply.button(f"✅ {reply.tr(_('Cancelled'))}: {row.name}", Command.CANCELLED, Target.of(row))
        reply.say(["• ", reply.bold(row.name), " — ", reply.link(way.label, way.url)], buttons=[[done]], joined=True)
