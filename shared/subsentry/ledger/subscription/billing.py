"""How a row is billed: its period, and which of its payments are the regular ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from subsentry.catalogue.rates import convert
from subsentry.ledger.grouping.cadence import Cadence, cadence_at, observed_period, period_of_days, same_price
from subsentry.ledger.grouping.evidence import Evidence
from subsentry.ledger.grouping.history import History
from subsentry.ledger.grouping.payments import SAME_PAYMENT_DAYS, Payment
from subsentry.model import Kind, Period

MAX_CARD_CHECK_EUR = Decimal("1.50")


@dataclass(frozen=True, slots=True)
class Billing:
    payments: Sequence[Payment]
    """What was really paid for the subscription: no zero charges, card checks or unrelated purchases."""
    on_cycle: Sequence[Payment]
    period: Period | None
    cadence: Cadence | None

    @property
    def observed(self) -> bool:
        return self.cadence is not None and self.cadence.regular and len(self.on_cycle) >= 3


def billing_of(history: History, fixed_period: Period | None) -> Billing:
    trials = [trial for trial in history.of_kind(Kind.TRIAL) if trial.finding.next_date][-3:]
    paid = [payment for payment in history.payments if not _is_nominal(payment, trials)]
    return billing_at(paid, fixed_period or _period(history, paid))


def billing_at(paid: Sequence[Payment], period: Period | None) -> Billing:
    if not paid or not period:
        return Billing(paid, paid, period, None)
    cadence = cadence_at(paid, period)
    on_cycle = set(map(id, cadence.on_cycle))
    last = cadence.on_cycle[-1]
    counted = [p for p in paid if id(p) in on_cycle or p.finding.recurring or same_price(p, last)]
    return Billing(counted, cadence.on_cycle, period, cadence)


def _period(history: History, paid: Sequence[Payment]) -> Period | None:
    """Return the period last stated, unless three payments since then keep another cadence."""
    stated = next((item for item in reversed(history.evidence) if item.finding.period), None)
    if stated is None:
        reminded = (notice.finding.next_date for notice in history.of_kind(Kind.RENEWAL_NOTICE))
        return observed_period(paid) or period_of_days(list(filter(None, reminded)))
    since = [payment for payment in paid if payment.day > stated.day]
    return (observed_period(since) if len(since) >= 3 else None) or stated.finding.period


def _is_nominal(payment: Payment, trials: Sequence[Evidence]) -> bool:
    """Whether the payment is zero, or the token amount that checks a card when a trial starts."""
    price = payment.price
    if price is None:
        return False
    if price.amount <= 0:
        return True
    margin = timedelta(days=SAME_PAYMENT_DAYS)
    for trial in trials:
        ends, full_price = trial.finding.next_date, trial.finding.price
        began = min(trial.day, trial.finding.start or trial.day)
        in_full = full_price and full_price.same_price(price)
        if ends and began - timedelta(days=31) <= payment.day < ends and not in_full:
            early = payment.day < ends - margin or payment.day <= began
            if early and (convert(price, "EUR") or price).amount <= MAX_CARD_CHECK_EUR:
                return True
    return False
