import gettext
from datetime import date
from string import Formatter

import pytest

from subsentry.bot.commands.guide import PHRASES
from subsentry.bot.parsing.parser import Context, understand
from subsentry.i18n.translator import LOCALES, translator_for
from subsentry.text.locale import Locale
from tests.evidence import charges, ledger, money
from tools.translations import TRANSLATED, catalogue_in_source, translated


@pytest.fixture(scope="module")
def messages():
    return [message for message in catalogue_in_source() if message.id]


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def forms(value):
    return [value] if isinstance(value, str) else list(value)


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_message_is_translated_with_its_placeholders(messages, language):
    catalogue = translated(language)
    for message in messages:
        wanted, found = placeholders(forms(message.id)[-1]), catalogue.get(message.id)
        assert found and all(forms(found.string)), f"{message.id!r} is missing: run `make translations`"
        *singulars, plural = map(placeholders, forms(found.string))
        assert plural == wanted and all(wanted - {"n"} <= form <= wanted for form in singulars), message.id


@pytest.mark.parametrize("language", TRANSLATED)
def test_the_compiled_catalogue_is_current(language):
    compiled = gettext.translation("subsentry", LOCALES, [language])
    for message in filter(lambda message: message.id, translated(language)):
        got = compiled.ngettext(*message.id, 5) if message.pluralizable else compiled.gettext(message.id)
        assert got == forms(message.string)[-1]


@pytest.mark.parametrize("language", TRANSLATED)
def test_the_bot_understands_its_own_examples(language):
    rows = ledger(charges("2026-01-01", service="Netflix"), "2026-01-02").rows
    context = Context(Locale("en", today=date(2026, 1, 2), home_currency="EUR"), lambda: rows)
    for phrase in PHRASES:
        english, theirs = (understand(translator_for(code)(phrase), context)[0] for code in ("en", language))
        assert (theirs.command, theirs.span) == (english.command, english.span)


@pytest.mark.parametrize(
    ("language", "day", "amount"),
    [
        ("en", "Sun 15 Mar 2026", "1,234.50 EUR"),
        ("de", "15. März 2026", "1.234,50 EUR"),
        ("zh", "2026年3月15日", "1,234.50 EUR"),
    ],
)
def test_dates_and_amounts_are_written_the_readers_way(language, day, amount):
    tr = translator_for(language)
    assert day in tr(date(2026, 3, 15)) and tr(money("1234.5 EUR")) == amount
