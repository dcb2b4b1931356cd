"""Finds the warnings and questions that are due today and have not been sent.

A warning is due once its threshold is reached, not only on that day, so a missed check delays it and never loses it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from subsentry.ledger.build import Ledger
from subsentry.ledger.doubts import Unsure
from subsentry.model import (
    Basis,
    Channel,
    Kind,
    Mark,
    Profile,
    Reference,
    State,
    Subscription,
    Topic,
    lacks_its_date,
)

TRIAL_DAYS = (5, 2, 0)
RENEWAL_DAYS = 5
DEADLINE_DAYS = (30, 5, 2)
MAX_NEWS_AGE = timedelta(days=30)
MIN_QUIET_DAYS = 30


@dataclass(frozen=True, slots=True)
class Alert:
    marks: tuple[Mark, ...]
    """To store once it is delivered. The first says what it is about."""
    row: Subscription | None = None
    unsure: Unsure | None = None

    @property
    def topic(self) -> Topic:
        return self.marks[0].topic

    @property
    def day(self) -> date:
        return self.marks[0].day


def due_alerts(ledger: Ledger, marks: Iterable[Mark], profile: Profile) -> list[Alert]:
    marks = list(marks)
    sent: dict[int, list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.row and (row := ledger.find(mark.row)):
            sent[id(row)].append(mark)
    alerts = [alert for row in ledger.rows for alert in _for_row(row, sent[id(row)], ledger)]
    others = (*_unsure_mail(ledger), *_silence(profile, ledger.today))
    return alerts + [alert for alert in others if alert.marks[0] not in marks]


def _for_row(row: Subscription, sent: Sequence[Mark], ledger: Ledger) -> list[Alert]:
    reached = list(_warnings(row, ledger))
    due = [mark for mark in reached if not _is_silenced(row, mark) and not _stands_confirmed(row, mark)]
    due = [mark for mark in (*due, *_questions(row, ledger.today)) if not _was_sent(mark, sent, row)]
    alerts = [Alert((mark,), row) for mark in due]
    snooze = Mark(Topic.SNOOZE, row.snoozed_on, row.reference) if row.snoozed_on else None
    if snooze is None or snooze.day >= ledger.today or _was_sent(snooze, sent, row):
        return alerts
    if alerts:
        return [replace(alerts[0], marks=(*alerts[0].marks, snooze)), *alerts[1:]]
    again = [mark for mark in reached if mark.day >= snooze.day and not _is_silenced(row, mark)]
    return [Alert((min(again, key=lambda mark: mark.day), snooze), row)] if again else []


def _warnings(row: Subscription, ledger: Ledger) -> Iterator[Mark]:
    """Yield a mark for the most urgent threshold that each of the row's dates has reached."""
    today, renewal = ledger.today, row.renewal
    estimate = renewal.basis is not Basis.STATED

    def reached(topic: Topic, day: date | None, thresholds: Iterable[int]) -> Iterator[Mark]:
        if day and (passed := [days for days in thresholds if (day - today).days <= days]):
            yield Mark(topic, day, row.reference, min(passed), estimate and topic is not Topic.TRIAL)

    if row.trial and _trial_is_news(row, today):
        yield from reached(Topic.TRIAL, row.trial.ends, TRIAL_DAYS)
    if row.state is not State.ACTIVE:
        return
    if row.needs_notice:
        yield from reached(Topic.DEADLINE, renewal.cancel_by, (*DEADLINE_DAYS, ledger.settings.notice_days))
    early = [ledger.settings.notice_days] if row.is_long and not row.takes_notice else []
    if not (row.trial and renewal.next == row.trial.ends):
        yield from reached(Topic.RENEWAL, renewal.next, [RENEWAL_DAYS, *early])
    yield from reached(Topic.RENEWAL, renewal.previous, [RENEWAL_DAYS])


def _trial_is_news(row: Subscription, today: date) -> bool:
    """Whether to announce the trial's end: not if it was over when we learned of it, or if the user paid early."""
    trial = row.trial
    if trial is None or row.state is State.TRIAL:
        return trial is not None
    paid_early = trial.converted_on is not None and trial.converted_on < trial.ends - timedelta(days=2)
    return row.state is not State.CANCELLED and trial.learned_on <= trial.ends <= today and not paid_early


def _stands_confirmed(row: Subscription, mark: Mark) -> bool:
    """Whether the reply to a typed trial stands for this warning, as the threshold had already been reached."""
    if mark.topic is not Topic.TRIAL or row.trial is None or not row.trial.typed:
        return False
    return (row.trial.ends - row.trial.learned_on).days <= mark.threshold


def _is_silenced(row: Subscription, mark: Mark) -> bool:
    if not row.kept:
        return False
    if mark.topic is Topic.TRIAL or row.is_short:
        return True
    renews = row.renewal.stoppable if mark.topic is Topic.DEADLINE else mark.day
    return bool(renews and row.kept_deadline and _near(renews, row.kept_deadline, row))


def _was_sent(due: Mark, sent: Sequence[Mark], row: Subscription) -> bool:
    """Whether this warning was sent. An estimate may move a little and still match; a stated date only once past."""
    moves = due.estimate or due.day == row.renewal.previous
    return any(
        mark.topic is due.topic
        and mark.threshold <= due.threshold
        and (mark.day == due.day or ((moves or mark.estimate) and _near(mark.day, due.day, row)))
        for mark in sent
    )


def _near(a: date, b: date, row: Subscription) -> bool:
    apart = abs((a - b).days)
    return apart <= 7 and (row.cycle is None or apart < row.cycle.days / 2)


def _questions(row: Subscription, today: date) -> Iterator[Mark]:
    # A row that had lapsed before its last mail was read is asked about in the answer to that mail.
    if row.lapsed_on and row.lapsed_on > row.sources[-1].seen_on:
        yield Mark(Topic.LAPSED, row.last_evidence, row.reference)
    if row.recharge and row.running and row.recharge.charge.day >= row.recharge.charge.source.seen_on - MAX_NEWS_AGE:
        yield Mark(Topic.RECHARGE, row.recharge.charge.day, row.reference)
    if row.running and row.cancellation_to_confirm and row.cancellation_to_confirm >= today - MAX_NEWS_AGE:
        yield Mark(Topic.CANCELLATION, row.cancellation_to_confirm, row.reference)
    trial = row.trial
    if trial and row.kept and trial.learned_on <= trial.ends <= today and not (row.price and row.period):
        yield Mark(Topic.KEPT_TRIAL, trial.ends, row.reference)


def _unsure_mail(ledger: Ledger) -> Iterator[Alert]:
    """Ask about each once, and once more when its date is near. A scan's summary asks, but not for a trial's end."""
    for item in ledger.unsure:
        asked, due = question_mark(item), item.doubt.due
        if due and 0 <= (due - ledger.today).days <= RENEWAL_DAYS:
            yield Alert((Mark(Topic.UNSURE, due, asked.row, RENEWAL_DAYS), asked), unsure=item)
        elif item.source.channel is not Channel.SCAN or asked.topic is Topic.TRIAL_END:
            yield Alert((asked,), unsure=item)


def question_mark(item: Unsure) -> Mark:
    """Return the mark which says that the user has been asked about an unsure mail."""
    topic = Topic.TRIAL_END if item.guess.kind is Kind.TRIAL and lacks_its_date(item.guess) else Topic.UNSURE
    return Mark(topic, item.day, Reference("", "", item.reference.vendor))


def _silence(profile: Profile, today: date) -> Iterator[Alert]:
    quiet = (today - profile.last_mail).days if profile.last_mail else 0
    if profile.last_mail and quiet >= MIN_QUIET_DAYS and quiet > 2 * profile.longest_gap:
        yield Alert((Mark(Topic.SILENCE, profile.last_mail),))
