"""Reads Apple's receipts and notices, which list each app with its plan, renewal date and price."""

import re
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise

from subsentry.catalogue.services import find_service
from subsentry.extraction.rules.facts import Facts
from subsentry.extraction.rules.fields.dates import ONE_DAY
from subsentry.extraction.rules.fields.prices import MAX_TAX_FACTOR
from subsentry.extraction.rules.fields.references import plan_name
from subsentry.extraction.rules.page.captions import is_generic
from subsentry.extraction.rules.page.labels import Candidate, first, labelled
from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Passage, Quoted
from subsentry.extraction.rules.page_reader import PageReader
from subsentry.model import Kind, Money
from subsentry.text.meanings import Day, Event, Hint, Price, Topic

MAX_ITEM_LINES = 5
MAX_ITEMS = 100
APPLE_ONE_PLANS = ("Individual", "Family", "Premier")


@dataclass(frozen=True, slots=True)
class _Item:
    app: Passage
    plan: Passage
    renewal: Candidate[date]
    price: Quoted[Money] | None


def read_apple(reader: PageReader, facts: Facts) -> list[Facts]:
    kind = facts.kind
    if kind.value is not Kind.CHARGE or facts.signup:
        return [replace(facts, service=_notice_app(reader.page) or facts.service)]
    # The only dates to come on a receipt are renewals, however its language words them.
    charged = facts.date
    coming = [
        c for c in reader.dates.written if (c.value > charged.value + ONE_DAY if charged else c.label == Day.NEXT)
    ]
    renewals = [day for day in coming[:MAX_ITEMS] if day.label != Day.OTHER]
    read_item = _item_priced_on_top if renewals and _item_priced_on_top(reader, renewals[0]) else _item
    items = [item for day in renewals if (item := read_item(reader, day))]
    if not items:
        return [facts if facts.next_date else _without_renewal(reader, facts)]
    tax_factor = _tax_factor(reader, items)
    return [_facts_of(facts, reader.page, item, tax_factor) for item in items]


def _without_renewal(reader: PageReader, facts: Facts) -> Facts:
    """Read a receipt with no renewal date. It recurs only if an item has a period, whatever the small print says."""
    first_price = min((c.passage.index for c in reader.prices.all), default=0)
    for line in reader.page.passages[2:first_price]:
        if line.is_heading and line.periods and len(line.text.split()) <= 3:
            app = line.before[0] if is_generic(reader.page, line.text) else line
            period, service = Quoted(line.periods[0].value, line.quote()), Quoted(app.text, app.quote())
            price = facts.price or reader.prices.all[-1].quoted
            return replace(facts, service=service, price=price, period=period, recurring=Quoted(True, line.quote()))
    return replace(facts, recurring=Quoted(False, facts.kind.words), period=None)


def _item(reader: PageReader, renewal: Candidate[date]) -> _Item | None:
    """Read an item that has its app and plan above the renewal date, and its price below."""
    at = renewal.passage.index
    above: list[Passage] = []
    for passage in reversed(reader.page.passages[max(1, at - MAX_ITEM_LINES) : at]):
        if passage.row != renewal.passage.row and (len(above) >= 2 or _ends_item(passage)):
            break
        above.insert(0, passage)
    named = [passage for passage in above if not passage.amounts and not is_generic(reader.page, passage.text)]
    if not named or not renewal.passage.is_heading:
        return None
    plan = next((passage for passage in reversed(above) if passage.periods), named[-1])
    prices = [c for c in reader.prices.all if c.passage.row == renewal.passage.row or 0 < c.passage.index - at <= 4]
    return _Item(named[0], plan, renewal, first(prices))


def _item_priced_on_top(reader: PageReader, renewal: Candidate[date]) -> _Item | None:
    """Read an item whose app and price share a row, with its plan and renewal date in the rows below."""
    page, at = reader.page, renewal.passage.index
    above = [c for c in reader.prices.all if c.passage.row < renewal.passage.row]
    price = next((c for c in reversed(above) if 0 < at - c.passage.index <= MAX_ITEM_LINES), None)
    app = price.passage.before[-1] if price and price.passage.column else None
    if not price or not app or price.label in (Price.PAID, Price.TOTAL, Price.OTHER) or is_generic(page, app.text):
        return None
    between = page.passages[price.passage.index + 1 : at]
    return _Item(app, next(iter(between), app), renewal, price.quoted) if len(between) <= 1 else None


def _ends_item(passage: Passage) -> bool:
    return bool(passage.amounts) or "@" in passage.text or passage.text in ("App Store", "Apple Services")


def _tax_factor(reader: PageReader, items: list[_Item]) -> Decimal:
    """Return the factor that gives each item its share of a tax that is added once at the end."""
    later = [c for c in reader.prices.all if c.passage.index > items[-1].renewal.passage.index]
    total = reader.prices.stated_total() or (later[-1].quoted if later else None)
    sums = [c.value.amount for c in labelled(later, Price.OTHER)]
    listed = sum(item.price.value.amount for item in items if item.price)
    before_tax = next((amount for amount in sums if amount >= listed), listed)
    if total and before_tax and 1 <= total.value.amount / before_tax <= MAX_TAX_FACTOR:
        is_taxed = total.value.amount - before_tax in sums
        return total.value.amount / before_tax if is_taxed else Decimal(1)
    return Decimal(1)


def _facts_of(facts: Facts, page: Page, item: _Item, tax_factor: Decimal) -> Facts:
    app = "iCloud+" if item.app.text.startswith("iCloud") else item.app.text.partition(" (")[0]
    plan = plan_name(page, item.plan.text) if item.plan is not item.app else None
    periods = item.plan.periods or ([] if item.plan.says(Topic.TRIAL) else item.plan.lengths)
    return replace(
        facts,
        service=Quoted("Apple One" if app in APPLE_ONE_PLANS else app, item.app.quote()),
        plan=Quoted(plan, item.plan.quote()) if plan else None,
        price=_taxed(item.price, tax_factor) if item.price else None,
        period=Quoted(periods[-1].value, item.plan.quote()) if periods else None,
        next_date=item.renewal.quoted,
        next_price=None,
        recurring=Quoted(True, item.renewal.quoted.words),
        auto_renews=Quoted(True, item.renewal.quoted.words),
    )


def _taxed(price: Quoted[Money], factor: Decimal) -> Quoted[Money]:
    return Quoted(replace(price.value, amount=price.value.times(factor).rounded), price.words)


def _notice_app(page: Page) -> Quoted[str] | None:
    """Find a notice's app: in a field named `App`, or on the first line of its opening card."""
    lines = page.passages[1:]
    for label, value in pairwise(lines):
        caption, _colon, name = label.text.partition(":")
        if caption.strip() == "App":
            return Quoted(name.strip(), label.quote()) if name else Quoted(value.text, value.quote())
    for passage in lines[:8]:
        if passage.is_heading and find_service(re.split(r" ?[-:–] ?", passage.text)[0]):
            return Quoted(passage.text, passage.quote())
    for passage in lines[:8]:
        is_name = passage.is_heading and not passage.text.endswith((",", ".", ":", "。", "様")) and not passage.dates
        repeats_subject = page.subject.text.startswith(passage.text) and passage.says(Topic.SUBSCRIPTION)
        is_title = (
            repeats_subject
            or (passage is lines[0] and passage.says(Hint.CHANGE) and not find_service(passage.text))
            or passage.text in (page.subject.text, "Apple")
            or any(isinstance(hit.meaning, Event) for hit in passage.hits)
        )
        if is_name and not is_title and not is_generic(page, passage.text):
            return Quoted(passage.text.partition(" (")[0], passage.quote())
    return None
