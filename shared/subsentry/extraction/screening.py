"""The quick test of whether a document is worth a close read."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from subsentry.language.words import fold, languages, phrases_of
from subsentry.reading.document import Document, Row


def looks_like_billing(document: Document, extra_words: Sequence[str] = ()) -> bool:
    """Whether the subject, the body or an attachment holds a billing word of any language."""
    keywords = _keywords(tuple(extra_words))
    bodies = (document.rows, document.plain_rows, *(attachment.rows for attachment in document.attachments))
    return any(keywords.find_matches_as_indexes(fold(text)) for text in _texts(document.subject, bodies))


def _texts(subject: str | None, bodies: Iterable[Sequence[Row]]) -> Iterable[str]:
    yield subject or ""
    for rows in bodies:
        yield " ".join(cell for row in rows for cell in row)


@lru_cache(maxsize=32)
def _keywords(extra_words: tuple[str, ...]) -> AhoCorasick:
    words = [word for code in languages() for word in phrases_of(code)["language.billing"]]
    return AhoCorasick([fold(word.strip()) for word in (*words, *extra_words) if word.strip()])
