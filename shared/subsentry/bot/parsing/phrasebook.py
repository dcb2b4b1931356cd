"""The words that people write to the bot in each language (`phrases`), and which language a message is in."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from subsentry.catalogue.services import find_service
from subsentry.text.spelling import lowered

OTHER = "other"
MAX_SAMPLE_LENGTH = 500
# Not three ranges: for such a class `re` builds a table, in each of the hundreds of places where it stands.
LATIN = "(?:[a-zß-ɏ](?<!÷))"
EDGE = f"(?!(?<={LATIN}){LATIN})"
SYNTAX = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|", " ": f"[ -]?{EDGE}", "'": "['’ ]?", "#": r"\d{1,4}"}
KEYBOARD_SPELLINGS = {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"}
# Everyday words of languages that share our alphabet: Portuguese, Italian, Dutch, Polish, Turkish, Swedish, Indonesian.
OTHER_WORDS = frozenset(
    """não nao você voce meu minha minhas meus assinatura assinaturas obrigado obrigada olá quero uma eu cancelei
    ciao grazie sono voglio miei mio mia abbonamento abbonamenti che della gli giorni ho disdetto buongiorno vorrei
    ik het een mijn niet wil graag bedankt dagen opzeggen opgezegd abonnementen heb zijn hoe laat zien
    chcę moje jest subskrypcje dziękuję cześć proszę merhaba için benim istiyorum teşekkürler lütfen
    jag och mina inte vill prenumerationer saya tidak langganan terima kasih""".split()
)


@cache
def phrasebooks() -> dict[str, dict[str, Any]]:
    found = sorted(files(__package__).joinpath("phrases").iterdir(), key=lambda file: file.name)
    return {file.name[:-5]: tomllib.loads(file.read_text("utf-8")) for file in found if file.name.endswith(".toml")}


def tidied(text: str) -> str:
    """Normalise text: make full-width characters plain, drop invisible ones, and collapse spaces."""
    visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).replace("\0", " ").split())


def pattern_of(template: str, language: str) -> str:
    """Turn a template into a pattern for lower-case text. `en.toml` describes the syntax; slots stay as they are."""
    phrasebook = phrasebooks()[language]

    def translate(token: re.Match[str]) -> str:
        if token["list"]:
            return f"(?:{pattern_of(phrasebook['words'][token['list']], language)})"
        return token["slot"] or SYNTAX.get(token[0]) or _spellings(token[0], phrasebook.get("variants", "").split())

    return re.sub(r"<(?P<list>\w+)>|(?P<slot>\{\w+\})|.", translate, template)


def _spellings(char: str, variants: list[str]) -> str:
    bare = unicodedata.normalize("NFD", char)[0] if re.match(LATIN, char) else char
    forms = {char, bare, KEYBOARD_SPELLINGS.get(char, char), *(pair[1] for pair in variants if pair[0] == char)}
    return f"(?:{'|'.join(sorted(forms))})" if len(forms) > 1 else re.escape(char)


@cache
def words(key: str, language: str | None = None) -> str:
    """Return a pattern for one list of whole words, in one language or in all."""
    codes = [code for code, data in phrasebooks().items() if language in (None, code) and key in data["words"]]
    return f"{EDGE}(?:{'|'.join(pattern_of(f'<{key}>', code) for code in codes) or '(?!)'}){EDGE}"


def listed_in(text: str) -> list[str]:
    """Split `A, B and C` into its items. A comma before a number does not split."""
    text = tidied(text)
    breaks = re.finditer(rf"[,;、。](?! ?\d)| & |{words('conjunction')}|{words('trial')} ?:", lowered(text))
    edges = [0, *(edge for match in breaks for edge in match.span()), len(text)]
    return [item for start, end in zip(edges[::2], edges[1::2], strict=True) if (item := text[start:end].strip())]


def language_of(text: str, names: Sequence[str] = ()) -> str | None:
    """Return a text's language code, `other` for an unsupported one, or None when the text does not tell."""
    sample = lowered(tidied(text[:MAX_SAMPLE_LENGTH]))
    for name in sorted(filter(None, map(tidied, names)), key=len, reverse=True):
        sample = re.sub(f"{EDGE}{re.escape(lowered(name))}{EDGE}", " ", sample)
    sample = " ".join(word for word in sample.split() if not re.search(r"://|@|^/", word))
    is_titled = re.fullmatch(r"(?:[A-Z][a-z]+ ){1,3}[A-Z][a-z]+", text.strip())
    if not sample or is_titled or find_service(sample):
        return None
    scripts = [unicodedata.name(char, "?").split()[0] for char in sample if char.isalpha()]
    if "HIRAGANA" in scripts:
        return "ja"
    if sum(not script.startswith(("LATIN", "CJK", "KATAKANA", "IDEOGRAPHIC")) for script in scripts) > 1:
        return OTHER
    return _by_marker_words(sample)


def _by_marker_words(sample: str) -> str | None:
    votes = {code: len(set(re.findall(words("telling", code), sample))) for code in phrasebooks()}
    votes[OTHER] = len(OTHER_WORDS.intersection(re.findall(r"\w+", sample)))
    best, second = sorted(votes, key=votes.__getitem__, reverse=True)[:2]
    return best if votes[best] > votes[second] else None
