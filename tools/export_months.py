"""Export CLDR month names for `language.months`, so that Babel is not needed at run time."""

import json
import unicodedata
from pathlib import Path

from babel import Locale

TARGET = Path(__file__).parent.parent / "shared/subsentry/text/data/months.json"
LOCALES = """
    ar bg ca cs da de de_AT el en en_GB es es_MX es_PE et fi fr fr_CA he hi hr hu id it lt lv ms nb nl pl pt
    ro ru sk sl sr_Latn sv th tr uk zh
"""
# Spellings that mail programs use and CLDR does not.
FINNISH = "tammik helmik maalisk huhtik toukok kesäk heinäk elok syysk lokak marrask jouluk"
OTHER_SPELLINGS = {
    "de": {"mrz": 3, "maerz": 3},
    "fi": {word: number for number, word in enumerate(FINNISH.split(), 1)},
    "fr": {"fév": 2, "juill": 7},
    "ru": {"фев": 2, "сен": 9, "ноя": 11},
}


def names(locale: str) -> dict[str, int]:
    months = Locale.parse(locale).months
    found = {}
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for number, name in months[context][width].items():
                # Catalan folds its preposition in: "de març", "d’abril".
                word = unicodedata.normalize("NFKC", name).replace("’", " ").split()[-1].rstrip(".")
                if not any(letter.isdigit() for letter in word):
                    found[word.lower()] = number
    return found


def main() -> None:
    table: dict[str, dict[str, int]] = {}
    for locale in LOCALES.split():
        language = locale.partition("_")[0]
        table.setdefault(language, {}).update(names(locale) | OTHER_SPELLINGS.get(language, {}))
    lines = [f'  "{language}": {json.dumps(words, ensure_ascii=False)}' for language, words in table.items()]
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
