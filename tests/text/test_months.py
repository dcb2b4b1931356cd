import pytest

from subsentry.text.months import month_number, month_words


@pytest.mark.parametrize(
    ("word", "number"),
    [("Sept.", 9), ("MÄRZ", 3), ("fevrier", 2), ("октября", 10), ("KASIM", 11), ("lokak.", 10), ("total", None)],
)
def test_a_month_is_known_in_any_case_with_or_without_accents(word, number):
    assert month_number(word) == number


def test_a_name_that_languages_disagree_on_needs_its_language():
    assert [month_number("listopada", language) for language in ("hr", "pl", None)] == [10, 11, None]


def test_words_come_longest_first_and_only_from_the_languages_asked_for():
    words = month_words(["en"])
    assert words.index("march") < words.index("mar")
    assert "märz" not in words
