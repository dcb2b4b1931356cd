"""The picture of spending, drawn for a phone's width: the next twelve months, and the dearest plans."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cache
from importlib.resources import files
from io import BytesIO
from itertools import groupby

from PIL import Image, ImageDraw, ImageFont

from subsentry.catalogue.rates import convert, rates_date
from subsentry.i18n.translator import Translator
from subsentry.model import MONTH, Money, Subscription, _
from subsentry.reports.priorities import paid_plans

# Three times a phone's 360 points, so no text is under 11 points there.
WIDTH, MARGIN = 1080, 48
TITLE, TEXT, SMALL = 46, 40, 33
BARS_HEIGHT, ROW_HEIGHT = 300, 100
INK, MUTED, BAR, PEAK = "#111827", "#6B7280", "#7FA6D1", "#1E3A5F"
MAX_PLANS = 6
FIRST_CJK_LETTER = "\u2e80"


def chart(rows: Sequence[Subscription], today: date, home_currency: str | None, tr: Translator) -> bytes | None:
    """Return a PNG, or None if no plan has a price and a period. Currencies with no rate are left out."""
    plans = [(row, row.yearly_cost) for row in paid_plans(rows) if row.yearly_cost]
    if not plans:
        return None
    currencies = Counter(cost.currency for _row, cost in plans)
    currency = home_currency if home_currency in currencies else currencies.most_common(1)[0][0]
    assert currency
    costs = [(row.name, amount) for row, cost in plans if (amount := _in(currency, cost))][:MAX_PLANS]
    canvas = _Canvas(tr)
    canvas.title(_("Expected each month, in {currency}", currency=currency))
    canvas.columns(_by_month([row for row in rows if not row.is_bill], today, currency))
    canvas.title(_("The dearest plans, a year"))
    canvas.rows(costs, currency)
    if len(currencies) > 1:
        canvas.note(_("Converted at ECB rates of {day}.", day=rates_date()))
    return canvas.png()


def _in(currency: str, price: Money | None) -> Decimal:
    converted = price and (price if price.currency == currency else convert(price, currency))
    return converted.amount if converted else Decimal(0)


def _by_month(rows: Sequence[Subscription], today: date, currency: str) -> dict[date, Decimal]:
    months = {MONTH.after(today, n, 1): Decimal(0) for n in range(12)}
    for row in rows:
        for day in (day for day in row.upcoming if day.replace(day=1) in months):
            months[day.replace(day=1)] += _in(currency, row.price_on(day))
    return months


class _Canvas:
    """Draws one thing below another."""

    def __init__(self, tr: Translator) -> None:
        self._tr, self._y = tr, MARGIN
        self._image = Image.new("RGB", (WIDTH, 2 * WIDTH), "white")
        self._draw = ImageDraw.Draw(self._image)

    def title(self, text: object) -> None:
        self._y += TITLE
        self._text(_clipped(self._tr(text), TITLE, WIDTH - 2 * MARGIN), MARGIN, self._y, TITLE, PEAK)
        self._y += TITLE // 2

    def note(self, text: object) -> None:
        self._text(_clipped(self._tr(text), SMALL, WIDTH - 2 * MARGIN), MARGIN, self._y + SMALL, SMALL, MUTED)
        self._y += SMALL

    def columns(self, months: dict[date, Decimal]) -> None:
        step, highest = (WIDTH - 2 * MARGIN) / len(months), max(months.values()) or Decimal(1)
        floor = self._y + SMALL + BARS_HEIGHT + 12
        figures = [_short(amount, highest) for amount in months.values()]
        names = [self._tr.month_name(month).rstrip(".") for month in months]
        size = min(SMALL, *(int(SMALL * (step - 4) / _width(text, SMALL)) for text in (*figures, *names)))
        for number, amount in enumerate(months.values()):
            middle, top = MARGIN + (number + 0.5) * step, floor - BARS_HEIGHT * float(amount / highest)
            self._draw.rectangle((middle - 30, top - 2, middle + 30, floor), PEAK if amount == highest else BAR)
            self._text(figures[number], middle, top - 12, size, INK, anchor=0.5)
            self._text(names[number], middle, floor + SMALL + 8, size, MUTED, anchor=0.5)
        self._y = floor + 2 * TITLE

    def rows(self, costs: Sequence[tuple[str, Decimal]], currency: str) -> None:
        room, highest = WIDTH - 2 * MARGIN, max(amount for _name, amount in costs)
        for name, amount in costs:
            price, line = self._tr(Money(amount, currency)), self._y + TEXT + 10
            self._text(_clipped(self._tr(name), TEXT, room - _width(price, TEXT) - TEXT), MARGIN, line, TEXT, INK)
            self._text(price, WIDTH - MARGIN, line, TEXT, INK, anchor=1)
            self._draw.rectangle((MARGIN, line + 16, MARGIN + room * float(amount / highest), line + 36), BAR)
            self._y += ROW_HEIGHT

    def png(self) -> bytes:
        self._image.crop((0, 0, WIDTH, self._y + MARGIN)).save(file := BytesIO(), "PNG")
        return file.getvalue()

    def _text(self, text: str, x: float, baseline: float, size: int, colour: str, anchor: float = 0) -> None:
        """Write a line. `anchor` is the share of its width that lies left of `x`."""
        x -= anchor * _width(text, size)
        for run, font in _runs(text, size):
            self._draw.text((x, baseline), run, colour, font, anchor="ls")
            x += font.getlength(run)


def _short(amount: Decimal, highest: Decimal) -> str:
    return f"{amount / 1000:.0f}k" if highest >= 10_000 else f"{amount:.0f}"


def _clipped(text: str, size: int, room: float) -> str:
    while len(text) > 1 and _width(text, size) > room:
        text = text[:-2] + "…"
    return text


def _width(text: str, size: int) -> float:
    return sum(font.getlength(run) for run, font in _runs(text, size))


def _runs(text: str, size: int) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """Split a text by script, since Pillow has no fallback from one font to another."""
    runs = groupby(text, key=lambda letter: "cjk.otf" if letter >= FIRST_CJK_LETTER else "latin.ttf")
    return [("".join(letters), _font(name, size)) for name, letters in runs]


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(files(__package__) / "fonts" / name), size, layout_engine=ImageFont.Layout.BASIC)
