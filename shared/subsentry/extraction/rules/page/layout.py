"""Lays a body or an attachment out as passages that know their neighbours."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from textwrap import wrap

from subsentry.extraction.rules.page.passage import Passage, Place, Quoted
from subsentry.model.bounds import is_plausible
from subsentry.reading.document import Document, Row
from subsentry.text.locale import Locale, locale_of
from subsentry.text.meanings import Day, Length, Meaning, Name, Price, Tone
from subsentry.text.vocabulary import Hit, Vocabulary, detect_language, vocabulary_of

OPENING_LETTERS = 350
MAX_PASSAGE_LENGTH = 600
MAX_QUOTED_SENTENCES = 3
MIN_FLATTENED_LENGTH, MIN_FLATTENED_LABELS = 200, 4
LABEL_TABLES = (Day, Length, Name, Price)
WRAPPED_LINE = range(55, 130)

_URL = re.compile(r"[<\[(]?https?://[^\s<>]+>?")
_MAY_BREAK = re.compile(r"[。!?\n]|\.\s|://")
_SENTENCE_END = re.compile(
    r"""
    (?<=[。!?.]) (?:
      (?<=[。!?]) (?=[^\x00-\x7f])                        # Chinese and Japanese leave no space
    | (?<=[。!?]) \s
    | (?<=[^\W\d]{2}\.) (?<!\b(?i:no|nr|rs|mr|ms|co|st|vs|ca)\.) (?<!\b(?i:inc|ltd|ust)\.)
      (?<!\b(?i:inkl|incl|excl|zzgl|mwst)\.)
      \s (?=[A-ZÀ-Ý¿¡$€£가-힣])                            # after a word that is no abbreviation
    | (?<=\d\d\d\.) \s (?=[A-ZÀ-Ý])                       # after a year, but not in "13. März"
    | (?<=[.,]\d\d\.) \s (?=[A-ZÀ-Ý])                     # after a price
    | (?<=[)€]\.) \s
    )
    """,
    re.VERBOSE,
)
_QUOTATION = re.compile(r'[a-z]: ?["“„«][^"”“»]{40}')
_QUOTED_WORDS = re.compile(r'(?<=for )["“][^"”]{1,40}["”]')  # search for "payment received"
_QUOTATION_END = re.compile(r'[.!?]["”“»]')
_LABELLED_LINE = re.compile(r"[^:]{1,30}:\s|[-*•]\s|\d{1,2}[.)]\s+[A-Z][a-z]+\.?$")


@dataclass(frozen=True, eq=False)
class Page:
    document: Document
    language: str
    vocabulary: Vocabulary[Meaning]
    passages: tuple[Passage, ...]
    """The subject, which may be empty, and then the text in reading order."""

    @property
    def subject(self) -> Passage:
        return self.passages[0]

    @property
    def sent(self) -> date | None:
        day = self.document.date
        return day if day and is_plausible(day) else None

    def passage_of(self, text: str) -> Passage:
        """Read some other text, such as a name, as a passage in this page's language."""
        text = text[:MAX_PASSAGE_LENGTH]
        return Passage(text, self.vocabulary.find(text), self.subject.locale, index=0, row=-1)

    def down_to(self, place: Place) -> list[Passage]:
        return self._by_place[place]

    def saying(self, meaning: Meaning) -> Sequence[Passage]:
        return self._by_meaning.get(meaning, ())

    @cached_property
    def _by_place(self) -> dict[Place, list[Passage]]:
        return {place: [passage for passage in self.passages if passage.place >= place] for place in Place}

    @cached_property
    def _by_meaning(self) -> dict[Meaning, list[Passage]]:
        index = defaultdict(list)
        for passage in self.passages:
            for meaning in {hit.meaning for hit in passage.hits}:
                index[meaning].append(passage)
        return index

    def stating(self, meaning: Meaning, place: Place = Place.BODY) -> Quoted[bool] | None:
        """Quote the first passage that states this as a fact, no lower than the place."""
        passages = (p for p in self.saying(meaning) if p.place >= place and p.states(meaning))
        return next((Quoted(True, passage.quote()) for passage in passages), None)


def lay_out(document: Document, rows: Sequence[Row], home_currency: str | None) -> Page:
    subject = (document.subject or "")[:MAX_PASSAGE_LENGTH]
    table = [[_sentences(cell) for cell in row] for row in _unwrapped(rows)]
    table = [cells for row in table if (cells := [cell for cell in row if cell])]
    text = "\n".join([subject, *(sentence for row in table for cell in row for sentence in cell)])
    language = detect_language(text)
    locale = locale_of(text, language=language, sender=document.sender, sent=document.date, home_currency=home_currency)
    vocabulary = vocabulary_of(language)
    body = _passages(table, vocabulary, locale)
    _mark_places(body)
    _mute_quotations(body)
    heading = Passage(subject, vocabulary.find(subject), locale, index=0, row=-1, place=Place.SUBJECT)
    return Page(document, language, vocabulary, (heading, *body))


def _unwrapped(rows: Sequence[Row]) -> Iterator[Row]:
    """Join the lines that plain text and PDFs break in mid-sentence."""
    lines: list[str] = []
    for row in rows:
        if lines and not (len(row) == 1 and _continues(lines[-1], row[0])):
            yield (" ".join(lines),)
            lines = []
        if len(row) == 1:
            lines.append(row[0])
        else:
            yield row
    if lines:
        yield (" ".join(lines),)


def _continues(line: str, following: str) -> bool:
    if len(line) not in WRAPPED_LINE or line[-1] in ".!?:。" or _LABELLED_LINE.match(following):
        return False
    last_word = line.rsplit(maxsplit=1)[-1]
    is_open = last_word.isalpha() and last_word.islower() and (len(last_word) <= 4 or not following[0].isupper())
    return following[0].islower() or is_open or line.endswith(",")


def _sentences(cell: str) -> list[str]:
    if len(cell) <= MAX_PASSAGE_LENGTH and not _MAY_BREAK.search(cell):
        return [cell.strip()] if any(map(str.isalnum, cell)) else []
    blocks = (_URL.sub("", block) for block in cell.split("\n"))
    sentences = (sentence.strip() for block in blocks for sentence in _SENTENCE_END.split(block))
    pieces = (wrap(s, MAX_PASSAGE_LENGTH) if len(s) > MAX_PASSAGE_LENGTH else [s] for s in sentences)
    return [piece for group in pieces for piece in group if any(map(str.isalnum, piece))]


def _passages(table: list[list[list[str]]], vocabulary: Vocabulary[Meaning], locale: Locale) -> list[Passage]:
    passages: list[Passage] = []
    headings: list[Passage] = []
    for number, row in enumerate(table):
        first, cell_ends = len(passages), []
        for column, cell in enumerate(row):
            for line, (text, hits) in enumerate(field for sentence in cell for field in _fields(sentence, vocabulary)):
                passage = Passage(text, hits, locale, len(passages) + 1, number, column)
                passage.before = (*passages[-1:], *passages[first : first + 1])
                if line == 0 and len(headings) == len(row) > 1 and _head_columns(headings, row):
                    passage.above = headings[column]
                passages.append(passage)
            cell_ends.append(passages[-1])
        headings = [] if any(cell.has_digits for cell in cell_ends) else cell_ends
    return passages


def _fields(text: str, vocabulary: Vocabulary[Meaning]) -> list[tuple[str, list[Hit[Meaning]]]]:
    """Split a receipt that was flattened into one line, as Stripe's text part is, before each capitalised label."""
    hits = vocabulary.find(text)
    labels = (hit for hit in hits if isinstance(hit.meaning, LABEL_TABLES) and text[hit.start].isupper())
    starts = sorted({hit.start for hit in labels}) if len(text) > MIN_FLATTENED_LENGTH else []
    if len(starts) < MIN_FLATTENED_LABELS:
        return [(text, hits)]
    fields = (text[start:end].strip() for start, end in pairwise([0, *starts, len(text)]))
    return [(field, vocabulary.find(field)) for field in fields if field]


def _head_columns(headings: list[Passage], row: list[list[str]]) -> bool:
    """Whether `headings` head the row's columns. Rows of `label, value`, once or twice over, are just as common."""
    return len(row) % 2 == 1 or any(map(str.isdigit, row[0][0])) or any(map(_is_label, headings[1::2]))


def _is_label(cell: Passage) -> bool:
    labels = (hit for hit in cell.hits if isinstance(hit.meaning, LABEL_TABLES) and hit.meaning != Name.TIER)
    labelled = {at for hit in labels for at in range(hit.start, hit.end)}
    return len(labelled) >= 0.6 * len(cell.text)


def _mute_quotations(body: list[Passage]) -> None:
    """Mute the events in quoted text, such as a reader's letter: they did not happen to this mail's reader."""
    left = 0
    for passage in body:
        for words in _QUOTED_WORDS.finditer(passage.text):
            passage.mute(*words.span())
        left = MAX_QUOTED_SENTENCES if _QUOTATION.search(passage.text) else left
        if left:
            passage.mute(0, len(passage.text))
            left = 0 if _QUOTATION_END.search(passage.text) else left - 1


def _mark_places(body: list[Passage]) -> None:
    """Set each passage's place. The footer starts only in the second half, as some mail has its words on top too."""
    whole, read, in_footer = sum(len(passage.text) for passage in body), 0, False
    for passage in body:
        in_footer = in_footer or (passage.says(Tone.FOOTER) and read > min(whole / 2, 1500))
        passage.place = Place.FOOTER if in_footer else Place.OPENING if read < OPENING_LETTERS else Place.BODY
        read += len(passage.text)
