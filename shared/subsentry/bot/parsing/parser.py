"""Tells what a message asks for from its parts, in whatever order they stand."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from subsentry.bot.intents import Command, Intent, Terms
from subsentry.bot.parsing.cues import Ask, Do, Mood
from subsentry.bot.parsing.entries import entries_in
from subsentry.bot.parsing.parts import MAX_LEAD_LENGTH, MAX_TEXT_LENGTH, Parts, parts_of
from subsentry.bot.parsing.questions import question_in
from subsentry.bot.parsing.words import tidied
from subsentry.i18n.translator import LANGUAGES
from subsentry.model import YEAR, Field, Subscription
from subsentry.text.durations import find_lengths
from subsentry.text.locale import Locale

SLASH = re.compile(r"/([a-z-]+)(?:@\w+)?(?![a-z_/])[ :]*(.*)", re.IGNORECASE | re.DOTALL)
SLASH_COMMANDS = {command.value: command for command in Command if command is not Command.PASTE} | {
    "canceled": Command.CANCELLED,
    "subscription-sentinel": Command.CHECK,
}
SIGNS = {"?": Command.HELP, "👍": Command.YES, "🙏": Command.THANKS}
# In order: "no thanks" is a no, and "ok, thanks" confirms nothing.
ALONE = "delete undo settings report status help no thanks yes".split()
DECISIONS = {Do.IGNORE: Command.IGNORE, Do.SNOOZE: Command.SNOOZE, Do.SPLIT: Command.SPLIT, Do.KEEP: Command.KEEP}
TEXT_FIELDS = {Do.RENAME: Field.NAME, Do.NOTE: Field.NOTE, Do.CATEGORY: Field.CATEGORY}
TEXT_FIELDS |= {"field.name": Field.NAME, "field.currency": Field.CURRENCY}  # type: ignore[dict-item]
ALL = "all"


@dataclass(frozen=True, slots=True)
class Context:
    locale: Locale
    rows: Callable[[], Sequence[Subscription]]
    """Called only where a name matters, since most slash commands need no ledger."""

    @property
    def today(self) -> date:
        assert self.locale.today
        return self.locale.today

    def parts(self, text: str) -> Parts:
        return parts_of(text, self.locale, self.rows())

    def stated(self, text: str) -> Parts:
        return parts_of(text, self.locale, stated=True)


def slash_command(text: str) -> Intent | None:
    match = SLASH.fullmatch("\n".join(map(tidied, text.strip().splitlines())))
    command = SLASH_COMMANDS.get(match[1].lower()) if match else None
    return Intent(command, match[2]) if match and command else None


def understand(text: str, context: Context) -> tuple[Intent | None, Parts | None]:
    """Return a message's intent, or None if it has none that is plain; and its parts, unless it is a slash command."""
    if intent := slash_command(text):
        return _with_argument(intent, context), None
    parts = context.parts(text)
    intent = _alone(parts) or _labelled(text, parts, context) or _pasted(text, parts) or _sentence(text, parts, context)
    if intent is None and parts.has("alone.thanks"):
        intent = Intent(Command.THANKS)
    is_keyword = re.match(r"(?i)trial\b|hi$|ok(ay)?$", parts.text)
    refers_back = parts.has(Mood.IT) or bool(
        intent and intent.terms and (intent.terms != Terms() or intent.terms.number)
    )
    return intent and replace(
        intent, language=None if is_keyword else parts.cues.language, refers_back=refers_back
    ), parts


def _with_argument(intent: Intent, context: Context) -> Intent:
    command, rest = intent.command, intent.argument
    if command is Command.CHECK and (lengths := find_lengths(rest)):
        return Intent(command, str(round(lengths[0].value.days)))
    if command in (Command.TRIAL, Command.ADD):
        return Intent(command, entries=entries_in(rest, context.stated, command is Command.TRIAL))
    if command in (Command.FIX, Command.MERGE, Command.CANCELLED, Command.PAUSED) and rest:
        parts = context.parts(rest)
        read = {Command.FIX: _change, Command.MERGE: _merge, Command.PAUSED: _pause}.get(command)
        return read(parts) if read else _cancellation(parts, context.today)
    return intent


def _alone(parts: Parts) -> Intent | None:
    """Read the words that are commands when nothing else is said, such as `undo`, `yes` and `hello`."""
    if parts.text in SIGNS:
        return Intent(SIGNS[parts.text])
    for hit in parts.cues.find("alone.timezone", "alone.language"):
        if not parts.rows and hit.start <= MAX_LEAD_LENGTH:
            last = parts.text.split()[-1]  # "de" and "es" are also small words.
            return Intent(Command(hit.key), parts.after(hit) or (last if last in LANGUAGES else ""))
    alone = parts.cues.of("alone")
    rest = (hit for hit in parts.cues.hits if not any(a.start <= hit.start and hit.end <= a.end for a in alone))
    says_more = any(hit.table in ("do", "ask") and hit.meaning not in (Ask.WHAT, Ask.PLANS, Do.FIX) for hit in rest)
    has_values = parts.terms.number or (parts.has_values and not parts.has("alone.help"))  # "Guten Morgen"
    if not alone or says_more or parts.runs or has_values:
        return None
    return Intent(Command(min((hit.key for hit in alone), key=ALONE.index)))


def _labelled(text: str, parts: Parts, context: Context) -> Intent | None:
    """Read `trial: …` and `add …`, after which the first words are the name, whatever they are."""
    for hit in parts.cues.find(Do.TRIAL, Do.ADD):
        before, rest = parts.text[: hit.start], parts.text[hit.end :]
        has_colon = rest.lstrip().startswith(":") and "\n" not in before and len(before) <= MAX_LEAD_LENGTH
        is_plain = not (before or parts.mentions or parts.has(Mood.MUSING)) and re.match(" [A-Z]", rest)
        if (has_colon or is_plain) and not any(run.start < hit.start for run in parts.runs) and "?" not in rest:
            is_trial = hit.meaning == Do.TRIAL or parts.has(Do.TRIAL)
            entries = entries_in(rest.lstrip(" :\n"), context.stated, is_trial)
            return Intent(Command.TRIAL if is_trial else Command.ADD, entries=entries)
    return None


def _pasted(text: str, parts: Parts) -> Intent | None:
    """Leave a vendor's mail to the mail reader, unless it is one sentence that gives a new plan's terms."""
    is_long = "\n" in text.strip() or len(text) > MAX_TEXT_LENGTH
    if not any(map(str.isdigit, text)) or not parts.is_a_vendors:
        return None
    is_new = parts.terms.day and not parts.rows and not parts.has(Do.CANCELLED, Mood.RECEIPT)
    is_vendors = parts.has(Mood.VENDOR) and parts.has_values and not parts.has(Mood.REQUEST) and not is_new
    return Intent(Command.PASTE) if is_long or is_vendors or (parts.has(Mood.RECEIPT) and parts.terms.price) else None


def _sentence(text: str, parts: Parts, context: Context) -> Intent | None:
    if parts.is_a_question:
        return question_in(parts, context.today)
    if parts.has(Mood.MUSING) or (parts.has(Do.CANCELLED) and parts.has(Do.RESUME)):
        return Intent(Command.REMARK, next(iter(parts.rows), ""))
    if parts.affirms(Do.CANCELLED) and not (parts.terms.price and parts.has(Do.FIX)):
        return _cancellation(parts, context.today)
    if parts.has(Do.MERGE):
        return _merge(parts)
    if parts.affirms(Do.PAUSE) and (parts.rows or not parts.runs):
        return _pause(parts)
    if _is_a_change(parts) if parts.rows else _is_a_correction(parts):
        return _change(parts)
    return (
        _new_trial(text, parts, context)
        or _new_plan(text, parts, context)
        or _decision(parts)
        or _implied(parts, context)
    )


def _name(parts: Parts) -> str:
    return ", ".join(parts.rows) or parts.terms.service or ""


def _cancellation(parts: Parts, today: date) -> Intent:
    """Read a cancellation with its day, if one is given that is not the plan's end."""
    day = parts.terms.start or (None if parts.is_dated else parts.terms.day)
    if day and day > today + timedelta(days=31) and str(day.year) not in parts.text:
        day = YEAR.before(day)  # A day with no year is read as one to come.
    return Intent(Command.CANCELLED, _name(parts), day.isoformat() if day and day < today else "")


def _is_a_change(parts: Parts) -> bool:
    """Whether it gives a new value for the row that it names, or says that there is one."""
    terms = parts.terms
    is_another_plan = parts.opens_with(Do.ADD) and terms.period and not parts.has(Do.FIX)
    if is_another_plan or (parts.has(Do.CANCEL, Do.KEEP, Do.SNOOZE) and not terms.notice):
        return False
    says_what = parts.has_values or terms.number or parts.cues.of("field") or parts.opens_with(Do.FIX)
    is_told = parts.has(Do.FIX, Mood.CORRECTION) and says_what
    is_a_new_length = terms.length and parts.has(Do.TRIAL)
    values = (terms.price, terms.period, terms.notice, terms.term, parts.is_dated, is_a_new_length)
    return bool(is_told or any(values) or parts.has(*TEXT_FIELDS))


def _is_a_correction(parts: Parts) -> bool:
    """Whether it names no row, but corrects the last one (`oops, 10.99`) or is an order to correct one."""
    refers_back = parts.has(Mood.CORRECTION, Mood.IT, Do.FIX) or parts.is_dated
    if not parts.runs and (parts.has_values or parts.terms.number):
        return refers_back and not parts.has(Do.ADD, Do.CANCEL)
    return parts.opens_with(Do.FIX, Do.RENAME) and not (parts.has(Do.TRIAL) or parts.terms.period)


def _change(parts: Parts) -> Intent:
    row = next((mention for mention in parts.mentions if mention.is_row), parts.name)
    typed = parts.text[row.start : row.end] if row else ""
    for hit in parts.cues.find(*TEXT_FIELDS):
        value = parts.after(hit, row) if row else ""
        if not value and row and hit.start > row.end:  # "X in Y umbenennen"
            value = replace(parts, text=parts.text[: hit.start]).after(row)
        return Intent(Command.FIX, typed, re.sub(r" um$", "", value), TEXT_FIELDS[hit.meaning])  # type: ignore[index]
    field = next((hit for hit in parts.cues.of("field") if not parts.has_values), None)
    if field:
        return Intent(Command.FIX, typed, parts.after(field, row or field), Field(field.key))
    terms = parts.terms
    if terms.length and (role := next((h.key for h in parts.cues.find("field.notice", "field.term")), None)):
        terms = replace(terms, length=None, **{role: terms.length})  # type: ignore[arg-type]
    return Intent(Command.FIX, typed, terms=replace(terms, is_extension=parts.has(Mood.LONGER)))


def _merge(parts: Parts) -> Intent:
    names = parts.rows if len(parts.rows) > 1 else [parts.text[run.start : run.end] for run in parts.runs]
    first, second = [*names, "", ""][:2]
    return Intent(Command.MERGE, first, second)


def _pause(parts: Parts) -> Intent:
    return Intent(Command.PAUSED, _name(parts), str(parts.month or ""), terms=parts.terms)


def _new_trial(text: str, parts: Parts, context: Context) -> Intent | None:
    terms = parts.terms
    # "Remind me to cancel before the trial ends on Friday" is a trial. "Cancel my trial tomorrow" is not.
    is_a_request = parts.has(Do.CANCEL) and not ((parts.is_dated or terms.length) and not parts.rows)
    is_about_a_row = parts.rows and not parts.has_time and parts.has(*DECISIONS, Do.WHY, Ask.DUE)
    is_about_all = parts.has(Ask.TRIALS) and not (terms.service or parts.has_time)
    if not parts.affirms(Do.TRIAL) or is_a_request or is_about_a_row or is_about_all:
        return None
    return Intent(Command.TRIAL, entries=entries_in(text, context.parts, is_trial=True))


def _new_plan(text: str, parts: Parts, context: Context) -> Intent | None:
    terms = parts.terms
    is_priced = terms.price and (terms.period or terms.length or terms.day or parts.mentions)
    is_dated = (terms.period and terms.day) or (parts.is_dated and parts.mentions)
    is_asked = parts.affirms(Do.ADD) and (terms.service or not parts.has(Ask.DUE, Ask.CHECK, Ask.SOONEST))
    is_a_list = terms.price and "\n" in text
    if parts.has(Do.CANCEL, Do.TRIAL) or not (is_asked or is_a_list or (terms.service and (is_priced or is_dated))):
        return None
    entries = entries_in(text, context.parts, is_trial=False)
    if parts.has(Mood.PAID) and terms.day and terms.day <= context.today and terms.period and not parts.is_dated:
        entries = tuple(replace(each, terms=replace(each.terms, day=terms.period.after(terms.day))) for each in entries)
    return Intent(Command.ADD, entries=entries)


def _decision(parts: Parts) -> Intent | None:
    if parts.has(Do.CANCEL):
        return Intent(Command.CANCEL, _name(parts))
    for cue, command in DECISIONS.items():
        if parts.affirms(cue) and (parts.rows or len(parts.runs) <= 1):
            is_all = cue is Do.KEEP and not parts.rows and parts.has(Mood.BOTH, Ask.PLANS)
            return Intent(command, ALL if is_all else _name(parts))
    if parts.has(Do.WARN, Do.RESUME) and parts.rows:
        return Intent(Command.WARN, _name(parts))
    return None


def _implied(parts: Parts, context: Context) -> Intent | None:
    """Read a question that has no question word, such as `yearly total`, or only a row's name."""
    is_only_a_name = parts.rows and not parts.cues.of("mood") and len(parts.runs) <= len(parts.rows)
    if parts.rows and not parts.cues.hits and is_only_a_name:
        return Intent(Command.WHY, parts.rows[0])
    asks = parts.cues.of("ask") or parts.has(Do.WHY, Do.TRIAL)
    is_terse = len(parts.runs) <= (1 if parts.rows or parts.has(Do.WHY, Ask.COST) else 0)
    return question_in(parts, context.today) if asks and is_terse and not parts.terms.price else None
