"""Takes a message apart: its known names, its values, its cue words, and whatever is left."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from subsentry.bot.intents import Terms
from subsentry.bot.parsing.cues import Ask, Cues, Do, Mood, cues_in, is_a_cue
from subsentry.bot.parsing.known import MIN_SIMILARITY, MIN_TYPO_LENGTH, Mention, mentions_in
from subsentry.bot.parsing.naming import Run, best_run, runs_in, stated_runs
from subsentry.bot.parsing.scanner import TAKEN, Scanner
from subsentry.bot.parsing.values import read_values
from subsentry.bot.parsing.words import tidied, words
from subsentry.catalogue.services import find_service, service_names
from subsentry.model import Subscription
from subsentry.text.locale import Locale
from subsentry.text.spelling import lowered
from subsentry.text.vocabulary import Hit

MAX_TEXT_LENGTH = 400
MAX_LEAD_LENGTH = 16
SPOKEN_CENTS = re.compile(r"(?i)(\d+) (dollars|bucks|euros|pounds) (?:and )?(\d\d)(?: cents)?\b")
CLAUSE_END = re.compile(r"[,;.!?。、\n](?!\d)")


@dataclass(frozen=True, slots=True)
class Parts:
    text: str
    terms: Terms
    """The values, with the likeliest name as their service."""
    cues: Cues
    mentions: Sequence[Mention]
    runs: Sequence[Run]
    name: Run | None
    is_dated: bool
    """A word calls its day an end or a renewal."""
    month: int | None

    @property
    def rows(self) -> list[str]:
        """The user's rows that it names, as typed. The first word of one may also begin another name."""
        whole = {(run.start, run.end) for run in self.runs}
        own = (
            m for m in self.mentions if m.is_row and (m.is_whole or (m.start, m.end) in whole or not self.has_values)
        )
        return [self.text[mention.start : mention.end] for mention in own]

    @property
    def has_values(self) -> bool:
        terms = self.terms
        return any((terms.price, terms.period, terms.day, terms.length, terms.start, terms.notice, terms.term))

    @property
    def has_time(self) -> bool:
        return bool(self.terms.length or self.terms.day or self.terms.unclear_day)

    @property
    def is_a_vendors(self) -> bool:
        return self.has(Mood.VENDOR, Mood.RECEIPT)

    @property
    def is_a_question(self) -> bool:
        if self.has(Mood.REQUEST) and self.cues.of("do") and not self.has(Ask.WHEN, Ask.COST, Ask.HOW):
            return False
        asks = self.cues.find(Ask.WHAT, Ask.HOW, Ask.WHEN)
        asks = [
            hit for hit in asks if hit.meaning != Ask.HOW or not self.has(Do.RENAME)
        ]  # Spanish "como" is also "as".
        asks_first = any(hit.start <= MAX_LEAD_LENGTH or not self.text[hit.start].isascii() for hit in asks)
        asks_first |= self.opens_with("word.whether")
        asks_first |= self.has(Ask.COST) and not (
            self.terms.price or self.terms.number or self.has(Do.FIX, Mood.MUSING)
        )
        is_an_entry = self.terms.price and self.terms.service and not self.rows
        return (asks_first and not is_an_entry) or bool(re.search(r"[?¿]\W*$", self.text))

    def has(self, *cues: str) -> bool:
        return self.cues.has(*cues)

    def opens_with(self, *cues: str) -> bool:
        return any(not hit.start for hit in self.cues.find(*cues))

    def affirms(self, cue: str) -> bool:
        """Whether it has the cue, with no negation in the same clause."""
        denials = self.cues.find(Mood.NOT)
        return any(not any(self._denies(denial, hit) for denial in denials) for hit in self.cues.find(cue))

    def _denies(self, denial: Hit[str], hit: Hit[str]) -> bool:
        is_part = any(start <= denial.start < end for start, end in hit.parts)  # "don't have it any more"
        between = self.text[min(denial.end, hit.end) : max(denial.start, hit.start)]
        return not is_part and not CLAUSE_END.search(between)

    def after(self, *hits: Hit[str] | Mention | Run) -> str:
        """Return the text that follows all of these, less the words that only lead to it."""
        start = max(hit.end for hit in hits)
        for small in self.cues.find("word.small"):
            is_next = small.start >= start and not self.text[start : small.start].strip()
            if is_next and not self.text[small.start].isupper():
                start = small.end
        return self.text[start:].strip(" :=,.\"'“”„«»「」")


def parts_of(text: str, locale: Locale, rows: Sequence[Subscription] = (), *, stated: bool = False) -> Parts:
    """Take a sentence apart; or with `stated`, a command's argument, whose first words are a name whatever they say."""
    text = "\n".join(map(tidied, text[:MAX_TEXT_LENGTH].splitlines()))
    # Chinese and Japanese put no space between a name and its terms: Netflix14天.
    text = SPOKEN_CENTS.sub(r"\1.\3 \2", re.sub(r"(?<=[A-Za-z])(?=\d+[天日周週个個年月かヶヵカ])", " ", text))
    mentions = mentions_in(text, rows)
    masked = text
    for mention in mentions:  # So that `Microsoft 365` is not read as a number, nor `USA Today` as a day.
        masked = masked[: mention.start] + "X".ljust(mention.end - mention.start - 1, "x") + "_" + masked[mention.end :]
    cues = cues_in(masked, locale.language or "en")
    scanner = Scanner(masked, replace(locale, language=cues.language or locale.language))
    for wrong in cues.find(Mood.INSTEAD):  # "on the 21st, not the 19th"
        if value := re.match(r"(?: \w{1,3})? ?[^\w\s]?\d[^,;、。\s]*", masked[wrong.end :]):
            scanner.take(wrong.start, wrong.end + value.end())
    terms = read_values(scanner)
    if stated:
        runs, terms = _stated(text, scanner.text, cues, terms)
        name = next(iter(runs), None)
    else:
        runs = runs_in(text, scanner.text, cues)
        name = best_run(text, scanner.text, runs, cues, mentions)
    if cues.has(Do.TRIAL) and terms.price and not (terms.day or terms.length) and terms.start and locale.today:
        is_billing = terms.start > locale.today  # "charged $9 a month starting 22 January"
        terms = replace(terms, start=None, day=terms.start) if is_billing else terms
    service = text[name.start : name.end] if name else None
    terms = replace(terms, service=_respelled(service) if service and not (stated or mentions) else service)
    return Parts(text, terms, cues, mentions, runs, name, bool(terms.day and not scanner.bare_days), scanner.month)


def read_terms(text: str, locale: Locale) -> Terms:
    return parts_of(text, locale, stated=True).terms


def _stated(text: str, unread: str, cues: Cues, terms: Terms) -> tuple[list[Run], Terms]:
    """Return an argument's runs. Words about time that were not understood, as in `until Easter`, make it unclear."""
    # "Bake, Slice, Share" is one name, where "Netflix, Hulu" is two.
    listed = re.match(r"[A-Z][a-z]+(?:, [A-Z][a-z]+)+(?=[ ,]*\0)", unread)
    if listed and not any(map(find_service, text[: listed.end()].split(", "))):
        return [Run(*listed.span())], terms
    for key, flag in (("start", "unclear_start"), ("end", "unclear_day")):
        marker = re.search(rf"(?<=[ ,\0]){words(f'{key}_before')} [^\0,]+", lowered(unread))
        if marker and not text[marker.start()].isupper() and not (terms.start if key == "start" else terms.day):
            unread = unread[: marker.start()] + TAKEN * len(marker[0]) + unread[marker.end() :]
            terms = replace(terms, **{flag: True})  # type: ignore[arg-type]
    runs = stated_runs(text, unread, cues)
    others = [other for run in runs[1:] if not is_a_cue(other := text[run.start : run.end])]
    is_vague = any(re.search(rf"\d|{words('unit')}", lowered(other)) for other in others)
    return runs, replace(terms, unread=tuple(others), unclear_day=terms.unclear_day or is_vague)


def _respelled(name: str) -> str:
    """Mend a slip of the finger in a known service's name. One typed with a capital is taken to be meant."""
    names = {known.lower(): known for known in service_names() if known[0].lower() == name[0]}
    close = get_close_matches(name, names, 1, MIN_SIMILARITY) if len(name) > MIN_TYPO_LENGTH else []
    return names[close[0]] if close else name
