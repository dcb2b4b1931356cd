"""From one message or button press to its reply."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from subsentry.bot import decisions, entries, fixes, guide, views
from subsentry.bot.intents import Action, Intent
from subsentry.bot.matching import (
    MOST_CHOICES,
    exact_rows,
    name_and_day,
    name_and_value,
    named_in_part,
    near_rows,
    row_mentioned,
    several_rows,
)
from subsentry.bot.memory import Press, Question, Target
from subsentry.bot.reply import Errand, Reply
from subsentry.bot.tongue import language_of, words
from subsentry.bot.turn import Turn
from subsentry.bot.understanding import understand
from subsentry.language.catalogue import find_service
from subsentry.language.voice import LANGUAGES, voice_for
from subsentry.language.zones import country_of, find_zone
from subsentry.model.phrase import Refusal, _
from subsentry.model.subscription import Subscription
from subsentry.reports.cancelling import way_to_cancel

ON_A_ROW: dict[str, Callable[[Turn, Reply, Subscription, Target], None]] = {
    Action.CANCELLED: decisions.cancelled,
    Action.CANCEL: decisions.how_to_cancel,
    Action.KEEP: decisions.keep,
    Action.IGNORE: decisions.ignore,
    Action.SNOOZE: decisions.snooze,
    Action.MERGE: decisions.merge,
    Action.SPLIT: decisions.split,
    Action.FIX: fixes.fix,
    Action.WHY: views.why,
    Press.PAYING: decisions.paying,
    Press.RESUBSCRIBED: decisions.resubscribed,
}
ON_SEVERAL = (Action.CANCELLED, Action.KEEP, Action.IGNORE, Action.SNOOZE)
# These change nothing, so part of a name will do.
HARMLESS = (Action.CANCEL, Action.WHY)
WITH_TEXT: dict[str, Callable[[Turn, Reply, str], None]] = {
    Action.TRIAL: entries.add_trials,
    Action.ADD: lambda turn, reply, text: entries.add_subscription(turn, reply, turn.terms_in(text)),
    Action.CHECK: views.upcoming_bills,
    Action.SETTINGS: guide.settings,
    Action.TIMEZONE: guide.timezone,
    Action.LANGUAGE: guide.language,
}
PLAIN: dict[str, Callable[[Turn, Reply], object]] = {
    Action.TRIALS: views.trials,
    Action.LIST: views.listing,
    Action.UNDO: decisions.undo,
    Action.START: guide.start,
    Action.HELP: guide.show_help,
    Action.STATUS: guide.status,
    Action.DELETE: guide.delete,
    Action.YES: lambda turn, reply: guide.hint(reply),
    Action.NO: lambda turn, reply: reply.say(_("Nothing was changed.")),
    Action.THANKS: lambda turn, reply: reply.say("👍"),
    Press.KEEP_MONTHLY: decisions.keep_monthly,
}
# Longer than any command, and about as short as a receipt gets. In bytes, since Chinese says more in a letter.
SHORTEST_PASTE = 40


def answer(turn: Turn, text: str) -> tuple[Reply, str | None]:
    """The reply, and the language that the message was written in if it shows one."""
    intent = understand(text)
    pasted = intent is None and (len(text.encode()) >= SHORTEST_PASTE or "\n" in text) and any(map(str.isdigit, text))
    written_in = intent.language if intent else None if pasted or turn.question else _language_of(turn, text)
    if written_in:
        language = written_in if written_in in LANGUAGES else "en"
        turn = replace(turn, settings=replace(turn.settings, language=language))
    reply = Reply(voice_for(turn.settings.language))
    try:
        if not _answers_question(turn, reply, intent, text):
            _carry_out(turn, reply, intent, text) if intent else _unknown(turn, reply, text, pasted)
    except Refusal as refusal:
        return _refused(turn, refusal), written_in
    return reply, written_in


def answer_press(turn: Turn, verb: str, target: Target | None) -> Reply:
    reply = Reply(voice_for(turn.settings.language))
    # Erasing takes a fresh question: an old button, tapped by mistake while scrolling, must not do it.
    stale = verb == Press.ERASE and not (turn.question and turn.question.action is Action.DELETE)
    try:
        if target is None or stale or not _do(turn, reply, verb, target):
            reply.say(_("That button no longer works. See /list."))
    except Refusal as refusal:
        return _refused(turn, refusal)
    return reply


def _refused(turn: Turn, refusal: Refusal) -> Reply:
    reply = Reply(voice_for(turn.settings.language), question=turn.question)
    reply.say(refusal.cause)
    return reply


def _language_of(turn: Turn, text: str) -> str | None:
    return language_of(text, [row.service for row in turn.ledger.rows])


def _unknown(turn: Turn, reply: Reply, text: str, pasted: bool) -> None:
    if pasted:
        reply.errand = Errand.READ
    elif not turn.question and exact_rows(turn.ledger, text):
        _find_row(turn, reply, Action.WHY, text, Target())
    elif not turn.question and (row := row_mentioned(turn.ledger, text)):
        decisions.offer(reply, row)
    else:
        reply.question = turn.question
        guide.hint(reply)


def _carry_out(turn: Turn, reply: Reply, intent: Intent, message: str) -> None:
    action, name, value = intent.action, intent.argument, intent.other
    if action not in ON_A_ROW:
        _do(turn, reply, action, Target(value=name))
        return
    if action is Action.CANCELLED:
        name, value = name_and_day(turn, name, message)
    elif action is Action.FIX and not intent.field and not value:
        name, value = name_and_value(turn.ledger, name)
    is_one_name = not name or exact_rows(turn.ledger, name)
    if not is_one_name and action is Action.KEEP and re.fullmatch(words("all"), name.lower()):
        decisions.keep_monthly(turn, reply)
    elif not is_one_name and action in ON_SEVERAL and (rows := several_rows(turn.ledger, name)):
        for row in rows:
            ON_A_ROW[action](turn, reply, row, Target.of(row, value=value))
    else:
        _find_row(turn, reply, action, name, Target(field=intent.field, value=value))


def _do(turn: Turn, reply: Reply, verb: str, target: Target) -> bool:
    if verb in ON_A_ROW:
        row = turn.ledger.find(target.row) if target.row else None
        if row and verb == Action.MERGE and target.other is None:
            _find_row(turn, reply, Action.MERGE, target.value, Target(other=row.reference), first=row)
        elif row:
            ON_A_ROW[verb](turn, reply, row, target)
        return row is not None
    if verb in WITH_TEXT:
        WITH_TEXT[verb](turn, reply, target.value)
    elif verb in PLAIN:
        PLAIN[verb](turn, reply)
    elif verb in list(Errand):
        reply.errand = Errand(verb)
    else:
        return False
    return True


def _find_row(
    turn: Turn, reply: Reply, action: Action, name: str, rest: Target, first: Subscription | None = None
) -> None:
    """Act on the one row that the name spells. Anything less certain gets a choice. `first` is a merge's first row."""

    def target(row: Subscription) -> Target:
        return replace(Target.of(first), other=row.reference) if first else Target.of(row, rest.field, rest.value)

    exact = [row for row in exact_rows(turn.ledger, name) if row is not first] if name else []
    if not exact and name and action in HARMLESS:
        exact = named_in_part(turn.ledger, name)
    if len(exact) == 1:
        _do(turn, reply, action, target(exact[0]))
        return
    rows = exact or [row for row in (near_rows(turn.ledger, name) if name else turn.ledger.listed) if row is not first]
    if action is Action.CANCEL and not exact and (known := find_service(name)):
        way = way_to_cancel(known.name, known.id, country_of(turn.settings.timezone), reply.voice)
        reply.say(reply.bold(_("To cancel {service}", service=known.name)), way.steps, reply.link(way.label, way.url))
        reply.say(_("I'm not tracking “{name}”. /list shows what I am.", name=known.name))
    elif rows:
        _offer(reply, action, rows[:MOST_CHOICES], [target(row) for row in rows[:MOST_CHOICES]], rest)
    elif name:
        reply.say(_("I'm not tracking “{name}”. /list shows what I am.", name=name[:100]))
    else:
        reply.say(views.NOTHING_YET)


def _offer(reply: Reply, action: Action, rows: Sequence[Subscription], targets: list[Target], rest: Target) -> None:
    reply.question = Question(action, target=rest, choices=tuple(targets))
    reply.say(
        _("Did you mean this one?") if len(rows) == 1 else _("Which one do you mean?"),
        *([f"{number}. ", *views.describe(row, reply)] for number, row in enumerate(rows, start=1)),
        buttons=[[reply.button(row.name, action, target)] for row, target in zip(rows, targets, strict=True)],
    )


def _answers_question(turn: Turn, reply: Reply, intent: Intent | None, text: str) -> bool:
    question, text = turn.question, text.strip()
    if question is None or (intent and intent.action is not Action.YES):
        return False
    if question.choices:
        chosen = _chosen(turn, question, intent, text)
        return chosen is not None and _do(turn, reply, question.action, chosen)
    if intent:
        return question.action is Action.DELETE and _do(turn, reply, Press.ERASE, Target())
    if "\n" in text:
        return False
    if question.terms and (terms := entries.answered(turn, question.terms, text)):
        (entries.add_trial if question.action is Action.TRIAL else entries.add_subscription)(turn, reply, terms)
        return True
    if question.action is Action.TIMEZONE and (find_zone(text) or len(text.split()) <= 2):
        return _do(turn, reply, Action.TIMEZONE, Target(value=text))
    return question.target is not None and _do(turn, reply, question.action, replace(question.target, value=text))


def _chosen(turn: Turn, question: Question, intent: Intent | None, text: str) -> Target | None:
    """By its number, by its name, or with a yes when there is only one."""
    choices = question.choices
    if intent:
        return choices[0] if len(choices) == 1 else None
    if len(text) <= 2 and text.isdecimal() and 1 <= int(text) <= len(choices):
        return choices[int(text) - 1]
    named, rest = exact_rows(turn.ledger, text), question.target or Target()
    if len(named) != 1:
        return None
    return replace(choices[0], other=named[0].reference) if rest.other else Target.of(named[0], rest.field, rest.value)
