import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.bot.parsing.parts import parts_of
from subsentry.text.locale import Locale
from tests.evidence import charges, ledger

ROWS = ledger(charges("2026-01-01", service="The Daily Loaf"), "2026-01-02").rows

SAMPLES = {
    "en": "how much do I spend|14 days",
    "de": "wie viel zahle ich|14 Tage",
    "fr": "combien je paie|14 jours",
    "es": "cuanto pago al mes|14 días",
    "zh": "我花了多少钱|七天",
    "ja": "いくらですか|2週間",
    "other": "покажи подписки|구독 보여줘|مرحبا|quero ver minhas assinaturas|"
    "mostra i miei abbonamenti|laat mijn abonnementen zien",
    None: "Netflix|14|14日|The Daily Loaf|",
}


@pytest.mark.parametrize(("language", "text"), [(code, t) for code, texts in SAMPLES.items() for t in texts.split("|")])
def test_the_language_is_told_from_everything_but_names(language, text):
    assert parts_of(text, Locale("zh"), ROWS).cues.language == language


@given(st.text())
def test_any_text_gives_a_known_answer(text):
    assert parts_of(text, Locale(), ROWS).cues.language in SAMPLES
