"""Phrases, dates, money and periods in one reader's language."""

import gettext
import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from pathlib import Path

from subsentry.model import HALF_YEAR, MONTH, QUARTER, WEEK, YEAR, Money, Period, Phrase, _, _n

LOCALES = Path(__file__).parent / "locales"
LANGUAGES = {"en": "English", "zh": "中文", "ja": "日本語", "de": "Deutsch", "fr": "Français", "es": "Español"}
# From mail, these could move a terminal's cursor, fail to encode, or make a workbook that nothing can open.
UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

NAMED_PERIODS = {
    WEEK: _("weekly"),
    MONTH: _("monthly"),
    QUARTER: _("quarterly"),
    HALF_YEAR: _("half-yearly"),
    YEAR: _("yearly"),
}


class Translator:
    """Writes values in one language. Never installed globally, since one process serves many users."""

    def __init__(self, language: str) -> None:
        self.language = language if language in LANGUAGES else "en"
        self._catalogue = gettext.translation("subsentry", LOCALES, [self.language], fallback=self.language == "en")

    def __call__(self, value: object) -> str:
        match value:
            case Phrase():
                return self._phrase(value)
            case date():
                return self._date(value)
            case Money():
                return self._money(value)
            case Period():
                return self(_length(value))
            case list() | tuple():
                return self._list(value)
        return writable(str(value))

    def cadence(self, period: Period) -> str:
        return self(NAMED_PERIODS.get(period) or _("every {length}", length=period))

    def month(self, day: date) -> str:
        # Translators: a month of a year, as in "Mar 2026".
        return self(_("{month} {year}", month=self.month_name(day), year=day.year))

    def _phrase(self, phrase: Phrase) -> str:
        count = phrase.values.get("n")
        if phrase.plural and isinstance(count, int):
            text = self._catalogue.ngettext(phrase.text, phrase.plural, count)
        else:
            text = self._catalogue.gettext(phrase.text)
        return text.format_map({name: self(value) for name, value in phrase.values.items()})

    def _date(self, day: date) -> str:
        weekday = self(_("Mon Tue Wed Thu Fri Sat Sun")).split()[day.weekday()]
        month = self.month_name(day)
        return self(_("{weekday} {day} {month} {year}", weekday=weekday, day=day.day, month=month, year=day.year))

    def month_name(self, day: date) -> str:
        return self(_("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec")).split()[day.month - 1]

    def _money(self, money: Money) -> str:
        """Format money with its ISO code, since `$` and `¥` each mean several currencies."""
        # Translators: write this number your way. Its two separators are used for every amount.
        sample = self(_("1,234.56"))
        digits = f"{money.rounded:,}".translate({ord(","): sample[1], ord("."): sample[5]})
        return f"{digits} {money.currency}"

    def _list(self, values: Sequence[object]) -> str:
        # Translators: what stands between the items of a list.
        return self(_(", ")).join(map(self, values))


def writable(text: str) -> str:
    return UNWRITABLE.sub("", text)


@cache
def translator_for(language: str | None) -> Translator:
    return Translator(language or "en")


def _length(period: Period) -> Phrase:
    n = period.count
    return {
        "D": _n("{n} day", "{n} days", n),
        "W": _n("{n} week", "{n} weeks", n),
        "M": _n("{n} month", "{n} months", n),
        "Y": _n("{n} year", "{n} years", n),
    }[period.unit]
