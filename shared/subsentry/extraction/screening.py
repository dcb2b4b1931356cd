"""The quick tests of whether a document is worth a close read.

They ignore spaces, so that a mail's text gives the same answer before it is laid out as after.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain

from ahocorasick_rs import AhoCorasick, Implementation

from subsentry.extraction.extractor import Reason
from subsentry.extraction.rules.page.layout import MAX_PASSAGE_LENGTH
from subsentry.i18n.translator import LANGUAGES, translator_for
from subsentry.model import _
from subsentry.reading.document import Preview
from subsentry.reading.formats.rows import unspaced
from subsentry.reading.mail.forwards import original_subject
from subsentry.text.meanings import Event, Meaning
from subsentry.text.vocabulary import Vocabulary, detect_language, fold, languages, phrases_of, vocabulary_of

# Money that came in may be a refund, and a notice about anything else may slip in a new price.
UNLESS = {Event.INCOMING: Event.REFUND, Event.UNRELATED: Event.PRICE_CHANGE}
WARNING_TITLES = (_("Free Trial Alert"), _("Renewal Alert"), _("Regular renewals: {total}", total=""))


def screen(preview: Preview, extra_words: Sequence[str] = ()) -> Reason | None:
    """Return why a document is not worth a close read, or None if it is. What was cut off a long one may be."""
    if preview.head.is_picture:
        return Reason.PICTURE
    text = fold(preview.text)
    # "Unsubscribe" is at the foot of every newsletter.
    has_word = _keywords(tuple(extra_words)).find_matches_as_indexes(text.replace("unsubscri", " "))
    if not (has_word or preview.head.is_cut):
        return Reason.NOT_BILLING
    if _is_our_own(preview.text):
        return Reason.OWN
    return Reason.OTHER_TOPIC if _is_about_something_else(original_subject(preview), text) else None


def _is_about_something_else(subject: str, text: str) -> bool:
    """Whether the subject tells only of something else, such as a parcel, new terms or a payment to the reader."""
    subject = subject[:MAX_PASSAGE_LENGTH]
    hits = vocabulary_of(detect_language(subject)).find(subject)
    events = {hit.meaning for hit in hits if isinstance(hit.meaning, Event)}
    topic = next((topic for topic in UNLESS if topic in events), None)
    if topic is None or events - UNLESS.keys() - ({Event.PAID, Event.BILL} if topic == Event.INCOMING else set()):
        return False
    return not _unspaced_phrases(UNLESS[topic]).find(text)


def _is_our_own(text: str) -> bool:
    """Whether it is one of Subsentry's warnings, pasted or forwarded back."""
    starts = [text[at + 1 : at + 60].lstrip("\ufe0f") for icon in "⚠🔔" if (at := text.find(icon)) >= 0]
    titles = (translator_for(code)(title) for code in LANGUAGES for title in WARNING_TITLES)
    return bool(starts) and any(start.startswith(unspaced(title)) for title in titles for start in starts)


@lru_cache(maxsize=32)
def _keywords(extra_words: tuple[str, ...]) -> AhoCorasick:
    words = [word for code in languages() for word in phrases_of(code)["language.billing"]]
    return AhoCorasick(
        [fold(unspaced(word)) for word in (*words, *extra_words) if word.strip()], implementation=Implementation.DFA
    )


@cache
def _unspaced_phrases(meaning: Meaning) -> Vocabulary[Meaning]:
    """The meaning's phrases in every language, as they stand in text without spaces."""
    phrases = chain.from_iterable(phrases_of(code)[meaning] for code in languages())
    return Vocabulary((meaning, f"*{phrase.replace(' ', '').strip('_').replace('…', '*…*')}*") for phrase in phrases)
