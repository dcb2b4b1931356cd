"""Picks the payments that are worth keeping: those that may be for a subscription or a bill. The rest is forgotten."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import pairwise
from statistics import median

from subsentry.catalogue.categories import guess_category
from subsentry.catalogue.services import find_service
from subsentry.importers.statements.lines import Outgoing
from subsentry.importers.statements.payees import payee_of
from subsentry.importers.statements.words import meanings_in
from subsentry.model import Debit, Money
from subsentry.model.bounds import MAX_NAME_LENGTH, is_plausible
from subsentry.text.names import vendor_key, without_legal_form

MAX_TEXT_LENGTH = 140
# A payee that is usually paid more often than this is a shop, unless one amount keeps its own beat.
MIN_DAYS_APART = 21
MIN_BEAT_DAYS, BEAT_SLACK_DAYS = 6, 4


def worth_keeping(payments: Iterable[Outgoing], since: date) -> list[Debit]:
    by_payee: dict[tuple[str, str | None], list[Debit]] = defaultdict(list)
    for payment in sorted((payment for payment in payments if payment.day >= since), key=lambda payment: payment.day):
        if debit := _debit(payment):
            by_payee[vendor_key(debit.payee or "-"), debit.via].append(debit)
    return sorted((debit for debits in by_payee.values() for debit in _unless_a_shop(debits)), key=lambda d: d.day)


def _debit(payment: Outgoing) -> Debit | None:
    """Name a payment's payee, or return None for cash, savings, a card repayment, a transfer, a shop or a meal."""
    payee, said = payee_of(payment.texts), meanings_in(f"{payment.text} {payment.kind}", "lines")
    category = payee.known.category if payee.known else guess_category(payment.text)
    is_to_a_firm = category or any(without_legal_form(text) != text for text in payment.texts[:1])
    is_excluded = said & {"never", "shop"} or ("transfer" in said and not is_to_a_firm)
    if (is_excluded and not payee.known) or not (payee.name or payee.via):
        return None
    if not is_plausible(Money(payment.amount, payment.currency or "JPY")) or not is_plausible(payment.day):
        return None
    name, text = payee.name[:MAX_NAME_LENGTH], payment.text[:MAX_TEXT_LENGTH]
    return Debit(payment.day, payment.amount, text, payment.currency, name, payee.via, category)


def _unless_a_shop(debits: Sequence[Debit]) -> Iterator[Debit]:
    gaps = _gaps(debits)
    is_an_app_store = not debits[0].payee
    if len(gaps) < 2 or median(gaps) >= MIN_DAYS_APART or is_an_app_store:
        yield from debits
        return
    by_amount: dict[Decimal, list[Debit]] = defaultdict(list)
    for debit in debits:
        by_amount[debit.amount].append(debit)
    for same in by_amount.values():
        if _keeps_a_beat(_gaps(same), is_known=find_service(debits[0].payee) is not None):
            yield from same


def _keeps_a_beat(gaps: Sequence[int], is_known: bool) -> bool:
    if len(gaps) < 2:
        return is_known
    beat = median(gaps)
    slack = BEAT_SLACK_DAYS if beat >= MIN_DAYS_APART else 1
    return beat >= MIN_BEAT_DAYS and 5 * sum(abs(gap - beat) <= slack for gap in gaps) >= 4 * len(gaps)


def _gaps(debits: Sequence[Debit]) -> list[int]:
    return [(later.day - earlier.day).days for earlier, later in pairwise(debits)]
