"""Adds the bank's payments to each vendor's evidence, and makes vendors of the payees that only the bank knows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from subsentry.catalogue.categories import BILLS
from subsentry.catalogue.services import find_service
from subsentry.ledger.bank.lines import BankLine
from subsentry.ledger.bank.matching import (
    MAX_DAYS_TO_COLLECT,
    Vendor,
    is_about,
    is_exactly,
    store_plan_of,
    vendor_of,
    with_tax,
)
from subsentry.ledger.grouping.cadence import RECENT, cadence_of
from subsentry.ledger.grouping.evidence import MAX_POSTING_DAYS, Evidence, Posting, in_order, vendor_named
from subsentry.ledger.grouping.payments import Payment, payments_in
from subsentry.ledger.grouping.series import is_steady, regular_series
from subsentry.model import Finding, Kind


def joined(mail: Mapping[str, list[Evidence]], lines: Sequence[BankLine]) -> dict[str, list[Evidence]]:
    vendors = {key: Vendor(key, evidence) for key, evidence in mail.items() if evidence and lines}
    theirs: dict[Vendor, list[BankLine]] = defaultdict(list)
    result = dict(mail)
    rest = []
    for line in lines:
        if owner := store_plan_of(line, vendors):
            theirs[owner].append(line)
        else:
            rest.append(line)
    payees = _by_payee(rest)
    named = {vendor_named(payee[0].debit.payee) for payee in payees if payee[0].debit.payee}
    for payee in payees:
        if vendor := vendor_of(payee, vendors, named):
            theirs[vendor] += payee
        elif evidence := _recurring(payee):
            key = evidence[0].vendor
            result[key] = in_order([*result.get(key, ()), *evidence])
    for vendor, paid in theirs.items():
        result[vendor.key] = in_order(
            [*result[vendor.key], *_evidence_for(vendor, sorted(paid, key=lambda line: line.day))]
        )
    return result


def _by_payee(lines: Sequence[BankLine]) -> list[list[BankLine]]:
    """Group lines by payee. Where a platform names none, only the amount tells its plans apart."""
    groups: dict[object, list[BankLine]] = defaultdict(list)
    for line in lines:
        debit = line.debit
        groups[vendor_named(debit.payee) if debit.payee else (debit.via, debit.amount)].append(line)
    return list(groups.values())


def _evidence_for(vendor: Vendor, lines: Sequence[BankLine]) -> Iterator[Evidence]:
    """Yield the payments that belong to a vendor's plans: those with a receipt, at a known price, or on a beat."""
    receipts = _receipts_of(vendor, lines)
    regular = {item.source.id for item in _recurring(lines, is_known=not vendor.is_a_shop)}
    for line in lines:
        receipt = receipts.get(line.id)
        known = next((price for price in vendor.prices if is_about(price, line)), None)
        due = vendor.billing_day_before(line)
        is_expected = known or (due and (not vendor.prices or any(with_tax(price, line) for price in vendor.prices)))
        if receipt or line.id in regular or (is_expected and not vendor.is_a_shop):
            # In another currency every payment would look like a change of price.
            price = known if known and known.currency != line.price.currency else line.price
            finding = Finding(
                Kind.CHARGE,
                vendor.latest.service,
                vendor.latest.catalogue_id,
                vendor.latest.via,
                date=line.day,
                price=price,
            )
            finding = replace(
                finding, category=line.debit.category, recurring=True if line.id in regular and not receipt else None
            )
            posting = Posting(line.covered_until, receipt.source.id if receipt else None, due)
            yield Evidence(finding, line.source(finding), line.day, posting=posting)


def _receipts_of(vendor: Vendor, lines: Sequence[BankLine]) -> dict[str, Evidence]:
    """Pair payments with receipts, each at most once: the same amounts first, then the near ones, then bills."""
    pairs: dict[str, Evidence] = {}
    taken: set[int] = set()
    soon = MAX_POSTING_DAYS
    for fits, days in ((is_exactly, soon), (is_about, soon), (with_tax, soon), (is_exactly, MAX_DAYS_TO_COLLECT)):
        for line in (line for line in lines if line.id not in pairs):
            free = (item for item in vendor.receipts_before(line, days) if id(item) not in taken)
            if receipt := next(
                (item for item in free if not item.finding.price or fits(item.finding.price, line)), None
            ):
                pairs[line.id] = receipt
                taken.add(id(receipt))
    return pairs


def _recurring(lines: Sequence[BankLine], is_known: bool = False) -> list[Evidence]:
    """Return a payee's payments if they are regular, and either it is a known service or its price is steady."""
    debit = lines[-1].debit
    if len(lines) < 2:
        return []
    known = find_service(debit.payee) if debit.payee else None
    name = debit.payee or f"{debit.via} {debit.amount}"
    about = Finding(Kind.CHARGE, name, known.id if known else None, debit.via, category=debit.category, recurring=True)
    findings = (replace(about, date=line.day, price=line.price) for line in lines)
    evidence = [
        Evidence(f, line.source(f), line.day, posting=Posting(line.covered_until))
        for line, f in zip(lines, findings, strict=True)
    ]
    is_known = is_known or known is not None or debit.category in BILLS
    series = [each for each in regular_series(payments_in(evidence)) if _is_a_plan(each, len(lines), is_known)]
    return [item for each in series for item in _on_their_billing_day(each)]


def _is_a_plan(series: Sequence[Payment], all_payments: int, is_known: bool) -> bool:
    """Whether a regular series is more than chance: among a shop's many payments, two may fall a period apart."""
    if len(series) > 2:
        return is_known or is_steady(series)
    first, second = series
    if is_known:
        return all_payments <= 4 or first.price == second.price
    return all_payments == 2 and first.price == second.price and abs(first.day.day - second.day.day) <= 3


def _on_their_billing_day(series: Sequence[Payment]) -> Iterator[Evidence]:
    """Give each payment the earliest day that the series is posted on, since the bank posts late and never early."""
    cadence, last = cadence_of(series), series[-1].day
    if cadence is None:
        return
    period = cadence.period
    on_grid = [period.after(last, round((payment.day - last).days / period.days)) for payment in series]
    lags = [(payment.day - day).days for payment, day in zip(series, on_grid, strict=True)]
    earliest = min(lag for lag in lags[-RECENT // 2 :] if lag >= -MAX_POSTING_DAYS)
    for payment, day in zip(series, on_grid, strict=True):
        item, due = payment.copies[0], day + timedelta(days=earliest)
        yield (
            replace(item, posting=replace(item.posting, due=due))
            if item.posting and 0 <= (item.day - due).days <= MAX_POSTING_DAYS
            else item
        )
