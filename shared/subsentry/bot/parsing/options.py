"""Settings by the names and spellings that people use, on the command line and in the bot."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from subsentry.i18n.translator import LANGUAGES, Translator
from subsentry.model import Phrase, Refusal, Settings, _
from subsentry.text.amounts import find_amounts, parse_number
from subsentry.text.currencies import currencies
from subsentry.text.durations import find_lengths
from subsentry.text.locale import Locale
from subsentry.text.zones import find_zone

NOTHING = frozenset({"", "-", "none", "off", "default"})
SIGNS = {"negative": True, "positive": False}
SWITCH = {"on": True, "yes": True, "off": False, "no": False, "none": False}


@dataclass(frozen=True, slots=True)
class Option:
    field: str
    meaning: Phrase
    parse: Callable[[str], object] | Mapping[str, object]
    """A function, or the words that can be chosen."""

    def shown(self, settings: Settings, tr: Translator) -> str:
        value = getattr(settings, self.field)
        if isinstance(self.parse, Mapping):
            return next((word for word, meant in self.parse.items() if meant == value), "-")
        return "-" if value in (None, ()) else tr(value)


def _zone(text: str) -> str:
    if zone := find_zone(text):
        return zone
    raise Refusal(_("I don't know the time zone “{text}”. Try one like Europe/Berlin, or UTC+8.", text=text))


def _language(text: str) -> str:
    wanted = text.casefold()
    for code, name in LANGUAGES.items():
        if re.split("[-_]", wanted)[0] == code or wanted == name.casefold():
            return code
    raise Refusal(_("The languages are: {languages}.", languages=[f"{c} ({name})" for c, name in LANGUAGES.items()]))


def currency_code(text: str) -> str:
    marks = currencies().marks
    code = marks.get(text, marks.get(text.lower(), text.upper()))
    if code in currencies().codes:
        return code
    raise Refusal(_("“{text}” is not a currency code such as USD or EUR.", text=text))


def whole_number(lowest: int, highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        match = re.fullmatch(r"([0-9]{1,4})(?::00)?", text)
        if match and lowest <= int(match[1]) <= highest:
            return int(match[1])
        raise Refusal(_("“{text}” is not a whole number from {low} to {high}.", text=text, low=lowest, high=highest))

    return parse


def _hour(text: str) -> int:
    if match := re.fullmatch(r"(1[0-2]|0?[1-9])(?:[:.]00)? ?([ap])\.?m\.?", text.lower()):
        return int(match[1]) % 12 + 12 * (match[2] == "p")
    return whole_number(0, 23)(re.sub("(?i) ?(h|uhr|点|時)$", "", text))


def _days(text: str) -> int:
    lengths = find_lengths(text)
    return whole_number(1, 365)(str(round(lengths[0].value.days)) if lengths else text)


def _months(text: str) -> int:
    lengths = find_lengths(text)
    return whole_number(1, 600)(str(lengths[0].value.months) if lengths and lengths[0].value.months else text)


def _amount(text: str) -> Decimal:
    prices = find_amounts(text, Locale())
    number = prices[0].value.amount if len(prices) == 1 else parse_number(text)
    if number is None or number < 0:
        raise Refusal(_("“{text}” is not an amount such as 12.99.", text=text))
    return number


def _words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.strip() for word in re.split("[,;、]", text) if word.strip()))


OPTIONS = {
    "timezone": Option("timezone", _("Whose date counts as today"), _zone),
    "hour": Option("check_hour", _("The hour of the daily check"), _hour),
    "language": Option("language", _("For messages and reports"), _language),
    "currency": Option("home_currency", _("Settles a bare $, ¥ or kr, and adds a converted total"), currency_code),
    "lookback": Option("lookback_months", _("Months of mail that a scan reads"), _months),
    "notice": Option("notice_days", _("Days ahead for drafts and for warnings of long plans"), _days),
    "minimum": Option("minimum_yearly", _("The least yearly cost that a report lists"), _amount),
    "review": Option("review_above", _("A yearly cost over this is marked for review"), _amount),
    "ignore": Option("ignore", _("Services and senders to leave out"), _words),
    "words": Option("billing_words", _("Extra words that mark billing mail"), _words),
    "dates": Option(
        "day_first", _("The order of dates in a statement that does not show it"), {"dmy": True, "mdy": False}
    ),
    "spending": Option("spending_is_negative", _("The sign of spending in a statement that does not show it"), SIGNS),
    "name": Option("name", _("The name that signs your drafts"), lambda text: " ".join(text.split())[:100]),
    "llm": Option("use_llm", _("Whether a language model, if one is set up, may read your mail"), SWITCH),
}


def option_named(name: str) -> Option:
    if option := OPTIONS.get(name.lower()):
        return option
    raise Refusal(_("There is no setting “{name}”. The settings are: {names}.", name=name, names=list(OPTIONS)))


def changed(settings: Settings, name: str, text: str) -> Settings:
    """Return the settings with one changed. `none` puts it back to its default."""
    option, text = option_named(name), unicodedata.normalize("NFKC", text).strip()
    value: Any
    if isinstance(option.parse, Mapping) and text.lower() in option.parse:
        value = option.parse[text.lower()]
    elif text.lower() in NOTHING:
        value = getattr(Settings(), option.field)
    elif isinstance(option.parse, Mapping):
        raise Refusal(_("“{text}” is not one of: {choices}.", text=text, choices=list(option.parse)))
    else:
        value = option.parse(text)
    return replace(settings, **{option.field: value})
