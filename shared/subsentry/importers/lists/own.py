"""Convert the first sheet of Subsentry's own workbook, in any of its languages, to an ordinary list."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from subsentry.i18n.translator import LANGUAGES, Translator, translator_for
from subsentry.importers.lists.columns import Column, Sheet
from subsentry.importers.lists.words import key
from subsentry.model import Phrase
from subsentry.reading.formats.tables import Cell, Line

TITLES = {
    "Vendor": "name",
    "What for": "plan",
    "Amount": "price",
    "Period": "period",
    "Next renewal": "next",
    "Auto-renews": "auto",
    "Notice period": "notice",
    "Status": "status",
}
ROLES = (*TITLES.values(), "via")
# What stands under "What for" where a row has no plan.
FILLERS = """Subscription, Contract, AI tools, Books, Creators, Developer tools, Education, Fitness, Food, Games,
    Music, News, Security, Shopping, Social, Software, Storage, Phone and internet, Video, Donations, Dating, Health,
    Banking and loans, Home, Domains and hosting, Rent and housing, Insurance, Clubs and memberships, Transport,
    Utilities"""


def own_language(header: Line) -> str | None:
    titles = {key(cell.text) for cell in header.cells}
    return next((language for language in LANGUAGES if titles >= _keys(language, "Last charge", *TITLES)), None)


def own_sheet(header: Line, lines: Iterable[Line], language: str) -> Sheet:
    tr = translator_for(language)
    places = {key(cell.text): index for index, cell in enumerate(header.cells)}
    indexes = {role: places[key(_localise(tr, title))] for title, role in TITLES.items()}
    rows = [Line(line.number, _plain({role: line.at(at) for role, at in indexes.items()}, tr)) for line in lines]
    columns = [Column(index, role, role, language) for index, role in enumerate(ROLES)]
    return Sheet(Line(header.number, tuple(map(Cell, ROLES))), columns, rows)


def _plain(cells: dict[str, Cell], tr: Translator) -> tuple[Cell, ...]:
    unknown = _keys(tr.language, "UNKNOWN", "Not stated")
    cells = {role: Cell() if key(cell.text) in unknown and role != "name" else cell for role, cell in cells.items()}
    parts = [part.strip() for part in cells["plan"].text.split(_localise(tr, ", "))]
    via = re.compile(re.escape(_localise(tr, "via {name}", name="NAME")).replace("NAME", "(.+)"))
    fillers = _keys(tr.language, "Free trial", *map(str.strip, FILLERS.split(",")))
    lapsed = key(cells["status"].text) in _keys(tr.language, "Lapsed?")
    cells |= {
        "plan": Cell(", ".join(part for part in parts if key(part) not in fillers and not via.fullmatch(part))),
        "via": Cell(next((match[1] for part in parts if (match := via.fullmatch(part))), "")),
        "status": Cell("lapsed" if lapsed else "trial" if _localise(tr, "Free trial") in parts else ""),
    }
    return tuple(cells[role] for role in ROLES)


def _localise(tr: Translator, text: str, **values: str) -> str:
    return unicodedata.normalize("NFKC", tr(Phrase(text, values)))


@cache
def _keys(language: str, *texts: str) -> frozenset[str]:
    return frozenset(key(_localise(translator_for(language), text)) for text in texts)
