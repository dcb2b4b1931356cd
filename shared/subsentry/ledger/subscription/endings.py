"""Cancellations: whether one stands, and what was charged after it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime

from subsentry.ledger.grouping.evidence import MAX_POSTING_DAYS, Evidence
from subsentry.ledger.grouping.history import History
from subsentry.ledger.grouping.payments import Payment
from subsentry.ledger.subscription.billing import Billing
from subsentry.ledger.subscription.choices import Choices
from subsentry.model import Kind, Period, Recharge, Verb

REOPENING_KINDS = (Kind.TRIAL, Kind.RENEWAL_NOTICE, Kind.ENTRY, Kind.CONTRACT)


@dataclass(frozen=True, slots=True)
class Cancellation:
    day: date
    effective: date | None = None
    at: datetime | None = None
    """When the user said so. A mail has only its day."""

    def precedes(self, day: date, at: datetime | None = None) -> bool:
        """Whether it came before that time. What the user says on the day of a cancellation mail comes after it."""
        if at is None:
            return day > self.day
        return at > self.at if self.at else day >= self.day


@dataclass(frozen=True, slots=True)
class Ending:
    last: Cancellation | None = None
    stands: bool = False
    recharge: Recharge | None = None
    to_confirm: date | None = None
    effective: date | None = None
    """When a cancellation that stands takes effect, if a mail or the contract says."""


def ending_of(
    history: History,
    billing: Billing,
    choices: Choices,
    notice: Period | None,
    bound_until: Callable[[date], date | None],
) -> Ending:
    """Work out whether a row is cancelled. `bound_until` gives the end of the term that a day's notice could stop."""
    mails = [n for n in history.of_kind(Kind.CANCELLATION, Kind.REFUND) if n.kind is not Kind.REFUND or n.finding.final]
    known = [Cancellation(mail.day, mail.finding.next_date) for mail in mails if _believed(mail)]
    if said := choices.last(Verb.CANCELLED):
        day = said.cancelled_on or said.day
        stated = next((m.finding.next_date for m in reversed(mails) if abs((m.day - day).days) <= 30), None)
        known.append(Cancellation(day, stated, said.at))
    last = max(known, key=lambda one: (one.day, one.at is not None), default=None)
    to_confirm = _to_confirm(mails, last, billing, choices)
    if last is None:
        return Ending(to_confirm=to_confirm)

    effective = last.effective or bound_until(last.day)
    later = (payment for payment in billing.payments if payment.day > last.day)
    unexpected = [payment for payment in later if not _expected(payment, last, effective, notice)]
    # A receipt is asked about when it comes. Of payments that only the bank shows, the latest is the news.
    charged = next((payment for payment in unexpected if payment.is_mailed), unexpected[-1] if unexpected else None)
    notices = [n for n in history.of_kind(*REOPENING_KINDS) if _reopens(n, last)]
    answer = choices.last(Verb.PAYING, Verb.RESUBSCRIBED, Verb.KEEP)
    answered = answer is not None and last.precedes(answer.day, answer.at)
    if not (charged or notices or answered):
        return Ending(last, stands=True, effective=effective)
    signed_up = charged and any(n.kind is not Kind.RENEWAL_NOTICE and n.day <= charged.day for n in notices)
    unexplained = charged and not (answered or signed_up or charged.finding.signup)
    return Ending(last, False, Recharge(last.day, charged.as_charge()) if charged and unexplained else None, to_confirm)


def last_day_of(history: History, choices: Choices) -> date | None:
    """Return the day after which nothing is charged, unless the vendor or the user has since said that it goes on."""
    told = next((item for item in reversed(history.evidence) if item.finding.ends_on), None)
    if told is None or told.finding.ends_on is None:
        return None
    ends, said = told.finding.ends_on, choices.last(Verb.PAYING)
    later = (item for item in history.evidence if item.day > told.day and item.kind in (Kind.CHARGE, *REOPENING_KINDS))
    goes_on = any(
        max(item.day, (item.kind is not Kind.CHARGE and item.finding.next_date) or item.day) > ends for item in later
    )
    return None if goes_on or (said and said.day >= told.day) else ends


def _believed(mail: Evidence) -> bool:
    """Whether a cancellation needs no confirming. What a refund calls cancelled may be an add-on or a duplicate."""
    return mail.kind is Kind.CANCELLATION and mail.source.authentic and not mail.doubtful


def _to_confirm(mails: list[Evidence], last: Cancellation | None, billing: Billing, choices: Choices) -> date | None:
    day = next((mail.day for mail in reversed(mails) if not _believed(mail)), None)
    answer = choices.last(Verb.PAYING, Verb.RESUBSCRIBED, Verb.KEEP)
    settled = day and ((last and last.day >= day) or (answer and answer.day >= day))
    charged_since = day and billing.payments and billing.payments[-1].day > day
    return None if settled or charged_since else day


def _expected(payment: Payment, cancellation: Cancellation, effective: date | None, notice: Period | None) -> bool:
    if payment.finding.signup:
        return False
    if not payment.is_mailed and (payment.day - cancellation.day).days <= MAX_POSTING_DAYS:
        return True
    in_notice = notice is not None and payment.day <= notice.after(cancellation.day)
    return payment.finding.final or in_notice or (effective is not None and payment.day < effective)


def _reopens(notice: Evidence, cancellation: Cancellation) -> bool:
    if notice.kind is Kind.RENEWAL_NOTICE and notice.finding.auto_renews is False:
        return False  # "Your plan expires on Friday" only repeats the cancellation.
    if notice.kind is Kind.CONTRACT and not (notice.finding.date or notice.source.date):
        return False  # An undated contract is as old as its terms, not as its scan.
    return cancellation.precedes(notice.day, notice.source.first_seen if notice.typed else None)
