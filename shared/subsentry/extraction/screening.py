"""The quick tests of whether a document is worth a close read.

They ignore spaces, so that a mail's text gives the same answer before it is laid out as after.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain

from ahocorasick_rs import AhoCorasick

from subsentry.extraction.page import LONGEST_PASSAGE
from subsentry.language.words import Vocabulary, detect_language, fold, languages, phrases_of, vocabulary_of
from subsentry.reading.document import Document

# Money that came in may be a refund, and a notice about anything else may slip in a new price.
UNLESS = {"incoming": "event.refund", "unrelated": "event.price_change"}


def looks_like_billing(document: Document, extra_words: Sequence[str] = ()) -> bool:
    """Whether the subject, the body or an attachment holds a billing word of any language. What was cut off may."""
    return document.is_cut or any(has_billing_word(text, extra_words) for text in _texts(document))


def has_billing_word(text: str, extra_words: Sequence[str] = ()) -> bool:
    # At the foot of every newsletter.
    text = _squeezed(text).replace("unsubscri", " ")
    return bool(_keywords(tuple(extra_words)).find_matches_as_indexes(text))


def is_dismissed(document: Document) -> bool:
    return subject_dismisses(document.subject or "", _texts(document))


def subject_dismisses(subject: str, texts: Iterable[str]) -> bool:
    """The subject tells only of something else, such as a parcel, new terms or a payment to the reader."""
    subject = subject[:LONGEST_PASSAGE]
    events = {hit.key for hit in vocabulary_of(detect_language(subject)).find(subject) if hit.table == "event"}
    topic = next((topic for topic in UNLESS if topic in events), None)
    if topic is None or events - UNLESS.keys() - ({"paid", "bill"} if topic == "incoming" else set()):
        return False
    return not any(_unspaced(UNLESS[topic]).find(_squeezed(text)) for text in texts)


def _texts(document: Document) -> Iterator[str]:
    bodies = (document.rows, document.plain_rows, *(attachment.rows for attachment in document.attachments))
    return chain([document.subject or ""], (" ".join(chain.from_iterable(rows)) for rows in bodies))


def _squeezed(text: str) -> str:
    return fold("".join(text.split()))


@lru_cache(maxsize=32)
def _keywords(extra_words: tuple[str, ...]) -> AhoCorasick:
    words = [word for code in languages() for word in phrases_of(code)["language.billing"]]
    return AhoCorasick([_squeezed(word) for word in (*words, *extra_words) if word.strip()])


@cache
def _unspaced(meaning: str) -> Vocabulary:
    """The meaning's phrases in every language, as they stand in text without spaces."""
    phrases = chain.from_iterable(phrases_of(code)[meaning] for code in languages())
    return Vocabulary((meaning, f"*{phrase.replace(' ', '').strip('_').replace('…', '*…*')}*") for phrase in phrases)
