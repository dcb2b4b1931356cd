"""Route one message or button press to the command that answers it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from subsentry.bot.commands import decisions, entries, fixes, guide, matching, review, statements
from subsentry.bot.commands.matching import MAX_CHOICES, exact_rows
from subsentry.bot.intents import Command, Intent
from subsentry.bot.memory import Press, Question, Target
from subsentry.bot.messages import views
from subsentry.bot.parsing.parser import understand
from subsentry.bot.parsing.phrasebook import language_of, words
from subsentry.bot.reply import Action, Reply
from subsentry.bot.turn import Turn
from subsentry.catalogue.services import find_service
from subsentry.i18n.translator import LANGUAGES, translator_for
from subsentry.model import Refusal, Subscription, Verb, _
from subsentry.reports.cancelling import way_to_cancel
from subsentry.text.zones import country_of, find_zone

ON_A_ROW: dict[str, Callable[[Turn, Reply, Subscription, Target], None]] = {
    Command.CANCELLED: decisions.cancelled,
    Command.CANCEL: decisions.how_to_cancel,
    Command.KEEP: decisions.keep,
    Command.IGNORE: decisions.ignore,
    Command.SNOOZE: decisions.snooze,
    Command.MERGE: decisions.merge,
    Command.SPLIT: decisions.split,
    Command.FIX: fixes.fix,
    Command.WHY: views.why,
    Command.WARN: partial(decisions.reopen, verb=Verb.PAYING),
    Press.OPEN: decisions.show_choices,
    Press.PAYING: partial(decisions.reopen, verb=Verb.PAYING),
    Press.RESUBSCRIBED: partial(decisions.reopen, verb=Verb.RESUBSCRIBED),
}
ON_SEVERAL = (Command.CANCELLED, Command.KEEP, Command.IGNORE, Command.SNOOZE)
# These change nothing, so part of a name will do.
READ_ONLY = (Command.CANCEL, Command.WHY)
WITH_TEXT: dict[str, Callable[[Turn, Reply, str], None]] = {
    Command.TRIAL: entries.add_trials,
    Command.ADD: lambda turn, reply, text: entries.add_subscription(turn, reply, turn.terms_in(text)),
    Command.CHECK: views.upcoming_bills,
    Command.REVIEW: review.review,
    Command.STATEMENTS: statements.statements,
    Command.SETTINGS: guide.settings,
    Command.TIMEZONE: guide.timezone,
    Command.LANGUAGE: guide.language,
}
PLAIN: dict[str, Callable[[Turn, Reply], object]] = {
    Command.TRIALS: views.trials,
    Command.LIST: views.listing,
    Command.UNDO: decisions.undo,
    Command.START: guide.start,
    Command.HELP: guide.show_help,
    Command.STATUS: guide.status,
    Command.DELETE: guide.delete,
    Command.YES: lambda turn, reply: guide.hint(reply),
    Command.NO: lambda turn, reply: reply.say(_("Nothing was changed.")),
    Command.THANKS: lambda turn, reply: reply.say("👍"),
    Press.KEEP_MONTHLY: decisions.keep_monthly,
}
# Longer than any command, and about as short as a receipt gets. In bytes, since Chinese says more in a letter.
MIN_PASTE_BYTES = 40


def answer(turn: Turn, text: str) -> tuple[Reply, str | None]:
    """Return the reply, and the language that the message was written in if it shows one."""
    intent = understand(text)
    pasted = intent is None and (len(text.encode()) >= MIN_PASTE_BYTES or "\n" in text) and any(map(str.isdigit, text))
    written_in = intent.language if intent else None if pasted or turn.question else _language_of(turn, text)
    if written_in:
        language = written_in if written_in in LANGUAGES else "en"
        turn = replace(turn, settings=replace(turn.settings, language=language))
    reply = Reply(translator_for(turn.settings.language))
    try:
        if not _answers_question(turn, reply, intent, text):
            _carry_out(turn, reply, intent, text) if intent else _unknown(turn, reply, text, pasted)
        review.ask_next(turn, reply)
    except Refusal as refusal:
        return _refused(turn, refusal), written_in
    return reply, written_in


def answer_press(turn: Turn, verb: str, target: Target | None) -> Reply:
    reply = Reply(translator_for(turn.settings.language))
    # Erasing takes a fresh question: an old button, tapped by mistake while scrolling, must not do it.
    stale = verb == Press.ERASE and not (turn.question and turn.question.command is Command.DELETE)
    try:
        if target is None or stale or not _do(turn, reply, verb, target):
            reply.say(_("That button no longer works. See /list."))
        review.ask_next(turn, reply)
    except Refusal as refusal:
        return _refused(turn, refusal)
    return reply


def _refused(turn: Turn, refusal: Refusal) -> Reply:
    reply = Reply(translator_for(turn.settings.language), question=turn.question)
    reply.say(refusal.cause)
    return reply


def _language_of(turn: Turn, text: str) -> str | None:
    return language_of(text, [row.service for row in turn.ledger.rows])


def _unknown(turn: Turn, reply: Reply, text: str, pasted: bool) -> None:
    if pasted:
        reply.action = Action.READ
    elif not turn.question and exact_rows(turn.ledger, text):
        _find_row(turn, reply, Command.WHY, text, Target())
    elif not turn.question and (row := matching.row_mentioned(turn.ledger, text)):
        decisions.offer(reply, row)
    else:
        reply.question = turn.question
        guide.hint(reply)


def _carry_out(turn: Turn, reply: Reply, intent: Intent, message: str) -> None:
    command, name, value = intent.command, intent.argument, intent.other
    if command not in ON_A_ROW:
        _do(turn, reply, command, Target(value=name))
        return
    if command is Command.CANCELLED:
        name, value = matching.name_and_day(turn, name, message)
    elif command is Command.FIX and not intent.field and not value:
        name, value = matching.name_and_value(turn.ledger, name)
    is_one_name = not name or exact_rows(turn.ledger, name)
    if not is_one_name and command is Command.KEEP and re.fullmatch(words("all"), name.lower()):
        decisions.keep_monthly(turn, reply)
    elif not is_one_name and command in ON_SEVERAL and (rows := matching.several_rows(turn.ledger, name)):
        for row in rows:
            ON_A_ROW[command](turn, reply, row, Target.of(row, value=value))
    else:
        _find_row(turn, reply, command, name, Target(field=intent.field, value=value))


def _do(turn: Turn, reply: Reply, verb: str, target: Target) -> bool:
    if verb in ON_A_ROW:
        row = turn.ledger.find(target.row) if target.row else None
        if row and verb == Command.MERGE and target.other is None:
            _find_row(turn, reply, Command.MERGE, target.value, Target(other=row.reference), first=row)
        elif row:
            ON_A_ROW[verb](turn, reply, row, target)
        return row is not None
    if verb == Press.UNSURE:
        review.pressed(turn, reply, target)
    elif verb in WITH_TEXT:
        WITH_TEXT[verb](turn, reply, target.value)
    elif verb in PLAIN:
        PLAIN[verb](turn, reply)
    elif verb in list(Action):
        reply.action = Action(verb)
    else:
        return False
    return True


def _find_row(
    turn: Turn, reply: Reply, command: Command, name: str, rest: Target, first: Subscription | None = None
) -> None:
    """Act on the one row that the name spells. Anything less certain gets a choice. `first` is a merge's first row."""

    def target(row: Subscription) -> Target:
        return replace(Target.of(first), other=row.reference) if first else Target.of(row, rest.field, rest.value)

    exact = [row for row in exact_rows(turn.ledger, name) if row is not first] if name else []
    if not exact and name and command in READ_ONLY:
        exact = matching.named_in_part(turn.ledger, name)
    if len(exact) == 1:
        _do(turn, reply, command, target(exact[0]))
        return
    candidates = exact or (matching.near_rows(turn.ledger, name) if name else turn.ledger.listed)
    rows = [row for row in candidates if row is not first]
    if command is Command.CANCEL and not exact and (known := find_service(name)):
        way = way_to_cancel(known.name, known.id, country_of(turn.settings.timezone), reply.tr)
        reply.say(reply.bold(_("To cancel {service}", service=known.name)), way.steps, reply.link(way.label, way.url))
        reply.say(_("I'm not tracking “{name}”. /list shows what I am.", name=known.name))
    elif rows:
        _offer(reply, command, rows[:MAX_CHOICES], [target(row) for row in rows[:MAX_CHOICES]], rest)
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


def _answers_question(turn: Turn, reply: Reply, intent: Intent | None, text: str) -> bool:
    question, text = turn.question, text.strip()
    if question is None or (intent and intent.command is not Command.YES):
        return False
    if question.choices:
        chosen = _chosen(turn, question, intent, text)
        return chosen is not None and _do(turn, reply, question.command, chosen)
    if intent:
        return question.command is Command.DELETE and _do(turn, reply, Press.ERASE, Target())
    if "\n" in text:
        return False
    if question.terms and (terms := entries.answered(turn, question.terms, text)):
        (entries.add_trial if question.command is Command.TRIAL else entries.add_subscription)(turn, reply, terms)
        return True
    if question.command is Command.TIMEZONE and (find_zone(text) or len(text.split()) <= 2):
        return _do(turn, reply, Command.TIMEZONE, Target(value=text))
    return question.target is not None and _do(turn, reply, question.command, replace(question.target, value=text))


def _chosen(turn: Turn, question: Question, intent: Intent | None, text: str) -> Target | None:
    """Return the choice that was picked: by its number, by its name, or with a yes when there is only one."""
    choices = question.choices
    if intent:
        return choices[0] if len(choices) == 1 else None
    if len(text) <= 2 and text.isdecimal() and 1 <= int(text) <= len(choices):
        return choices[int(text) - 1]
    named, rest = exact_rows(turn.ledger, text), question.target or Target()
    if len(named) != 1:
        return None
    return replace(choices[0], other=named[0].reference) if rest.other else Target.of(named[0], rest.field, rest.value)
