"""The quick test of whether a document is worth a close read."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from ahocorasick_rs import AhoCorasick

from subsentry.language.words import fold, languages, phrases_of
from subsentry.reading.document import Document


def looks_like_billing(document: Document, extra_words: Sequence[str] = ()) -> bool:
    """Whether the subject, the body or an attachment holds a billing word of any language."""
    bodies = (document.rows, document.plain_rows, *(attachment.rows for attachment in document.attachments))
    texts = chain([document.subject or ""], (" ".join(chain.from_iterable(rows)) for rows in bodies))
    return any(has_billing_word(text, extra_words) for text in texts)


def has_billing_word(text: str, extra_words: Sequence[str] = ()) -> bool:
    """Spaces are ignored, so that a mail's text gives the same answer before it is laid out as after."""
    # At the foot of every newsletter.
    text = _squeezed(text).replace("unsubscri", " ")
    return bool(_keywords(tuple(extra_words)).find_matches_as_indexes(text))


def _squeezed(text: str) -> str:
    return fold("".join(text.split()))


@lru_cache(maxsize=32)
def _keywords(extra_words: tuple[str, ...]) -> AhoCorasick:
    words = [word for code in languages() for word in phrases_of(code)["language.billing"]]
    return AhoCorasick([_squeezed(word) for word in (*words, *extra_words) if word.strip()])
