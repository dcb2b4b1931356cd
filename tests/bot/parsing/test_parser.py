import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.bot.intents import Command, Intent
from subsentry.bot.parsing import parser
from subsentry.text.locale import Locale
from tests.evidence import charges, day, ledger

NAMES = ("Gym", "Pool", "USA Today", "No Fuss Gym")
ROWS = ledger([source for name in NAMES for source in charges("2026-03-01", service=name)], "2026-03-10").rows


def understand(text):
    return parser.understand(text, parser.Context(Locale("en", today=day("2026-03-10")), lambda: ROWS))[0]


def name_in(intent):
    return intent.entries[0].terms.service or "" if intent.entries else intent.argument


ABOUT_NETFLIX = {
    "cancelled": {
        None: "cancelled Netflix|CANCELED Netflix.|/canceled Netflix|/Cancelled@SubBot Netflix",
        "en": "I've cancelled my Netflix trial|i just canceled Netflix, thanks!|Netflix is cancelled",
        "zh": "已取消 Netflix|Netflix 已取消|我已經取消了Netflix的訂閱|我把Netflix退订了",
        "ja": "解約済み Netflix|Netflixを解約した|Ｎｅｔｆｌｉｘは解約しました。",
        "de": "gekündigt Netflix|Netflix gekuendigt|Ich habe mein Netflix-Abo gekundigt",
        "fr": "résilié Netflix|j’ai resilie mon abonnement Netflix|Netflix est annulé",
        "es": "cancelado Netflix|ya cancele Netflix|cancelé mi suscripción a Netflix",
    },
    "cancel": {
        "en": "cancel trial Netflix|How do I cancel Netflix?|please cancel the Netflix subscription",
        "zh": "取消 Netflix|怎麼取消Netflix？",
        "ja": "解約 Netflix|Netflixを解約したい|Netflixの解約方法",
        "de": "kündigen Netflix|Netflix bitte kündigen|Wie kündige ich Netflix?",
        "fr": "résilier Netflix|résilie Netflix stp",
        "es": "cancelar Netflix|¿Cómo cancelo Netflix?",
    },
    "keep": {
        "zh": "保留 Netflix",
        "ja": "継続 Netflix",
        "de": "behalten Netflix",
        "fr": "garder Netflix",
        "es": "mantener Netflix",
    },
    "ignore": {
        "zh": "忽略 Netflix",
        "ja": "無視 Netflix",
        "de": "ignorieren Netflix",
        "fr": "ignorer Netflix",
        "es": "ignorar Netflix",
    },
    "add": {
        "zh": "添加 Netflix",
        "ja": "追加 Netflix",
        "de": "hinzufügen Netflix",
        "fr": "ajouter Netflix",
        "es": "anadir Netflix",
    },
    "split": {
        "zh": "拆分 Netflix",
        "ja": "分割 Netflix",
        "de": "trenne Netflix",
        "fr": "séparer Netflix",
        "es": "separar Netflix",
    },
    "why": {
        "zh": "为什么 Netflix",
        "ja": "理由 Netflix",
        "de": "warum Netflix",
        "fr": "pourquoi Netflix",
        "es": "por qué Netflix",
    },
    "trial": {
        None: "Trial:Netflix",
        "zh": "試用：Netflix",
        "ja": "トライアル：Netflix",
        "de": "Testphase: Netflix",
        "fr": "essai : Netflix",
        "es": "prueba: Netflix",
    },
}
ALONE = {
    "trials": "show my trials|list trials|/TRIALS|我的试用|トライアル一覧|meine Testphasen|mes essais|mis pruebas",
    "trial": "add a trial|track a trial|/trial",
    "check": "check my subscriptions|any upcoming bills?|查看我的订阅|"
    "サブスクを確認してください|prüfe meine Abos|revisa mis suscripciones",
    "no": "never mind|no thanks|算了|いいえ|nein|non merci",
    "yes": "Yes please|ok|👍|はい|si",
    "help": "hello!|你好|Hola|?",
    "thanks": "thank you|danke|謝謝",
}


@pytest.mark.parametrize(
    ("command", "language", "text"),
    [
        (a, code, text)
        for a, table in ABOUT_NETFLIX.items()
        for code, texts in table.items()
        for text in texts.split("|")
    ],
)
def test_a_phrase_gives_its_action_name_and_language(command, language, text):
    intent = understand(text)
    assert (intent.command, name_in(intent), intent.language) == (command, "Netflix", language)


@pytest.mark.parametrize(("command", "text"), [(a, text) for a, texts in ALONE.items() for text in texts.split("|")])
def test_a_phrase_may_stand_alone(command, text):
    intent = understand(text)
    assert (intent.command, name_in(intent)) == (command, "")


@pytest.mark.parametrize(
    "text",
    [
        "I haven't cancelled Netflix",
        "is Netflix cancelled",
        "cancelled Netflix?",
        "Netflix not cancelled",
        "Netflix还没取消",
        "Netflix取消了吗",
        "Netflixを解約していない",
        "Netflixを解約したか",
        "Netflix noch nicht gekündigt",
        "je n'ai pas résilié Netflix",
        "no he cancelado Netflix",
        "Netflix no está cancelado",
        "解約したい",
        "Netflix没有取消了",
        "I should have cancelled Netflix",
    ],
)
def test_a_negation_wish_or_question_is_not_a_cancellation(text):
    intent = understand(text)
    assert intent is None or intent.command is not Command.CANCELLED


@pytest.mark.parametrize(
    "text",
    [
        "fix Gym price 12.99",
        "/fix Gym Preis 12.99",
        "修改 Gym 价格 12.99",
        "修正 Gym 価格 12.99",
        "corriger Gym prix 12.99",
        "change the price of Gym to 12.99",
    ],
)
def test_a_fix_has_a_field_and_a_value(text):
    intent = understand(text)
    assert (intent.command, intent.argument, intent.other or str(intent.terms.number)) == (Command.FIX, "Gym", "12.99")


@pytest.mark.parametrize(
    "text",
    [
        "/merge Gym and Pool",
        "合并 Gym 和 Pool",
        "統合 Gym と Pool",
        "verbinde Gym und Pool",
        "fusionner Gym et Pool",
        "unir Gym y Pool",
    ],
)
def test_a_merge_has_two_names(text):
    intent = understand(text)
    assert (intent.command, intent.argument, intent.other) == (Command.MERGE, "Gym", "Pool")


@pytest.mark.parametrize(
    ("text", "argument"),
    [
        ("/start AbC_1", "AbC_1"),
        ("/check 90", "90"),
        ("trial: Gym, started yesterday", "Gym"),
        ("cancelled USA Today", "USA Today"),
        ("cancelled Gym today", "Gym"),
        ("cancel The Athletic", "The Athletic"),
        ("cancelled No Fuss Gym", "No Fuss Gym"),
        ("Netflix trial 14 days", "Netflix"),
        ("Netflix试用7天", "Netflix"),
        ("cancel it", ""),
        ("résilier Le Monde", "Le Monde"),
        ("keep Disney+", "Disney+"),
        ("I started a 14 day Netflix trial", "Netflix"),
    ],
)
def test_the_argument_is_kept_as_typed(text, argument):
    assert name_in(understand(text)) == argument


@pytest.mark.parametrize(
    "text", ["Cancel anytime\nTotal $9.99\nThanks", "Trial " + "receipt 12 text " * 30, "14 days", "Keeper", "Checkr"]
)
def test_receipts_answers_and_names_are_no_requests(text):
    assert (understand(text) or Intent(Command.PASTE)).command is Command.PASTE


@given(st.sampled_from(["", "/fix ", "cancel ", "解約"]), st.text())
def test_any_text_gives_an_intent_or_none(lead, text):
    assert isinstance(understand(lead + text), Intent | None)
