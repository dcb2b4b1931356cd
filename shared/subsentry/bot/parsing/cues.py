"""The cue words in a message, and the language that they are in. The words themselves are data, in `cues/`."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib.resources import files

from subsentry.i18n.translator import LANGUAGES
from subsentry.text.spelling import LETTER
from subsentry.text.vocabulary import Hit, Vocabulary

OTHER = "other"
# People use these in every language.
KEYWORDS = re.compile(r"(?i)\b(?:(trial)|cancell?ed)\b")
KEYBOARD = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})
# Everyday words of languages that share our alphabet: Portuguese, Italian, Dutch, Polish, Turkish, Swedish, Indonesian.
OTHER_WORDS = frozenset(
    """não nao você voce meu minha minhas meus assinatura assinaturas obrigado obrigada olá quero uma eu cancelei
    ciao grazie sono voglio miei mio mia abbonamento abbonamenti che della gli giorni ho disdetto buongiorno vorrei
    ik het een mijn niet wil graag bedankt dagen opzeggen opgezegd abonnementen heb zijn hoe laat zien
    chcę moje jest subskrypcje dziękuję cześć proszę merhaba için benim istiyorum teşekkürler lütfen
    jag och mina inte vill prenumerationer saya tidak langganan terima kasih""".split()
)


class Do(StrEnum):
    """What the user does, has done, or wants done."""

    TRIAL = "do.trial"
    ADD = "do.add"
    CANCELLED = "do.cancelled"
    CANCEL = "do.cancel"
    KEEP = "do.keep"
    IGNORE = "do.ignore"
    SNOOZE = "do.snooze"
    FIX = "do.fix"
    RENAME = "do.rename"
    MERGE = "do.merge"
    SPLIT = "do.split"
    PAUSE = "do.pause"
    WARN = "do.warn"
    RESUME = "do.resume"
    WHY = "do.why"
    CATEGORY = "do.category"
    NOTE = "do.note"


class Ask(StrEnum):
    """What a question wants to know. The first three make a message a question by themselves."""

    WHAT = "ask.what"
    HOW = "ask.how"
    WHEN = "ask.when"
    COST = "ask.cost"
    TOTAL = "ask.total"
    DUE = "ask.due"
    SOONEST = "ask.soonest"
    CHECK = "ask.check"
    PLANS = "ask.plans"
    TRIALS = "ask.trials"
    DEAREST = "ask.dearest"
    CHEAPEST = "ask.cheapest"


class Mood(StrEnum):
    """How the rest of a message is to be taken."""

    MUSING = "mood.musing"
    """It is not a fact about the user's own plans."""
    NOT = "mood.not"
    REQUEST = "mood.request"
    """It is a request, even with a question mark."""
    CORRECTION = "mood.correction"
    INSTEAD = "mood.instead"
    """The value that follows is the wrong one."""
    VENDOR = "mood.vendor"
    """A vendor wrote it, and the user pasted it."""
    RECEIPT = "mood.receipt"
    PAID = "mood.paid"
    IT = "mood.it"
    BOTH = "mood.both"
    LONGER = "mood.longer"
    PAST = "mood.past"
    """It heads the ended plans on a store's Subscriptions screen."""


@dataclass(frozen=True, slots=True)
class Cues:
    hits: Sequence[Hit[str]]
    language: str | None
    """A language's code, `other` for one that the bot does not speak, or None if the words do not show it."""

    def has(self, *cues: str) -> bool:
        return any(hit.meaning in cues for hit in self.hits)

    def find(self, *cues: str) -> list[Hit[str]]:
        return [hit for hit in self.hits if hit.meaning in cues]

    def of(self, table: str) -> list[Hit[str]]:
        return [hit for hit in self.hits if hit.table == table]


def cues_in(text: str, usual: str) -> Cues:
    """Return the cues of the language that explains most of a text, in which names should be masked."""
    found = {code: _hits(text, code) for code in dict.fromkeys((usual, *LANGUAGES))}
    keywords = [_keyword(match) for match in KEYWORDS.finditer(text)]
    scores = {code: _score(text, hits, _letters(keywords)) for code, hits in found.items()}
    scores["ja"] += len(re.findall("[ぁ-ん]", text))
    for code in ("ja", "zh"):  # Latin words among their letters are names, such as Keep.
        scores[code] *= 3
    best, second = sorted(scores, key=lambda code: -scores[code])[:2]
    best = best if scores[best] else "en"
    language = best if scores[best] > scores[second] else None
    hits = found[best] if best == "en" else sorted([*found[best], *keywords])
    # Accents are optional, but only one tells `résilié` and `cancelé` from the orders `résilie` and `cancele`.
    hits = [
        h._replace(meaning=Do.CANCELLED) if h.meaning == Do.CANCEL and "é" in text[h.end - 2 : h.end] else h
        for h in hits
    ]
    return Cues(hits, OTHER if _is_foreign(text, scores[best]) else language)


def is_a_cue(word: str) -> bool:
    return any(hit.end - hit.start == len(word) for code in LANGUAGES for hit in _vocabulary(code).find(word))


def _keyword(match: re.Match[str]) -> Hit[str]:
    return Hit(*match.span(), "do", "", Do.TRIAL if match[1] else Do.CANCELLED, (match.span(),), follows=False)


def _hits(text: str, language: str) -> list[Hit[str]]:
    """Find a language's cues, less those that only begin a name, as in `A24` and `Monday.com`."""
    hits = (_whole(hit, text) for hit in _vocabulary(language).find(text))
    return [hit for hit in hits if not re.match(r"(?i)[a-z](?:\d|[&.][a-z])", text[hit.end - 1 :])]


def _whole(hit: Hit[str], text: str) -> Hit[str]:
    """Extend a hit on a stem, such as `kostenlos*`, to the whole word."""
    spans = [word.span() for word in re.finditer(f"{LETTER}+", text)]
    parts = tuple(
        (next((a for a, b in spans if a <= start < b), start), next((b for a, b in spans if a < end <= b), end))
        for start, end in hit.parts
    )
    return hit._replace(start=parts[0][0], end=parts[-1][1], parts=parts)


def _score(text: str, hits: Sequence[Hit[str]], shared: set[int]) -> int:
    """Count the bytes that the hits explain, since Chinese says more in a letter. What is asked for counts twice."""
    telling = [hit for hit in hits if hit.table in ("do", "alone")]
    return sum(len(text[at].encode()) for some in (hits, telling) for at in _letters(some) - shared)


def _letters(hits: Sequence[Hit[str]]) -> set[int]:
    return {at for hit in hits for start, end in hit.parts for at in range(start, end)}


def _is_foreign(text: str, explained: int) -> bool:
    scripts = (unicodedata.name(char, "?") for char in text if char.isalpha())
    foreign = sum(not script.startswith(("LATIN", "CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC")) for script in scripts)
    return foreign + sum(map(len, OTHER_WORDS.intersection(re.findall(r"\w+", text.lower())))) > max(explained, 1)


@cache
def _vocabulary(language: str) -> Vocabulary[str]:
    tables = tomllib.loads(files(__package__).joinpath("cues", f"{language}.toml").read_text("utf-8"))
    other_script = {ord(pair[0]): pair[1] for pair in tables.pop("other_script", "").split()}
    return Vocabulary(
        (f"{table}.{key}", spelling)
        for table, lists in tables.items()
        for key, phrases in lists.items()
        for phrase in map(str.strip, phrases.split(","))
        for spelling in dict.fromkeys((phrase, phrase.translate(other_script), phrase.translate(KEYBOARD)))
    )
