"""Tells a statement's columns by their titles and their content. It knows no single bank."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

from subsentry.importers.cells import mark_in
from subsentry.importers.statements.cells import day_of, signed_amount, without_time
from subsentry.importers.statements.words import cell_meaning, meanings_in, table
from subsentry.reading.formats.tables import Cell, Line
from subsentry.text.currencies import currencies
from subsentry.text.vocabulary import detect_language

MAX_LINES_ABOVE_HEADER = 40
MAX_TITLE_LENGTH = 50
SAMPLE_LINES = 300
MAX_STATES = 5
DATES = ("purchased", "date", "valued")
MONEY = ("amount", "debit", "credit")
SCRIPTS = {"ko": "[가-힣]", "ja": "[ぁ-ヿ]|残高|日付|取引|利用", "zh": "[额账币间户]"}


@dataclass(frozen=True, slots=True)
class Layout:
    roles: dict[str, list[int]]
    """The columns that have each role, the likeliest first."""
    header: Line | None
    language: str

    def having(self, *roles: str) -> list[int]:
        return [column for role in roles for column in self.roles.get(role, ())]

    def title(self, column: int) -> str:
        return self.header.at(column).text if self.header else ""

    @property
    def is_a_banks(self) -> bool:
        """Whether it has a column that no list of subscriptions has."""
        return self.header is not None and bool(self.having("balance", "direction", "credit"))


def layout_of(lines: Sequence[Line]) -> tuple[Layout, Sequence[Line]] | None:
    """Return a statement's layout and the lines below its header, or None if the table is no statement."""
    top = [_titled(line) for line in lines[:MAX_LINES_ABOVE_HEADER]]
    usable = [at for at, roles in enumerate(top) if roles.keys() & DATES and roles.keys() & MONEY]
    at = max(usable, key=lambda at: len(top[at]), default=None)
    header, roles, body = (None, {}, lines) if at is None else (lines[at], top[at], lines[at + 1 :])
    language = _language(header)
    dated = [line for line in body[:SAMPLE_LINES] if any(is_date(cell, language) for cell in line.cells)]
    if not dated or (header is None and 2 * len(dated) <= len(body[:SAMPLE_LINES])):
        return None
    content = _Content(dated, language)
    roles = content.confirm(roles) if header else content.guess()
    layout = Layout(roles | content.extras(roles), header, language)
    is_whole = layout.having(*DATES) and layout.having("amount", "debit") and layout.having("payee", "text", "type")
    return (layout, body) if is_whole else None


def is_date(cell: Cell, language: str) -> bool:
    text = without_time(cell.text)
    return any(day_of(text, language, day_first) for day_first in (True, False))


def _titled(line: Line) -> dict[str, list[int]]:
    roles: dict[str, list[int]] = {}
    for column, cell in enumerate(line.cells):
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", cell.text)
        found = meanings_in(spaced, "titles") if len(spaced) <= MAX_TITLE_LENGTH else set()
        found = found or ({"amount"} if re.fullmatch(r"[A-Z]{3} ?[$€£]", spaced) else set())
        if role := next((role for role in table()["titles"] if role in found), None):
            roles.setdefault(role, []).append(column)
    return roles


def _language(header: Line | None) -> str:
    """Tell the language from the titles. They are too short for common words, but the three Asian scripts show it."""
    titles = " ".join(cell.text for cell in header.cells) if header else ""
    return next((code for code, script in SCRIPTS.items() if re.search(script, titles)), None) or detect_language(
        titles
    )


class _Content:
    """What a sample of a statement's lines shows of each column."""

    def __init__(self, lines: Sequence[Line], language: str) -> None:
        self._lines, self._language = lines, language
        self._columns = range(max(len(line.cells) for line in lines))

    def confirm(self, roles: dict[str, list[int]]) -> dict[str, list[int]]:
        """Keep the titled columns that hold what their titles say."""
        tests = dict.fromkeys(DATES, self._has_dates) | dict.fromkeys(("payee", "text", "type"), self._has_words)
        tests |= dict.fromkeys(("debit", "credit"), lambda column: self._has_numbers(column) or not self._cells(column))
        tests |= {"amount": self._has_numbers, "direction": self._has_directions, "currency": self._has_currencies}
        kept = {role: list(filter(tests.get(role, lambda column: True), columns)) for role, columns in roles.items()}
        untitled = [c for c in self._columns if not any(c in columns for columns in roles.values())]
        if not kept.get("payee"):
            # Whatever it is called, the column that differs most from line to line names the payee.
            most = max(map(self._variety, kept.get("text", ())), default=0)
            better = [c for c in self._texts([*untitled, *kept.get("type", ())]) if self._variety(c) > most]
            kept["text"] = [*(c for c in better if c in untitled or c == better[0]), *kept.get("text", ())]
        # A column that is the same on every line names the account.
        varied = {role: [c for c in kept.get(role, ()) if self._variety(c) > 1] for role in ("text", "type")}
        return kept | (varied if varied["text"] else {"type": varied["type"]} if kept.get("payee") else {})

    def guess(self) -> dict[str, list[int]]:
        """Tell the columns of a file with no titles that we know. Amounts differ from other numbers by their cents."""
        dates = [
            c for c in self._columns if self._has_dates(c) and not self._mostly(c, lambda cell: len(cell.text) == 5)
        ]
        numbers = [c for c in self._columns if c not in dates and self._has_numbers(c) and self._variety(c) > 0]
        money = [c for c in numbers if self._looks_like_money(c)] or [c for c in numbers if self._is_small(c)]
        roles = {"date": dates, "text": self._texts([c for c in self._columns if c not in (*dates, *numbers)])}
        for out, into in combinations(money, 2):
            if all(bool(signed_amount(line.at(out))) != bool(signed_amount(line.at(into))) for line in self._lines):
                return roles | {"debit": [out], "credit": [into], "balance": [c for c in money if c > into][:1]}
        return roles | {"amount": money[:1], "balance": money[1:2]}

    def extras(self, roles: dict[str, list[int]]) -> dict[str, list[int]]:
        """Find the columns of directions, currencies and states, whatever their titles."""
        free = [column for column in self._columns if column not in roles.get("ignored", ())]
        beside = [column + 1 for column in roles.get("amount", ())[:1]]
        return {
            "direction": roles.get("direction") or list(filter(self._has_directions, free))[:1],
            "currency": roles.get("currency") or list(filter(self._has_currencies, beside + free))[:1],
            "status": roles.get("status") or list(filter(self._has_states, free))[:1],
        }

    def _texts(self, columns: Sequence[int]) -> list[int]:
        wordy = (column for column in columns if self._has_words(column) and not self._has_directions(column))
        return sorted(wordy, key=lambda c: (-self._variety(c), -sum(len(cell.text) for cell in self._cells(c))))[:3]

    def _cells(self, column: int) -> list[Cell]:
        return [cell for line in self._lines if (cell := line.at(column)).text]

    def _mostly(self, column: int, test: Callable[[Cell], object]) -> bool:
        cells = self._cells(column)
        return bool(cells) and 5 * sum(bool(test(cell)) for cell in cells) >= 4 * len(cells)

    def _variety(self, column: int) -> int:
        return len({"".join(filter(str.isalpha, cell.text)) or cell.text for cell in self._cells(column)})

    def _has_dates(self, column: int) -> bool:
        return self._mostly(column, lambda cell: is_date(cell, self._language))

    def _has_numbers(self, column: int) -> bool:
        return self._mostly(column, lambda cell: signed_amount(cell) is not None or cell.text in "-–")

    def _has_words(self, column: int) -> bool:
        return any(sum(map(str.isalpha, cell.text)) > 1 for cell in self._cells(column)) and not self._has_dates(column)

    def _has_directions(self, column: int) -> bool:
        meanings = {cell_meaning(cell.text) for cell in self._cells(column)}
        return (
            "out" in meanings and meanings <= {"out", "in", "neither"} and len(self._cells(column)) == len(self._lines)
        )

    def _has_states(self, column: int) -> bool:
        return self._variety(column) <= MAX_STATES and any(
            cell_meaning(cell.text) == "pending" for cell in self._cells(column)
        )

    def _has_currencies(self, column: int) -> bool:
        return self._mostly(column, lambda cell: cell.text in currencies().codes or mark_in(cell.text) == cell.text)

    def _looks_like_money(self, column: int) -> bool:
        return any(re.search(r"\d[.,]\d|^[-−]", cell.text) for cell in self._cells(column))

    def _is_small(self, column: int) -> bool:
        """Whether it may be whole yen or won, and is neither a long reference nor the same on every line."""
        cells = self._cells(column)
        return all(2 <= len(cell.text) <= 7 for cell in cells) and self._variety(column) > 1
