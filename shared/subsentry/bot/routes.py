"""Which function carries out each command, and finding the row that it is about."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from subsentry.bot.commands import changes, decisions, fixes, guide, matching, review, settings, statements, walk
from subsentry.bot.intents import Command
from subsentry.bot.memory import Press, Question, Target
from subsentry.bot.messages import answers, views
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.catalogue.services import find_service
from subsentry.model import Action, Subscription, Verb, _
from subsentry.reports.cancelling import way_to_cancel
from subsentry.text.zones import country_of

MAX_CHOICES = 8
ON_A_ROW: dict[str, Callable[[Turn, Reply, Subscription, Target], None]] = {
    Command.CANCELLED: decisions.cancelled,
    Command.CANCEL: decisions.how_to_cancel,
    Command.KEEP: decisions.keep,
    Command.IGNORE: decisions.ignore,
    Command.SNOOZE: decisions.snooze,
    Command.MERGE: decisions.merge,
    Command.SPLIT: decisions.split,
    Command.FIX: changes.change,
    Command.PAUSED: changes.pause,
    Command.WHY: views.why,
    Command.ABOUT: answers.about,
    Command.WARN: partial(decisions.reopen, verb=Verb.PAYING),
    Press.OPEN: decisions.show_choices,
    Press.PAYING: partial(decisions.reopen, verb=Verb.PAYING),
    Press.RESUBSCRIBED: partial(decisions.reopen, verb=Verb.RESUBSCRIBED),
    Press.VERDICT: walk.take_verdict,
}
# These change nothing, so a near miss will do.
READ_ONLY = (Command.CANCEL, Command.WHY, Command.ABOUT)
WITH_TARGET: dict[str, Callable[[Turn, Reply, Target], None]] = {
    Press.UNSURE: review.pressed,
    Press.BACK: decisions.back,
    Press.MORE_FIXES: fixes.more,
}
WITH_TEXT: dict[str, Callable[[Turn, Reply, str], None]] = {
    Command.CHECK: views.upcoming_bills,
    Command.REVIEW: review.review,
    Command.STATEMENTS: statements.statements,
    Command.SETTINGS: settings.settings,
    Command.TIMEZONE: settings.timezone,
    Command.LANGUAGE: settings.language,
    Command.UNDO: decisions.undo,
    Command.REMARK: decisions.remark,
    Press.WALK: walk.next_row,
    Press.PICK: decisions.pick,
}
PLAIN: dict[str, Callable[[Turn, Reply], object]] = {
    Command.TRIALS: views.trials,
    Command.TOTAL: answers.total,
    Command.DEAREST: partial(answers.ranked, dearest=True),
    Command.CHEAPEST: partial(answers.ranked, dearest=False),
    Command.START: guide.start,
    Command.HELP: guide.show_help,
    Command.STATUS: guide.status,
    Command.DELETE: guide.delete,
    Command.YES: lambda turn, reply: reply.say("👍"),
    Command.NO: lambda turn, reply: reply.say(_("Nothing was changed.")),
    Command.THANKS: lambda turn, reply: reply.say("👍"),
    Press.KEEP_MONTHLY: decisions.keep_monthly,
}


def do(turn: Turn, reply: Reply, verb: str, target: Target) -> bool:
    """Carry out a command or a button's verb, and return whether there is one and its row is still there."""
    if verb in ON_A_ROW:
        row = turn.ledger.find(target.row) if target.row else None
        if row and verb == Command.MERGE and target.other is None:
            find_row(turn, reply, Command.MERGE, target.value, Target(other=row.reference), first=row)
        elif row:
            reply.subject = row.reference
            ON_A_ROW[verb](turn, reply, row, target)
        return row is not None
    if verb in WITH_TARGET:
        WITH_TARGET[verb](turn, reply, target)
    elif verb in WITH_TEXT:
        WITH_TEXT[verb](turn, reply, target.value)
    elif verb in PLAIN:
        PLAIN[verb](turn, reply)
    elif verb in list(Action):
        reply.action = Action(verb)
    else:
        return False
    return True


def find_row(
    turn: Turn, reply: Reply, command: Command, name: str, rest: Target, first: Subscription | None = None
) -> None:
    """Act on the one row that is named. Anything less certain gets a choice.

    `first` is a merge's first row.
    """

    def target(row: Subscription) -> Target:
        return replace(Target.of(first), other=row.reference) if first else rest.on(row)

    exact = [row for row in matching.rows_named(turn.ledger, name) if row is not first] if name else []
    near = [row for row in (matching.near_rows(turn.ledger, name) if name else turn.ledger.listed) if row is not first]
    if not exact and name and command in READ_ONLY and not find_service(name):
        exact = near[:1] if len(near) == 1 else []
    if len(exact) == 1:
        do(turn, reply, command, target(exact[0]))
    elif command is Command.CANCEL and not exact and (known := find_service(name)):
        way = way_to_cancel(known.name, known.id, country_of(turn.settings.timezone), reply.tr)
        reply.say(reply.bold(_("To cancel {service}", service=known.name)), way.steps, reply.link(way.label, way.url))
        reply.say(_("I'm not tracking “{name}”. /list shows what I am.", name=known.name))
    elif rows := (exact or near)[:MAX_CHOICES]:
        _offer(reply, command, rows, [target(row) for row in rows], rest)
    elif name:
        reply.say(_("I'm not tracking “{name}”. /list shows what I am.", name=name[:100]))
    else:
        reply.say(views.NOTHING_YET)


def _offer(reply: Reply, command: Command, rows: Sequence[Subscription], targets: list[Target], rest: Target) -> None:
    reply.question = Question(command, target=rest, choices=tuple(targets))
    reply.say(
        _("Did you mean this one?") if len(rows) == 1 else _("Which one do you mean?"),
        *([f"{number}. ", *views.describe(row, reply)] for number, row in enumerate(rows, start=1)),
        buttons=[[reply.button(row.name, command, target)] for row, target in zip(rows, targets, strict=True)],
    )
