"""What the next renewal will cost, and whether the price has risen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

from subsentry.ledger.grouping.cadence import RECENT, same_price, slip
from subsentry.ledger.grouping.evidence import Evidence
from subsentry.ledger.grouping.history import History
from subsentry.ledger.grouping.payments import Payment
from subsentry.ledger.subscription.billing import Billing
from subsentry.ledger.subscription.choices import Choices
from subsentry.model import Field, Kind, Money, Period, Rise

QUOTING_KINDS = (Kind.PRICE_CHANGE, Kind.RENEWAL_NOTICE, Kind.TRIAL, Kind.CONTRACT, Kind.ENTRY)
MAX_NOTICE_OF_A_RISE = timedelta(days=62)


@dataclass(frozen=True, slots=True)
class Pricing:
    price: Money | None
    rise: Rise | None = None
    usage: bool = False


def pricing_of(history: History, billing: Billing, choices: Choices, next_renewal: date | None, today: date) -> Pricing:
    pricing = _from_payments([payment for payment in billing.on_cycle[-RECENT:] if payment.price], next_renewal)
    last = billing.on_cycle[-1] if billing.on_cycle else None
    offers = [_end_of_offer(item) for item in history.evidence if item.finding.next_price_from]
    for notice in sorted([*history.of_kind(*QUOTING_KINDS), *offers], key=lambda item: item.day):
        if notice.finding.price and (pricing.price is None or _still_to_come(notice, last, billing.period)):
            pricing = _quoted(pricing, notice, notice.finding.price, billing, next_renewal)
    if pricing.price is None:
        pricing = Pricing(history.newest(lambda f: f.price if f.price and f.price.amount > 0 else None))
    if rise := pricing.rise:
        ends_an_offer = any(offer.finding.price == rise.new for offer in offers)
        was_told = any(
            item.finding.price and item.finding.price.same_price(rise.new) for item in (*history.notices, *offers)
        )
        rise = replace(rise, introductory=ends_an_offer, unannounced=rise.unannounced and not was_told)
        pricing = replace(pricing, rise=_as_of(rise, history, billing, next_renewal, today))
    return _corrected(pricing, choices)


def _end_of_offer(item: Evidence) -> Evidence:
    """Restate the price that follows an introductory one as the price change that it is."""
    told = item.finding
    change = replace(told, kind=Kind.PRICE_CHANGE, old_price=told.price, price=told.next_price)
    return replace(item, finding=replace(change, next_date=told.next_price_from))


def _as_of(rise: Rise, history: History, billing: Billing, next_renewal: date | None, today: date) -> Rise | None:
    """Let an announced rise take effect with time, since a plan that sends no receipts never shows it."""
    if not rise.announced or billing.period is None:
        return rise
    if rise.day:
        return replace(rise, announced=billing.period.after(rise.day) > (next_renewal or today))
    return rise if billing.period.after(history.evidence[-1].day + MAX_NOTICE_OF_A_RISE) >= today else None


def _from_payments(payments: Sequence[Payment], next_renewal: date | None) -> Pricing:
    if not payments:
        return Pricing(None)
    last = payments[-1]
    moves = [(old, new) for old, new in pairwise(payments) if not same_price(old, new)]
    if len(payments) >= 3 and 2 * len(moves) > len(payments) - 1:
        return Pricing(last.price, usage=True)
    if (coming := last.finding.next_price) and not last.finding.next_price_from:
        dearer = last.price is not None and coming.dearer_than(last.price)
        return Pricing(coming, Rise(last.price, coming, next_renewal, True) if dearer and last.price else None)
    return Pricing(last.price, _charged_rise(*moves[-1]) if moves else None)


def _charged_rise(old: Payment, new: Payment) -> Rise | None:
    periods = {old.finding.period, new.finding.period} - {None}
    if len(periods) > 1 or not (old.price and new.price and new.price.dearer_than(old.price)):
        return None
    return Rise(old.price, new.price, new.day, announced=False, unannounced=not new.is_mailed)


def _still_to_come(notice: Evidence, last: Payment | None, period: Period | None) -> bool:
    """Whether a notice's price still applies: it does until a payment shows what was really charged."""
    if last and notice.listed and period and period.after(last.day, 2) >= notice.day:
        return False  # Nobody knows how old a list is, so receipts that still come outrank it.
    if last is None or notice.day > last.day or (notice.typed and notice.day == last.day):
        return True
    starts = notice.finding.next_date
    quotes_ahead = notice.kind is Kind.RENEWAL_NOTICE and starts and not last.is_mailed
    if notice.kind is not Kind.PRICE_CHANGE and not quotes_ahead:
        return False
    if starts is None:  # "From your next but one bill" leaves a payment at the old price.
        return last.day <= notice.day + MAX_NOTICE_OF_A_RISE / 2 and last.price != notice.finding.price
    return last.taken < starts - timedelta(days=slip(None))


def _quoted(before: Pricing, notice: Evidence, price: Money, billing: Billing, next_renewal: date | None) -> Pricing:
    finding = notice.finding
    old = finding.old_price or before.price
    paid_period = billing.on_cycle[-1].finding.period if billing.on_cycle else None
    comparable = finding.old_price is not None or not (finding.period and paid_period and finding.period != paid_period)
    announces = notice.kind is Kind.PRICE_CHANGE or (notice.kind is Kind.RENEWAL_NOTICE and not before.usage)
    if not (announces and comparable and old and price.dearer_than(old)):
        unchanged = before.price is not None and price.same_price(before.price)
        return replace(before, price=price) if unchanged or before.usage else Pricing(price)
    starts = finding.next_date
    later = bool(starts and next_renewal and starts > next_renewal + timedelta(days=slip(billing.period)))
    return Pricing((before.price or old) if later else price, Rise(old, price, starts, announced=True), before.usage)


def _corrected(pricing: Pricing, choices: Choices) -> Pricing:
    if fixed := choices.fixed(Field.PRICE, Money):
        pricing = Pricing(fixed)
    currency = choices.fixed(Field.CURRENCY, str)
    if not currency or not pricing.price:
        return pricing
    rise = pricing.rise and replace(
        pricing.rise, old=Money(pricing.rise.old.amount, currency), new=Money(pricing.rise.new.amount, currency)
    )
    return Pricing(Money(pricing.price.amount, currency), rise, pricing.usage)
