"""Match a typed message to the intent that it expresses. The phrases themselves are data, in `phrases`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, lru_cache

from subsentry.bot.intents import Command, Intent
from subsentry.bot.parsing.phrasebook import EDGE, language_of, pattern_of, phrasebooks, tidied, words
from subsentry.bot.parsing.terms import read_terms
from subsentry.catalogue.services import find_service
from subsentry.model import Field
from subsentry.text.durations import find_lengths
from subsentry.text.locale import Locale
from subsentry.text.spelling import lowered

MAX_MESSAGE_LENGTH = 160
MAX_TWO_LINES_LENGTH = 50
MAX_WORDS_IN_A_NAME = 7
ANY_DAY = date(2024, 1, 1)
PUNCTUATION = " .,;:!?¿¡。、…~〜"
QUOTES = "\"'“”„‘’«»「」『』《》"
EMOJI = "[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]"
COMMAND = re.compile(r"/([a-z]+)(?:@\w+)?(?![a-z_/])[ :]*(.*)", re.IGNORECASE)
COMMANDS = {command.value: command for command in Command} | {"canceled": Command.CANCELLED}
ON_A_ROW = {Command(name) for name in "cancelled cancel keep ignore snooze fix merge split why warn".split()}
# A question is never taken for one of these.
STATEMENTS = {Command.CANCELLED, Command.KEEP, Command.IGNORE, Command.YES}


@dataclass(frozen=True, slots=True)
class _Phrase:
    command: Command
    language: str
    shared: bool
    slots: tuple[str, ...]
    pattern: re.Pattern[str]


@dataclass(frozen=True, slots=True)
class _Candidate:
    intent: Intent
    unexplained: int
    """How many bytes fell into slots. The phrase that leaves fewest is the best: in `Keep取消了`, Keep is an app."""
    shared: bool


def understand(text: str) -> Intent | None:
    """Return a message's intent, or None if it is no request, such as a pasted receipt or an answer."""
    lines = sum(1 for line in text.splitlines() if line.strip())
    message = tidied(text)
    if len(message) > MAX_MESSAGE_LENGTH or lines > 2:
        return None
    if slash := COMMAND.fullmatch(message):
        command = COMMANDS.get(slash[1].lower())
        return _command(command, slash[2]) if command else None
    intent = _best(list(_candidates(message))) or _loose_trial(message)
    is_entry = intent and intent.command in (Command.TRIAL, Command.ADD) and len(message) <= MAX_TWO_LINES_LENGTH
    return intent if lines < 2 or is_entry else None


def _loose_trial(message: str) -> Intent | None:
    """Take a message that fits no phrase as a trial, if it names a trial, a service and a time, and asks nothing."""
    if "?" in message or len(message) > MAX_TWO_LINES_LENGTH:
        return None
    for language in phrasebooks():
        low = lowered(message)
        if re.search(words("announces_trial", language), low) and language_of(message) in (language, None):
            terms = read_terms(message, Locale(language, today=ANY_DAY))
            timed = terms.length or terms.day or terms.unclear_day
            if timed and terms.service and _is_only_a_name(terms.service, language):
                return Intent(Command.TRIAL, message, language=language_of(message))
    return None


def _is_only_a_name(text: str, language: str) -> bool:
    """Whether the text is a name and no more, unlike `remind me of Netflix` or `cancel Netflix`."""
    is_short = len(text.split()) <= 2 or text.istitle() or find_service(text) is not None
    asks = any(each.intent.argument for each in _candidates(text))
    return is_short and not asks and _could_be_name(text, language)


def _command(command: Command, rest: str) -> Intent:
    if command is Command.CHECK:
        return Intent(command, _days(rest))
    if command not in ON_A_ROW:
        return Intent(command, rest)
    if command in (Command.FIX, Command.MERGE):
        # The rest may be in any language, so it is read behind each language's own verb.
        verbs = (phrasebook["words"][command].split("|")[0] for phrasebook in phrasebooks().values())
        candidates = (each for verb in verbs for each in _candidates(f"{verb} {rest}"))
        if intent := _best([each for each in candidates if each.intent.command is command]):
            return replace(intent, language=None)
    return Intent(command, _bare_name(rest, "en"))


def _best(candidates: list[_Candidate]) -> Intent | None:
    if not candidates:
        return None
    # Without its accent `résilié` is also `résilie`. Explaining how to cancel is the harmless reading.
    best = min(candidates, key=lambda each: (each.unexplained, each.intent.command is Command.CANCELLED))
    rank = (best.unexplained, best.intent.command)
    equals = [each for each in candidates if (each.unexplained, each.intent.command) == rank]
    if any(each.shared or each.intent.language != best.intent.language for each in equals):
        return replace(best.intent, language=None)
    return best.intent


def _candidates(message: str) -> Iterator[_Candidate]:
    is_question = "?" in message or "¿" in message
    message = re.sub(EMOJI, "", message).strip(PUNCTUATION) or message
    for language in phrasebooks():
        for text in _without_politeness(message, language):
            low = lowered(text)
            for phrase in _phrases(language):
                is_statement = phrase.command in STATEMENTS or "price" in phrase.slots
                match = None if is_question and is_statement else phrase.pattern.fullmatch(low)
                if match and (candidate := _candidate(phrase, match, text)):
                    yield candidate


def _without_politeness(text: str, language: str) -> Iterator[str]:
    """Yield the text, and then the same with one polite word fewer each time."""
    while text:
        yield text
        shorter = _trimmed(text, "polite", language)
        if shorter == text:
            return
        text = shorter


@cache
def _at_an_end(key: str, language: str) -> re.Pattern[str]:
    return re.compile(f"^{words(f'{key}_before', language)}(?![.+]\\w)|{words(f'{key}_after', language)}$")


def _trimmed(text: str, key: str, language: str) -> str:
    match = _at_an_end(key, language).search(lowered(text))
    return (text[: match.start()] + text[match.end() :]).strip(PUNCTUATION + "-") if match else text


@cache
def _phrases(language: str) -> list[_Phrase]:
    return [
        _phrase(Command(command), template, language, table == "shared")
        for table in ("shared", "phrases")
        for command, templates in phrasebooks()[language].get(table, {}).items()
        for template in templates
    ]


def _phrase(command: Command, template: str, language: str, shared: bool) -> _Phrase:
    def slot(match: re.Match[str]) -> str:
        if match[1] == "field":
            return f"({'|'.join(words(field, language) for field in Field)})"
        if match[1] == "price":
            return r"([^\d ]{0,3} ?\d[\d.,]* ?[^\d ]{0,5})"
        if match[1] == "length":
            return r"([^,]{1,13}?)"
        return r"(\d.{0,12}?)" if match[1] == "days" else f"{EDGE}(?![.+]\\w)(.+?){EDGE}"

    pattern = re.sub(r"\{([a-z]+)\}", slot, pattern_of(template, language))
    return _Phrase(command, language, shared, tuple(re.findall(r"\{(\w+)\}", template)), re.compile(pattern))


def _candidate(phrase: _Phrase, match: re.Match[str], text: str) -> _Candidate | None:
    language = phrase.language
    filled = [(slot, text[slice(*match.span(at))]) for at, slot in enumerate(phrase.slots, 1) if match[at]]
    slots = {slot: typed.strip(" ,:、") for slot, typed in filled}
    name, second = (_bare_name(slots.get(slot, ""), language) for slot in ("name", "second"))
    days = _days(slots.get("days", ""))
    # Behind the verb, capitals show that `No Fuss Gym` is a name.
    is_titled = name.istitle() and text.endswith(name) and name.isascii()
    if not (is_titled or _could_be_name(name, language)) or ("days" in slots and not days.isdecimal()):
        return None
    if "length" in slots:
        if not any(found.start == 0 for found in find_lengths(slots["length"])):
            return None
        name = f"{name}, {slots['length']}".lstrip(", ")
    terms = ", ".join(typed.strip(" ,:、") for slot, typed in filled if slot == "terms")
    field = next((f for f in Field if re.fullmatch(words(f, language), lowered(slots.get("field", "")))), None)
    value = (slots.get("value") or slots.get("title") or slots.get("price", "")).strip(QUOTES)
    field = Field.NAME if "title" in slots else Field.PRICE if "price" in slots else field
    intent = Intent(phrase.command, name or terms or days, second or value, field, language)
    if phrase.command is Command.SETTINGS or (phrase.command in (Command.TIMEZONE, Command.LANGUAGE) and intent.other):
        intent = replace(intent, argument=intent.other, other="")
    unexplained = sum(len(typed.strip().encode()) for slot, typed in filled if slot != "field")
    return _Candidate(intent, unexplained, phrase.shared)


@lru_cache(maxsize=512)  # It recurses for each article, and then loops over the same shorter name.
def _bare_name(typed: str, language: str) -> str:
    """Strip the words around a name: `my Netflix trial` is `Netflix`, but `Le Monde` keeps its article."""
    # Only in lower case is a closing `today` no part of the name.
    name = re.sub(f" {words('when', language)}$", "", typed.strip(PUNCTUATION + QUOTES))
    while (shorter := _trimmed(name, "name", language).strip(QUOTES + " ")) != name:
        if shorter and name.endswith(shorter) and _owns_article(name, _bare_name(shorter, language), language):
            return name[: -len(shorter)] + _without_ending(shorter, language)
        name = shorter
    return name


def _owns_article(name: str, rest: str, language: str) -> bool:
    article = re.match(words("article", language), lowered(name))
    if not article or not rest:
        return False
    known = find_service(name) or find_service(rest)
    return lowered(known.name).startswith(article[0]) if known else name[: article.end()].istitle()


def _without_ending(name: str, language: str) -> str:
    return name[: len(re.sub(f"(?:[ -]?{words('name_after', language)})+$", "", lowered(name)))]


def _could_be_name(name: str, language: str) -> bool:
    """Whether the text could be a name, and not the start of a sentence such as `Netflix is not`."""
    if len(name.split()) > MAX_WORDS_IN_A_NAME:
        return False
    return not re.search(words("doubt", language), lowered(name)) or find_service(name) is not None


def _days(typed: str) -> str:
    lengths = find_lengths(lowered(typed))
    return str(round(lengths[0].value.days)) if lengths else typed
