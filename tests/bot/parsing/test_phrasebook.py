import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.bot.parsing.phrasebook import language_of

SAMPLES = {
    "en": "how much do I spend|14 days",
    "de": "wie viel zahle ich|14 Tage",
    "fr": "combien je paie|14 jours",
    "es": "cuanto pago al mes|14 días",
    "zh": "我花了多少钱|七天",
    "ja": "いくらですか|2週間",
    "other": "покажи подписки|구독 보여줘|مرحبا|quero ver minhas assinaturas|"
    "mostra i miei abbonamenti|laat mijn abonnementen zien",
    None: "Netflix|My Gym|14|14日|The Daily Loaf|",
}


@pytest.mark.parametrize(("language", "text"), [(code, t) for code, texts in SAMPLES.items() for t in texts.split("|")])
def test_the_language_is_told_from_everything_but_names(language, text):
    assert language_of(text, ["The Daily Loaf"]) == language


@given(st.text(), st.lists(st.text(), max_size=2))
def test_any_text_gives_a_known_answer(text, names):
    assert language_of(text, names) in SAMPLES
