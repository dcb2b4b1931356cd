"""Route one message or button press to the command that answers it."""

from collections.abc import Callable
from dataclasses import replace

from subsentry.bot.answers import takes_as_answer
from subsentry.bot.commands import changes, decisions, entries, guide, review
from subsentry.bot.commands.matching import several_rows
from subsentry.bot.intents import Command, Intent
from subsentry.bot.memory import Press, Target
from subsentry.bot.messages import answers, views
from subsentry.bot.parsing.parser import ALL, understand
from subsentry.bot.parsing.parts import Parts
from subsentry.bot.reply import Reply
from subsentry.bot.routes import ON_A_ROW, do, find_row
from subsentry.bot.turn import Turn
from subsentry.i18n.translator import LANGUAGES, translator_for
from subsentry.model import Action, Refusal, Verb, _

ON_SEVERAL = (Command.CANCELLED, Command.KEEP, Command.IGNORE, Command.SNOOZE)
WITH_VALUES: dict[Command, Callable[[Turn, Reply, Intent], None]] = {
    Command.TRIAL: entries.add,
    Command.ADD: entries.add,
    Command.DUE: answers.due,
    Command.LIST: views.listing,
}
# Longer than any command, and about as short as a receipt gets. In bytes, since Chinese says more in a letter.
MIN_PASTE_BYTES = 40


def answer(turn: Turn, text: str) -> tuple[Reply, str | None]:
    """Return the reply, and the language that the message was written in if it shows one."""
    intent, parts = understand(text, turn.context(text))
    is_pasted = intent.command is Command.PASTE if intent else _looks_pasted(text)
    written_in = intent.language if intent else None if turn.question or not parts else parts.cues.language
    if written_in := None if is_pasted else written_in:
        language = written_in if written_in in LANGUAGES else "en"
        turn = replace(turn, settings=replace(turn.settings, language=language))

    def respond(reply: Reply) -> None:
        if parts and takes_as_answer(turn, reply, intent, parts):
            return
        if intent and not is_pasted:
            _carry_out(turn, reply, intent)
        else:
            _unknown(turn, reply, parts, is_pasted)

    return _replied(turn, respond), written_in


def answer_press(turn: Turn, verb: str, target: Target | None) -> Reply:
    if target and verb == Press.SAY:
        return answer(turn, target.value)[0]
    # Erasing takes a fresh question: an old button, tapped by mistake while scrolling, must not do it.
    stale = verb == Press.ERASE and not (turn.question and turn.question.command is Command.DELETE)

    def respond(reply: Reply) -> None:
        if target is None or stale or not do(turn, reply, verb, target):
            reply.say(_("That button no longer works. See /list."))

    return _replied(turn, respond)


def _replied(turn: Turn, respond: Callable[[Reply], None]) -> Reply:
    reply = Reply(translator_for(turn.settings.language))
    try:
        respond(reply)
    except Refusal as refusal:
        reply = Reply(translator_for(turn.settings.language), question=turn.question)
        reply.say(refusal.cause)
        return reply
    if any(decision.verb is not Verb.UNDO for decision in reply.decisions):
        undo = reply.button(_("Undo"), Command.UNDO, Target(value=turn.id))
        reply.say(buttons=[[undo]], typed=[_("/undo takes this back.")], joined=True)
    review.ask_next(turn, reply)
    return reply


def _looks_pasted(text: str) -> bool:
    return (len(text.encode()) >= MIN_PASTE_BYTES or "\n" in text) and any(map(str.isdigit, text))


def _unknown(turn: Turn, reply: Reply, parts: Parts | None, is_pasted: bool) -> None:
    reply.question = turn.question
    if turn.has_llm and parts and "\n" not in parts.text and not (is_pasted and parts.is_a_vendors):
        reply.action = Action.INTERPRET
    elif is_pasted:
        reply.action = Action.READ
    elif rows := several_rows(turn.ledger, parts.rows[:1] if parts else ()):
        decisions.offer(reply, rows[0], _("I didn't understand that. Is it one of these?"))
    else:
        guide.hint(reply)


def _carry_out(turn: Turn, reply: Reply, intent: Intent) -> None:
    command, name = intent.command, intent.argument
    if command in (Command.THANKS, Command.REMARK):
        reply.question = turn.question
    if command in WITH_VALUES:
        WITH_VALUES[command](turn, reply, intent)
    elif command not in ON_A_ROW:
        do(turn, reply, command, Target(value=name))
    elif command is Command.KEEP and name.lower() == ALL:
        decisions.keep_monthly(turn, reply)
    elif command in ON_SEVERAL and (rows := several_rows(turn.ledger, name.split(", "))):
        for row in rows:
            do(turn, reply, command, Target.of(row, value=intent.other))
    elif not name and intent.refers_back and (subject := turn.subject_row):
        do(turn, reply, command, changes.target_for(intent).on(subject))
    else:
        find_row(turn, reply, command, name, changes.target_for(intent))
