import re

import pytest

from subsentry.text.vocabulary import Vocabulary, detect_language, languages, phrases_of, spellings


def meanings(text, **phrases):
    return [hit.key for hit in Vocabulary((f"price.{key}", phrase) for key, phrase in phrases.items()).find(text)]


def test_a_phrase_matches_whole_words_in_any_case_and_accent():
    assert meanings("Subtotal", total="total") == []
    assert meanings("RESILIE", ended="résilié") == ["ended"]


def test_a_star_opens_one_end_of_a_word():
    assert meanings("Jahresabo", plan="*abo") == ["plan"]
    assert meanings("about", plan="*abo") == []


def test_a_gap_spans_a_few_words_only():
    assert meanings("trial of Lumen ends", end="trial … (ends|expires)") == ["end"]
    assert meanings(f"trial {'of Lumen ' * 9}ends", end="trial … (ends|expires)") == []


def test_a_longer_phrase_hides_the_one_inside_it():
    assert meanings("商品合計", total="合計", other="商品合計") == ["other"]


def test_none_hides_what_it_touches():
    assert meanings("Total incl. VAT", total="total", other="vat", none="incl … vat") == ["total"]


@pytest.mark.parametrize(
    ("text", "language"),
    [("Your receipt", "en"), ("9.99", "en"), ("Ihre Rechnung", "de"), ("您的收據", "zh"), ("ご請求のお知らせ", "ja")],
)
def test_the_language_is_told_by_its_common_words(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize("language", languages())
def test_a_word_list_is_well_formed(language):
    assert set(phrases_of(language)) <= set(phrases_of("en"))
    for phrase in (phrase for phrases in phrases_of(language).values() for phrase in phrases):
        assert not set(re.sub(r"\([^()…]*\)", "", phrase)) & set("(|)"), phrase
        for piece in phrase.removeprefix("_").split("…"):
            assert all(re.fullmatch(r"\*?[^*]+\*?", spelling) for spelling in spellings(piece)), phrase
