"""What a vendor's silence means. It is evidence only from one that used to write."""

from collections.abc import Iterable
from datetime import date, timedelta

from subsentry.ledger.grouping.evidence import MAX_POSTING_DAYS, Evidence
from subsentry.ledger.grouping.history import History
from subsentry.ledger.subscription.billing import Billing
from subsentry.model import MONTH, STORES, Kind, Period

LAPSE_WITH_NO_PERIOD = Period(13, "M")
ALWAYS_WRITE = STORES | {"PayPal"}
GOING_ON = (Kind.CHARGE, Kind.RENEWAL_NOTICE, Kind.TRIAL, Kind.ENTRY)
MIN_RUN_OF_RECEIPTS = 2
MIN_RUN_OF_REMINDERS = 3
MAX_RECEIPT_DELAY = timedelta(days=7)


def lapses_on(history: History, period: Period | None) -> date:
    """Return the day after two periods have passed with no evidence."""
    evidence = [item for item in history.evidence if item.kind is not Kind.REFUND] or history.evidence
    last = max(evidence[-1].day, (evidence[-1].kind is Kind.TRIAL and evidence[-1].finding.next_date) or date.min)
    return (period.after(last, 2) if period else LAPSE_WITH_NO_PERIOD.after(last)) + timedelta(days=1)


def last_receipts(evidence: Iterable[Evidence]) -> dict[str, date]:
    """Return the day of the last receipt from each platform that mails every charge."""
    receipts = (item for item in evidence if item.kind is Kind.CHARGE and item.finding.via in ALWAYS_WRITE)
    return dict(sorted((item.finding.via or "", item.day) for item in receipts))


def is_quiet(history: History, billing: Billing, platform_last_wrote: date | None) -> bool:
    """Whether it is said to renew by itself, and has never had a run of receipts, as with Netflix or a direct debit.

    `platform_last_wrote` is the last receipt, for anything, of a platform that bills it and mails every charge.
    """
    if billing.period and billing.payments and not billing.payments[-1].is_mailed:
        return True  # Only the bank shows it, and the statements have not gone on.
    has_a_run = sum(payment.is_mailed for payment in billing.payments) >= MIN_RUN_OF_RECEIPTS
    if has_a_run or not billing.period or len(history.of_kind(Kind.RENEWAL_NOTICE)) >= MIN_RUN_OF_REMINDERS:
        return False
    last = history.evidence[-1]
    missed = last.finding.next_date or billing.period.after(last.day)
    if platform_last_wrote and platform_last_wrote > missed + MAX_RECEIPT_DELAY:
        return False
    return any(map(_says_it_renews, history.evidence))


def unpaid_since(history: History, period: Period | None) -> date | None:
    """Return the day of the last payment on a statement, if the statements then cover two due dates without one."""
    last = next((item for item in reversed(history.evidence) if item.posting), None)
    if last is None or last.posting is None or period is None:
        return None
    # Mail that goes on shows that it is now paid from another account.
    goes_on = any(
        item.day > period.after(last.day) - MAX_RECEIPT_DELAY for item in history.evidence if item.kind in GOING_ON
    )
    is_covered = last.posting.covered_until >= period.after(last.day, 2) + timedelta(days=MAX_POSTING_DAYS)
    return last.day if is_covered and not goes_on else None


def _says_it_renews(item: Evidence) -> bool:
    finding = item.finding
    if item.kind is Kind.TRIAL:
        return not item.typed and bool(finding.price or finding.auto_renews)
    is_notice = item.kind in (Kind.PRICE_CHANGE, Kind.RENEWAL_NOTICE, Kind.CONTRACT)
    # A well-known monthly plan that writes once, as Spotify does, goes on until it is cancelled.
    is_known = finding.catalogue_id and finding.recurring and finding.period == MONTH and not finding.via
    return is_notice or bool(
        is_known or finding.auto_renews or finding.billing_day or finding.signup or finding.next_price
    )
