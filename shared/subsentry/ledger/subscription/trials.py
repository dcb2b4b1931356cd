"""A row's free trial: when it ends, and whether it has become a paid plan."""

from dataclasses import dataclass
from datetime import date, timedelta

from subsentry.ledger.grouping.evidence import Evidence
from subsentry.ledger.grouping.history import History
from subsentry.ledger.subscription.billing import Billing
from subsentry.ledger.subscription.choices import Choices
from subsentry.model import Field, Kind, Trial, Verb

MAX_CONVERSION_DELAY = timedelta(days=45)


@dataclass(frozen=True, slots=True)
class TrialState:
    trial: Trial
    paid: bool
    """A payment has come since it began."""
    outlived: bool
    """The user kept it, or later mail shows a paid plan though no receipt came."""


def trial_of(history: History, billing: Billing, choices: Choices) -> TrialState | None:
    dated = [(notice, end) for notice in history.of_kind(Kind.TRIAL) if (end := notice.finding.next_date)]
    if not dated:
        return None
    notice, stated = dated[-1]
    start = min(notice.day, stated - timedelta(days=2))
    paid = next((payment.day for payment in billing.payments if payment.day >= start), None)
    fixed = choices.fix(Field.NEXT)
    corrected = choices.fixed(Field.NEXT, date) if fixed and not paid and fixed.day <= stated else None
    ends, alike = corrected or stated, [other for other, end in dated if end == stated]
    learned_on = fixed.day if fixed and corrected else min(other.source.seen_on for other in alike)
    converted = paid if paid and paid <= ends + MAX_CONVERSION_DELAY else None
    trial = Trial(ends, any(other.typed for other in alike), learned_on, converted)
    return TrialState(trial, paid is not None, _is_outlived(trial, notice, history, choices))


def _is_outlived(trial: Trial, notice: Evidence, history: History, choices: Choices) -> bool:
    said = choices.last(Verb.KEEP, Verb.PAYING, Verb.RESUBSCRIBED)
    later = history.of_kind(Kind.RENEWAL_NOTICE, Kind.ENTRY, Kind.PRICE_CHANGE, Kind.CONTRACT)
    moved_on = any(
        other.order > notice.order and (other.finding.next_date or other.day) > trial.ends for other in later
    )
    return moved_on or (said is not None and said.day >= min(notice.day, trial.learned_on))
