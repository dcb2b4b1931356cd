"""Groups charges into payments, so that a payment counts once however many mails report it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date

from subsentry.ledger.grouping.evidence import Evidence
from subsentry.model import Charge, Finding, Money
from subsentry.text.names import vendor_key

SAME_PAYMENT_DAYS = 3
MAX_INVOICE_DAYS = 75
MAX_GRACE_DAYS = 7
MAX_COMPARED = 20

Index = dict[str | int | None, list[list[Evidence]]]
"""Groups of copies, by invoice number and by day."""


@dataclass(frozen=True, slots=True)
class Payment:
    copies: tuple[Evidence, ...]
    finding: Finding
    """Everything that the copies say between them."""
    day: date
    taken: date
    """Its place in the billing cycle: the day that it is or was due, if that is later than `day`."""

    @property
    def price(self) -> Money | None:
        return self.finding.price

    @property
    def best(self) -> Evidence:
        """The copy to cite: the vendor's own mail rather than a forward or a platform's notice."""
        return min(
            self.copies,
            key=lambda copy: (copy.posting is not None, copy.source.forwarded, copy.finding.via is not None),
        )

    @property
    def seen_on(self) -> date:
        return min(copy.source.seen_on for copy in self.copies)

    @property
    def is_mailed(self) -> bool:
        return self.copies[0].posting is None

    @property
    def unpaid(self) -> bool:
        return all(copy.finding.due for copy in self.copies)

    @property
    def states_its_cycle(self) -> bool:
        return bool(self.finding.period or self.finding.next_date)

    def as_charge(self) -> Charge:
        return Charge(self.day, self.price, self.best.source, self.finding.invoice)


def payments_in(charges: Sequence[Evidence]) -> list[Payment]:
    """Group one vendor's charges, which must be in order, into payments."""
    groups = _same_payments([charge for charge in charges if not charge.posting])
    by_receipt: dict[str | None, list[list[Evidence]]] = defaultdict(list)
    for group in groups if any(charge.posting for charge in charges) else ():
        for copy in group:
            by_receipt[copy.source.id].append(group)
    for line, receipt in ((charge, charge.posting.receipt) for charge in charges if charge.posting):
        if receipts := by_receipt.get(receipt):
            min(receipts, key=lambda group: not _same_amount(group[0].finding.price, line.finding.price)).append(line)
        else:
            groups.append([line])
    return sorted(map(_payment, groups), key=lambda payment: payment.taken)


def _same_payments(charges: Sequence[Evidence]) -> list[list[Evidence]]:
    lasting = _lasting_numbers(charges)
    # Where one sender numbers every charge, only the number can make two of them one.
    numbered = not lasting and all(c.finding.invoice and c.finding.via == charges[0].finding.via for c in charges)
    candidates = _with_its_number if numbered else _near
    groups: list[list[Evidence]] = []
    index: Index = defaultdict(list)
    for charge in charges:
        if charge.finding.invoice in lasting:
            charge = replace(charge, finding=replace(charge.finding, invoice=None))
        group = next((group for group in candidates(charge, index) if _same_payment(group, charge)), None)
        if group is None:
            groups.append(group := [])
            index[charge.day.toordinal()].append(group)
        group.append(charge)
        if charge.finding.invoice:
            index[charge.finding.invoice].append(group)
        if charge.finding.due:
            index[charge.finding.due.toordinal()].append(group)
    return groups


def _lasting_numbers(charges: Sequence[Evidence]) -> set[str]:
    """Return the numbers quoted month after month. They name the account or the first order, not one invoice."""
    quoted: dict[str, list[date]] = defaultdict(list)
    for charge in charges:
        days = quoted[charge.finding.invoice] if charge.finding.invoice else []
        if not days or (charge.day - days[-1]).days >= 25:
            days.append(charge.day)
    return {number for number, days in quoted.items() if len(days) > 2 or (days[-1] - days[0]).days > MAX_INVOICE_DAYS}


def _with_its_number(charge: Evidence, index: Index) -> list[list[Evidence]]:
    return index.get(charge.finding.invoice, [])[-MAX_COMPARED:]


def _near(charge: Evidence, index: Index) -> Iterator[list[Evidence]]:
    """Yield the groups with the charge's number, then those near it in day and of its amount."""
    # Of a busy vendor's payments on those days, the amount rules out most at a glance.
    yield from _with_its_number(charge, index)
    day, ours = charge.day.toordinal(), charge.finding.price
    for key in range(day - SAME_PAYMENT_DAYS, day + SAME_PAYMENT_DAYS + 1):
        for group in index.get(key, [])[-MAX_COMPARED:]:
            theirs = group[0].finding.price
            if ours is None or theirs is None or ours.amount == theirs.amount:
                yield group


def _same_payment(group: list[Evidence], charge: Evidence) -> bool:
    return all(_could_be_one(copy, charge) for copy in group[:MAX_COMPARED])


def _could_be_one(first: Evidence, second: Evidence) -> bool:
    a, b = first.finding, second.finding
    if first.source.id == second.source.id:
        return False
    # A platform has its own numbers and its own name for the plan, so those only tell within one channel.
    one_channel = a.via == b.via
    named_apart = one_channel and (_differ(a.plan, b.plan) or _differ(a.account, b.account))
    if named_apart and not (a.invoice and a.price == b.price):
        return False
    if a.invoice and a.invoice == b.invoice:
        return True
    return _same_amount(a.price, b.price) and not (one_channel and a.invoice and b.invoice)


def _differ(a: str | None, b: str | None) -> bool:
    return a is not None and b is not None and vendor_key(a) != vendor_key(b)


def _same_amount(a: Money | None, b: Money | None) -> bool:
    if a is None or b is None:
        return True
    return a.amount == b.amount and (a.currency == b.currency or a.assumed or b.assumed)


def _payment(copies: list[Evidence]) -> Payment:
    first, day = copies[0], copies[0].day
    if first.posting:
        return Payment((first,), first.finding, day, first.posting.due or day)
    # The bank's line only fills in what the mail leaves out.
    ranked = sorted(copies, key=lambda copy: copy.posting is None)
    finding = first.finding if len(copies) == 1 else combined([copy.finding for copy in ranked])
    due = None if _is_on_credit(finding) else finding.due or finding.start
    return Payment(tuple(copies), finding, day, max(day, due or day))


def _is_on_credit(invoice: Finding) -> bool:
    """Whether it falls due well into the period that it pays for. Then the date is payment terms, and no renewal."""
    if not (invoice.due and invoice.next_date and invoice.period):
        return False
    return (invoice.due - invoice.period.before(invoice.next_date)).days > MAX_GRACE_DAYS


def combined(findings: Sequence[Finding]) -> Finding:
    """Merge findings, taking each value from the newest that has it."""
    values = {
        field.name: next((value for f in reversed(findings) if (value := getattr(f, field.name)) is not None), None)
        for field in fields(Finding)
    }
    certain = [finding.price for finding in findings if finding.price and not finding.price.assumed]
    values["price"] = certain[-1] if certain else values["price"]
    for flag in ("recurring", "signup", "final"):
        values[flag] = any(getattr(finding, flag) for finding in findings) or values[flag]
    return Finding(**values)  # type: ignore[arg-type]
