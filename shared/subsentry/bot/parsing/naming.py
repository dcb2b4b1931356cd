"""Finds a service's name in what is left of a message once its values and cue words are read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from subsentry.bot.parsing.cues import Cues, Do, Mood
from subsentry.bot.parsing.known import Mention
from subsentry.bot.parsing.scanner import TAKEN
from subsentry.catalogue.services import find_service

MAX_PLAIN_WORDS = 3
MAX_TITLED_WORDS = 7
MAX_UNSPACED_LETTERS = 10
BREAK = re.compile(
    r"""[\n;、。!?¿¡,:()"“”„«»「」『』《》•…\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]|\.(?= |$)| [-–—] """
)
RUN = re.compile(r"[^\W_](?:[^\0]*[\w+])?")
ARTICLES = ("The", "Le", "La", "El", "Die", "Der")
# Even with capitals, these are no part of a name.
PLAN_WORDS = ("free", "subscription", "membership", "active", "annual", "monthly", "yearly", "i")
AROUND_A_STATED_NAME = ("word.small", Do.TRIAL, Mood.REQUEST)


class Run(NamedTuple):
    """A stretch of text that is neither a value nor a known word."""

    start: int
    end: int


def runs_in(text: str, unread: str, cues: Cues) -> list[Run]:
    """Return the runs of a sentence. `unread` is the text with its values struck out."""
    left = list(_with_breaks(unread))
    for hit in cues.hits:
        for start, end in hit.parts:
            if not _is_in_a_title(text, unread, start, end, cues):
                left[start:end] = TAKEN * (end - start)
    runs: list[Run] = []
    for found in (found for found in RUN.finditer("".join(left)) if _may_be_a_name(found[0])):
        if runs and _are_one_name(text, runs[-1], found.start()):
            runs[-1] = Run(runs[-1].start, found.end())
        else:
            runs.append(Run(*found.span()))
    return runs


def stated_runs(text: str, unread: str, cues: Cues) -> list[Run]:
    """Return the runs of a command's argument, where a name may hold any word: only their edges are trimmed."""
    small = [hit for hit in cues.hits if hit.meaning in AROUND_A_STATED_NAME]
    runs: list[Run] = []
    for found in RUN.finditer(_with_breaks(unread)):
        start, end = found.span()
        for hit in small:
            is_own = text[hit.start : hit.end].istitle() and re.match(" [A-Z]", text[hit.end :]) and hit.table == "word"
            is_a_syllable = (
                hit.end - hit.start == 1 and not text[hit.start].isascii() and text[hit.start] not in "的のà"
            )
            if (
                hit.start <= start < hit.end
                and not is_a_syllable
                and not (is_own and not find_service(text[hit.end : end]))
            ):
                start = hit.end + (text[hit.end : hit.end + 1] in " -")
        for hit in reversed(small):
            if hit.start < end <= hit.end:
                end = len(text[: hit.start].rstrip(" -"))
        if _may_be_a_name(text[start:end]) and not (runs and end - start == 1):
            runs.append(Run(start, end))
    return runs


def _may_be_a_name(text: str) -> bool:
    """Whether it has letters, and is more than a Japanese word's ending."""
    return any(map(str.isalpha, text)) and not re.fullmatch("[ぁ-ん]{1,2}", text)


def _with_breaks(unread: str) -> str:
    return BREAK.sub(lambda found: TAKEN * len(found[0]), unread)


def _is_in_a_title(text: str, unread: str, start: int, end: int, cues: Cues) -> bool:
    """Whether a cue word is part of a name, as in `The Athletic` and `Get Fit Now`. German has capitals anyway."""
    word, following = text[start:end], re.match(r" ([A-Z][a-z]+)", unread[end:])
    leads_on = following is not None and not any(hit.start == end + 1 for hit in cues.hits)
    if word in ARTICLES or not word.istitle() or word.lower() in PLAN_WORDS or cues.language == "de":
        return word in ARTICLES and leads_on
    if any(hit.start <= start < hit.end for hit in cues.find(Do.TRIAL)) or not re.search(r"[^.!?:\s] $", text[:start]):
        return False
    return leads_on or bool(re.search(r"\b[A-Z][a-z]+ $", unread[:start]))


def _are_one_name(text: str, run: Run, following: int) -> bool:
    """Whether only a joining word parts two runs: `Bank of Ireland`, or one Chinese letter that is also a word."""
    gap = text[run.end : following]
    if gap in (" of ", " de "):
        is_titled = text[run.start].isupper() and text[following].isupper()
        return is_titled and not find_service(text[following:].partition(" ")[0])
    return len(gap) == 1 and gap not in "和与跟的とのをは" and min(text[run.end - 1 : following + 1]) > "\u3040"


def best_run(text: str, unread: str, runs: Sequence[Run], cues: Cues, mentions: Sequence[Mention]) -> Run | None:
    """Pick the name: a known one, else the one run that stands out. With several alike, it is better to ask."""
    if mention := min(mentions, key=lambda each: not each.is_row, default=None):
        run = next((run for run in runs if run.start <= mention.start < run.end), Run(mention.start, mention.end))
        return _around(text, run, mention)

    def rank(run: Run) -> tuple[bool, bool, bool]:
        name, before = text[run.start : run.end], text[: run.start]
        near = (text[hit.end : run.start] if hit.end <= run.start else text[run.end : hit.start] for hit in leads)
        return (
            not name.islower()
            and name.isascii()
            and bool(re.search(r"[^.!?\s]\s*$", before))
            and cues.language != "de",
            any(gap.strip() in ("", "of", "for", "with", "on", "de", "bei", "von", "的", "の", "を") for gap in near),
            not before.strip() or TAKEN in unread[run.end : run.end + 2],
        )

    leads = cues.find(Do.TRIAL, Do.ADD, Do.CANCELLED, Do.CANCEL)
    ranked = sorted((run for run in runs if _is_short(text[run.start : run.end])), key=rank, reverse=True)
    return ranked[0] if ranked and (len(ranked) == 1 or rank(ranked[0]) > rank(ranked[1])) else None


def _around(text: str, run: Run, mention: Mention) -> Run:
    """Widen a known name by the words that make it another product: `Adobe Lightroom`, `Geico car insurance`."""
    before, after = text[run.start : mention.start], text[mention.end : run.end]
    if (mention.is_row and mention.is_whole) or not (before + after).isascii():
        return Run(mention.start, mention.end)
    start = run.start if before.istitle() and (run.start or not mention.is_whole) else mention.start
    return Run(start, max(run.end, mention.end) if len(after.split()) < MAX_PLAIN_WORDS else mention.end)


def _is_short(name: str) -> bool:
    if max(name) > "\u2e80":
        return 1 < len(name) <= MAX_UNSPACED_LETTERS + sum(map(str.isascii, name))
    return len(name.split()) <= (MAX_TITLED_WORDS if name.istitle() else MAX_PLAIN_WORDS) and len(name) > 1
