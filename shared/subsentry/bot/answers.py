"""Tells whether a message answers the open question. One that does not is never taken as an answer."""

from dataclasses import replace

from subsentry.bot.commands import entries, fixes, matching
from subsentry.bot.intents import Command, Intent, Terms
from subsentry.bot.memory import Press, Question, Target
from subsentry.bot.parsing.cues import Mood
from subsentry.bot.parsing.parts import Parts
from subsentry.bot.reply import Reply
from subsentry.bot.routes import do
from subsentry.bot.turn import Turn
from subsentry.text.names import vendor_key
from subsentry.text.zones import find_zone

MAX_WORDS_IN_A_PLACE = 2


def takes_as_answer(turn: Turn, reply: Reply, intent: Intent | None, parts: Parts) -> bool:
    """Carry out the open question with this message as its answer, and return whether it was one."""
    question, command = turn.question, intent.command if intent else None
    if question is None or "\n" in parts.text:
        return False
    if question.choices:
        chosen = _chosen(turn, question, command, parts)
        return chosen is not None and do(turn, reply, question.command, chosen)
    if question.command is Command.DELETE:
        return command is Command.YES and do(turn, reply, Press.ERASE, Target())
    if question.command is Command.TIMEZONE:
        is_a_place = find_zone(parts.text) or len(parts.text.split()) <= MAX_WORDS_IN_A_PLACE
        return bool(not intent and is_a_place) and do(turn, reply, Command.TIMEZONE, Target(value=parts.text))
    if question.terms:
        terms = _completed(turn, question.terms, intent, parts)
        if terms:
            (entries.add_trial if question.command is Command.TRIAL else entries.add_subscription)(turn, reply, terms)
        return terms is not None
    is_free = not intent or (command in (Command.FIX, Command.DUE) and not (intent.argument or parts.is_a_question))
    if question.target and is_free and fixes.is_a_value(turn, question.target, parts):
        return do(turn, reply, question.command, replace(question.target, value=parts.text))
    return False


def _completed(turn: Turn, asked: Terms, intent: Intent | None, parts: Parts) -> Terms | None:
    said = parts.terms
    if asked.service and said.service and (parts.mentions or intent):
        is_same = vendor_key(said.service) == vendor_key(asked.service)
        return entries.answered(turn, asked, said, parts.text) if is_same and parts.has_values else None
    # "Monthly" and "next Monday" could be questions, but here they are answers.
    is_a_command = intent and intent.command not in (Command.TRIAL, Command.ADD, Command.FIX, Command.WHY)
    if is_a_command and (parts.is_a_question or not parts.has_values):
        return None
    if not asked.service and not parts.has_values:
        is_a_name = parts.name and not parts.cues.of("mood") and (parts.mentions or len(parts.cues.hits) <= 1)
        return (
            replace(asked, service=turn.terms_in(parts.text).service if not parts.mentions else said.service)
            if is_a_name
            else None
        )
    return None if parts.has(Mood.MUSING) else entries.answered(turn, asked, said, parts.text)


def _chosen(turn: Turn, question: Question, command: Command | None, parts: Parts) -> Target | None:
    """Return the choice that was picked: by its number, by its name, or with a yes when there is only one."""
    choices, text = question.choices, parts.text
    if command is Command.YES:
        return choices[0] if len(choices) == 1 else None
    if len(text) <= 2 and text.isdecimal() and 1 <= int(text) <= len(choices):
        return choices[int(text) - 1]
    is_only_a_name = command in (None, Command.WHY) and len(parts.runs) <= 1 and not parts.has_values
    named, rest = matching.rows_named(turn.ledger, next(iter(parts.rows), text)), question.target or Target()
    if len(named) != 1 or not is_only_a_name:
        return None
    return replace(choices[0], other=named[0].reference) if rest.other else rest.on(named[0])
