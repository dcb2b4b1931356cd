"""Finds the vendor that a payee is, and the receipt that a payment is for."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal

from subsentry.catalogue.rates import convert
from subsentry.catalogue.services import find_service
from subsentry.ledger.bank.lines import BankLine
from subsentry.ledger.grouping.evidence import MAX_POSTING_DAYS, Evidence, vendor_named
from subsentry.model import MONTH, Kind, Money, Period
from subsentry.text.domains import brand_of
from subsentry.text.names import vendor_key, words_of

# A welcome mail may quote its price without the tax that the bank then shows.
MAX_TAX = Decimal("1.25")
MIN_NAME_LENGTH = 4
# A bill may come weeks before its direct debit.
MAX_DAYS_TO_COLLECT = 25


class Vendor:
    """What mail says of one vendor, as far as a bank's line can be checked against it."""

    def __init__(self, key: str, evidence: Sequence[Evidence]) -> None:
        self.key, self.evidence = key, evidence
        self.latest = evidence[-1].finding
        self.period: Period | None = next((i.finding.period for i in reversed(evidence) if i.finding.period), None)
        prices = (price for item in evidence for price in (item.finding.price, item.finding.next_price))
        self.prices = {price for price in prices if price and price.amount}
        self.platforms = {item.finding.via for item in evidence}
        self.is_a_shop = all(item.finding.recurring is False for item in evidence)
        charges = (item for item in evidence if item.kind is Kind.CHARGE)
        days = {(day, item.order): item for item in charges for day in (item.day, item.finding.due) if day}
        self._charges = [(day, days[day, order]) for day, order in sorted(days)]

    def names_for(self, line: BankLine) -> set[str]:
        """Return its name; and its domain's, which may be a town's or a large firm's, if the price agrees."""
        own = (item for item in self.evidence[-3:] if not (item.finding.via or item.finding.catalogue_id))
        is_its_price = not self.prices or any(is_about(price, line) for price in self.prices)
        brands = {brand_of(item.source.sender) for item in own if is_its_price}
        return {vendor_key(name) for name in (self.latest.service, *brands) if name}

    def receipts_before(self, line: BankLine, days: int = MAX_POSTING_DAYS) -> Iterator[Evidence]:
        """Yield the receipts that a payment may have been posted for, the nearest first."""
        start = bisect_left(self._charges, line.day - timedelta(days=days), key=lambda pair: pair[0])
        # A receipt can come a day or two after its payment.
        end = bisect_left(self._charges, line.day + timedelta(days=3), key=lambda pair: pair[0])
        return (item for day, item in sorted(self._charges[start:end], key=lambda pair: abs(pair[0] - line.day)))

    def billing_day_before(self, line: BankLine) -> date | None:
        """Return the day on which the mail would have it billed, if the payment was posted just after that."""
        told = [item for item in self.evidence if item.day <= line.day] or self.evidence[:1]
        if day := next((item.finding.billing_day for item in reversed(told) if item.finding.billing_day), None):
            due = MONTH.after(line.day, -(line.day.day < day), day)
            return due if 0 <= (line.day - due).days <= MAX_POSTING_DAYS else None
        anchors = (
            item.finding.next_date or item.finding.start or (item.kind is Kind.CHARGE and item.day)
            for item in reversed(told)
        )
        anchor = next(filter(None, anchors), None)
        if not anchor:
            return None
        due = self.period.after(anchor, round((line.day - anchor).days / self.period.days)) if self.period else anchor
        return due if 0 <= (line.day - due).days <= MAX_POSTING_DAYS else None

    def has_receipt(self, line: BankLine, days: int) -> bool:
        bills = self.receipts_before(line, days)
        return any(item.finding.price and is_exactly(item.finding.price, line) for item in bills)

    def expects(self, line: BankLine) -> bool:
        """Whether the mail shows this very payment, or gives its price and its day."""
        # Amounts that differ from bill to bill do not match by chance.
        if self.has_receipt(line, MAX_DAYS_TO_COLLECT if len(self.prices) > 3 else MAX_POSTING_DAYS):
            return True
        return any(is_exactly(price, line) for price in self.prices) and self.billing_day_before(line) is not None


def is_exactly(price: Money, line: BankLine) -> bool:
    if price.currency == line.price.currency or line.price.assumed:
        return price.amount == line.price.amount
    return is_about(price, line)


def is_about(price: Money, line: BankLine) -> bool:
    """Whether the line is for this price, give or take tax and the exchange rate."""
    paid = line.price
    return any(
        each and each.same_price(paid)
        for each in (convert(price, paid.currency), Money(price.amount, paid.currency) if paid.assumed else price)
    )


def with_tax(price: Money, line: BankLine) -> bool:
    net = convert(price, line.price.currency) or price
    return net.currency == line.price.currency and net.amount / MAX_TAX <= line.price.amount <= net.amount * MAX_TAX


def store_plan_of(line: BankLine, vendors: Mapping[str, Vendor]) -> Vendor | None:
    """Return the one plan with a receipt for a line that names only its platform. Several may share a price."""
    if line.debit.payee:
        return None
    billed = [v for v in vendors.values() if line.debit.via in v.platforms and v.has_receipt(line, MAX_POSTING_DAYS)]
    return billed[0] if len(billed) == 1 else None


def vendor_of(lines: Sequence[BankLine], vendors: Mapping[str, Vendor], paid_by_name: Collection[str]) -> Vendor | None:
    """Return the vendor of one payee's payments: by name, else by their amounts and days."""
    debit = lines[-1].debit
    if debit.payee and vendor_named(debit.payee) in vendors:
        return vendors[vendor_named(debit.payee)]
    known = find_service(debit.payee) if debit.payee else None
    named = [vendor for vendor in vendors.values() if debit.payee and _is_named(vendor, lines[-1])]
    # Two names in the catalogue are two services, unless one firm's mail shows the other's payments.
    if len(named) == 1 and not (known and named[0].latest.catalogue_id):
        return named[0]
    prices = {line.price.amount for line in lines}
    possible = named or [v for v in vendors.values() if v.key not in paid_by_name and _may_be(v, lines, prices)]
    scores = {vendor: sum(map(vendor.expects, lines)) for vendor in possible}
    ranked = sorted(scores, key=lambda vendor: (scores[vendor], debit.via in vendor.platforms), reverse=True)
    if not ranked or not scores[ranked[0]]:
        return None
    best, rival = ranked[0], next(iter(ranked[1:]), None)
    is_tied = rival and (scores[rival], debit.via in rival.platforms) == (scores[best], debit.via in best.platforms)
    since = [line for line in lines if line.day >= best.evidence[0].day]
    is_plain = (
        named
        or not debit.payee
        or (len(lines) > 1 and not known)
        or scores[best] > 1
        or (best.period and best.period.is_long)
    )
    return best if is_plain and not is_tied and 2 * scores[best] > len(since) else None


def _may_be(vendor: Vendor, lines: Sequence[BankLine], amounts: set[Decimal]) -> bool:
    """Whether a vendor is worth comparing by day. A store's line can only be for what the store bills."""
    debit = lines[-1].debit
    if debit.via in ("Apple", "Google Play") and vendor.platforms.isdisjoint((debit.via, None)):
        return False
    return any(
        p.amount in amounts or (p.currency != lines[-1].price.currency and is_about(p, lines[-1]))
        for p in vendor.prices
    )


def _is_named(vendor: Vendor, line: BankLine) -> bool:
    """Whether the vendor's name is a run of the line's words, or was cut short, or shares a word and the price."""
    # A one-off's name may be any word, and so one of the bank's own.
    key, words = vendor_key(line.debit.payee), words_of(line.debit.payee if vendor.is_a_shop else line.debit.text)
    shares_a_word = any(len(word) > MIN_NAME_LENGTH and word in words for word in words_of(vendor.latest.service))
    # A contract that has no bills is paid somehow, often under the name of a branch.
    is_unbilled = vendor.evidence[0].kind is Kind.CONTRACT and words_of(vendor.latest.service)[0] in key
    if shares_a_word and (is_unbilled or any(is_exactly(price, line) for price in vendor.prices)):
        return True
    for name in vendor.names_for(line):
        if not name.isascii():
            if (len(name) > 1 and name in "".join(words)) or (len(key) > 2 and name.startswith(key)):
                return True
        elif (len(key) >= 2 * MIN_NAME_LENGTH and name.startswith(key)) or _is_a_run(name, words):
            return True
    return False


def _is_a_run(name: str, words: Sequence[str]) -> bool:
    starts = words[:1] if len(name) < MIN_NAME_LENGTH else words
    return any(
        name == "".join(words[at:end])
        for at, word in enumerate(starts)
        if name.startswith(word)
        for end in range(at + 1, at + 5)
    )
