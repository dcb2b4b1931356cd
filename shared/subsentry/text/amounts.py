"""Amounts of money in running text, in any grouping and decimal style."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import pairwise

from subsentry.model.money import SMALL_UNITS, WITH_MILLS, Money
from subsentry.text.currencies import currencies
from subsentry.text.found import Found
from subsentry.text.locale import Locale
from subsentry.text.spelling import LETTER, any_of, in_any_language, spelling_of

MAX_AMOUNT = 10**8
MAX_AMOUNT_IN_SMALL_UNITS = 10**11
MAX_NUMBER_LENGTH = 24
MAX_MARK_LENGTH = 24
MINUS = "-−–"
EXPONENT = re.compile(r"[eE][+-]?\d")
MYRIADS = {"千": 1000, "천": 1000, "万": 10_000, "萬": 10_000, "만": 10_000}
NUMBER = r"""(?x) (?=[\d.])
    (?: \d{1,4}(?:\.\d\d?)?[万萬만] (?:\ ?\d[千천])? (?:\ ?\d,\d{3}(?=[円元원])|\ ?\d{1,4}(?=[円元원]))?   # 1万2000
      | \d[千천] (?:\d{1,3}(?=[円元원]))?
      | (?<![:/]) [1-9]\d{0,2} (?:\ \d{3}){1,3} (?:[.,]\d\d?)? (?![\d%]|[.,]\d)                       # 1 200,00
      | \d{1,4}€\d\d(?![\d€]|[.,]\d)                                                                  # 9€99
      | \d++ (?:[.,'’]\d++)*+ (?:[.,][-–—]{1,2}(?!\d))?                                               # 1.188,00 and 9,-
      | (?<=[$£€]) \.\d\d(?!\d)
    )"""


@dataclass(slots=True)
class _Figure:
    """A number, and the currency marks on either side that may belong to it."""

    digits: str
    start: int
    end: int
    lead: re.Match[str] | None
    trail: re.Match[str] | None

    @property
    def has_cents(self) -> bool:
        return bool(re.search(r"[.,](?:\d\d|[-–—]+)$", self.digits))


def find_amounts(text: str, locale: Locale) -> list[Found[Money]]:
    lead, trail = _marks()
    figures = []
    for number in re.finditer(NUMBER, text):
        start, end = number.span()
        if text.startswith(("%", " %"), end):
            continue
        before = lead.search(text, max(start - MAX_MARK_LENGTH, 0), start)
        figures.append(_Figure(number[0], start, end, before, trail.match(text, end)))
    for first, second in pairwise(figures):
        _assign_shared_mark(first, second)
    return [found for figure in figures if (found := _amount(text, figure, locale))]


def parse_number(text: str) -> Decimal | None:
    """Parse a bare number as someone typed it: `12.99`, `12,99`, `1,200`, `9,-`."""
    text = text.strip()
    digits = text[1:] if text.startswith(tuple(MINUS)) else text
    number = _value(digits, point_is_decimal=False) if re.fullmatch(NUMBER, digits) else None
    if number is None or number >= MAX_AMOUNT_IN_SMALL_UNITS:
        return None
    return number if digits == text else -number


@cache
def _marks() -> tuple[re.Pattern[str], re.Pattern[str]]:
    known = currencies()
    leading = any_of(known.marks.keys() - known.trailing - {"MN", "M.N."}, starts_word=True)
    trailing = any_of(known.marks.keys() - {"R", "RM", "S/", "S/.", "Rp", "kr.", "Kr."}, ends_word=True)
    lead = rf"(?P<mark>{leading})(?: ?[$¥£€₹₩])?(?P<gap>[ \t]{{0,2}})(?P<minus>[{MINUS}])?\Z"
    trail = rf"(?P<gap>[ \t]{{0,2}})(?:[$¥£€] ?(?={any_of(known.codes, ends_word=True)}))?(?P<mark>{trailing})"
    return re.compile(lead), re.compile(trail)


def _assign_shared_mark(first: _Figure, second: _Figure) -> None:
    """Give a mark between two numbers to one of them: `Qty 1 $20.00`, but `9,99 € 19 %`."""
    if not first.trail or not second.lead or first.trail.end() <= second.lead.start():
        return
    is_year = bool(re.fullmatch(r"20\d\d", first.digits))
    first_claim = (not first.trail["gap"], first.has_cents and not first.lead, not first.lead and not is_year)
    second_claim = (not second.lead["gap"], second.has_cents and not second.trail, not second.trail)
    settles_sign = first.lead and first.lead["mark"] in ("$", "¥") and first.trail["mark"] in currencies().codes
    if settles_sign or first_claim > second_claim:
        # In `$10 CAD $20` the second number keeps a sign of its own.
        second.lead = _marks()[0].search(second.lead.string, first.trail.end(), second.start)
    else:
        first.trail = None


def _amount(text: str, figure: _Figure, locale: Locale) -> Found[Money] | None:
    if not (figure.lead or figure.trail or "€" in figure.digits):
        return None
    _drop_false_marks(text, figure, locale)
    _drop_neighbour(figure, locale)
    mark = _mark(figure)
    if not mark or _is_no_price(text, figure):
        return None
    currency = locale.money(Decimal(0), mark).currency
    point_is_decimal = currency in WITH_MILLS or (currency in ("USD", "GBP") and locale.language == "en")
    amount = _value(figure.digits.replace("€", ","), point_is_decimal)
    if amount is None or amount >= (MAX_AMOUNT_IN_SMALL_UNITS if currency in SMALL_UNITS else MAX_AMOUNT):
        return None
    start = figure.lead.start() if figure.lead else figure.start
    # A dash that touches the word or price before it is a hyphen: `$5-$10`.
    signed = start > 0 and text[start - 1] in MINUS and not re.match(r"[\w€$£.,-]", text[max(start - 2, 0) : start - 1])
    if signed or (figure.lead and figure.lead["minus"]):
        amount = -amount
    return Found(locale.money(amount, mark), start - signed, figure.trail.end() if figure.trail else figure.end)


def _drop_false_marks(text: str, figure: _Figure, locale: Locale) -> None:
    """Drop marks that are no currency: `TRY 30 DAYS` and `ALL 12` are words, `Minneapolis, 55401 MN` a place."""
    known = currencies()
    looks_like_price = figure.has_cents or bool(re.search(r"[.,]\d{3}$", figure.digits))
    local = {known.of_country.get(locale.country or ""), locale.home_currency}

    def is_word(match: re.Match[str] | None) -> bool:
        return bool(match and match["mark"] in known.wordlike and not looks_like_price)

    runs_on = re.match(rf" {LETTER}", text[figure.end : figure.end + 2])
    if figure.lead and is_word(figure.lead) and (runs_on or known.marks[figure.lead["mark"]] not in local):
        figure.lead = None
    trail = figure.trail
    if trail and is_word(trail) and re.match(r" [A-Z\d]", text[trail.end() : trail.end() + 2]):
        figure.trail = None
    if figure.trail and figure.trail["mark"] in ("MN", "M.N.") and not figure.lead:
        figure.trail = None


def _drop_neighbour(figure: _Figure, locale: Locale) -> None:
    """Drop a neighbouring number taken for a digit group: `$5 100 credits`, `Qty 2 150.00 USD`, not `1 200,00 €`."""
    if not re.fullmatch(r"\d+ [\d .]+", figure.digits) or spelling_of(locale.language).get("groups_with_spaces"):
        return
    first, rest = figure.digits.split(" ", 1)
    if figure.lead and figure.lead["mark"] in ("$", "£", "¥") and "." not in rest:
        figure.digits, figure.end, figure.trail = first, figure.start + len(first), None
    elif not figure.lead and figure.trail and rest[0] != "0" and ("." in rest or figure.trail["mark"] in "円元원"):
        figure.digits, figure.start = rest, figure.end - len(rest)


def _mark(figure: _Figure) -> str | None:
    """Return the code or bare sign that the figure is in. A code behind it settles a bare sign in front."""
    known = currencies()
    if "€" in figure.digits:
        return "EUR"
    lead, trail = (known.marks[match["mark"]] if match else None for match in (figure.lead, figure.trail))
    if not lead or trail in known.shared.get(lead, ()):
        return trail
    if lead == "¥" and trail == "元":
        return "CNY"
    if trail != lead and lead not in known.shared.get(trail or "", ()):
        figure.trail = None
    return lead


def _is_no_price(text: str, figure: _Figure) -> bool:
    """Whether a figure is part of a reference (`A12 EUR`), or a sum that nobody is billed (`$5 million`, `$1e9`)."""
    if EXPONENT.match(text, figure.end):
        return True
    if not figure.lead:
        return bool(re.match(LETTER, text[max(figure.start - 1, 0) : figure.start])) and not figure.has_cents
    return not figure.trail and bool(_not_after_price().match(text, figure.end))


@cache
def _not_after_price() -> re.Pattern[str]:
    return re.compile(rf"[kKMB]\b| ?(?i:{any_of(in_any_language('millions'), ends_word=True)})")


def _value(digits: str, point_is_decimal: bool) -> Decimal | None:
    """Convert digits to a number. `point_is_decimal` settles `1.250`, the one shape that reads two ways."""
    if len(digits) > MAX_NUMBER_LENGTH:
        return None
    if MYRIADS.keys() & set(digits):
        parts = re.findall(r"([\d.]+)(\D?)", digits.replace(",", "").replace(" ", ""))
        total = sum((Decimal(count) * MYRIADS.get(unit, 1) for count, unit in parts), Decimal(0))
        return total.to_integral_value()
    digits = re.sub(r"[.,][-–—]+$", "", digits)
    whole, fraction = digits, ""
    if (last := re.fullmatch(r"(.*)([.,])(\d+)", digits)) and last[2] not in last[1]:
        could_group = len(last[3]) == 3 and re.fullmatch(r"[1-9]\d{0,2}", last[1])
        if not could_group or (point_is_decimal and last[2] == "."):
            whole, fraction = last[1] or "0", last[3]
    # Groups of three, or India's groups of two before the last.
    if not re.fullmatch(r"\d+|\d{1,3}([., '’])(?:\d{3}\1)*\d{3}|\d\d?(?:,\d\d)+,\d{3}", whole):
        return None
    return Decimal(re.sub(r"\D", "", whole) + (f".{fraction}" if fraction else ""))
