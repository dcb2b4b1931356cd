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
    YEAR,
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
RIDE_ALONG_DAYS = 10
# A question waits for a warning that is no further off than this.
MAX_WAIT_DAYS = 7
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

    @property
    def is_routine(self) -> bool:
        """Whether it is a coming payment of a plan shorter than half a year, at an unchanged price."""
        row = self.row
        if row is None or self.topic not in (Topic.RENEWAL, Topic.BILL) or self.day != row.next_charge:
            return False
        is_dearer = row.rise is not None and row.rise.announced and row.rise.new == row.price
        return not is_dearer and (row.is_short or (self.topic is Topic.BILL and not (row.period or YEAR).is_long))


def due_alerts(ledger: Ledger, marks: Iterable[Mark], profile: Profile) -> list[Alert]:
    """Return today's message. Routine renewals and questions ride along with it, so that there are few messages."""
    marks = list(marks)
    sent: dict[int, list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.row and (row := ledger.find(mark.row)):
            sent[id(row)].append(mark)
    rows = [row for row in ledger.rows if not row.is_bill]
    alerts = [alert for row in rows for alert in _for_row(row, sent[id(row)], ledger)]
    others = (*_unsure_mail(ledger), *_silence(profile, ledger.today))
    alerts += [alert for alert in others if alert.marks[0] not in marks]
    coming = [alert for row in rows for alert in _coming(row, sent[id(row)], ledger.today)]
    if coming and all(map(_can_wait, alerts)):
        return []
    riders = (alert for alert in coming if alert.is_routine and (alert.day - ledger.today).days <= RIDE_ALONG_DAYS)
    return [*alerts, *riders] if alerts else []


def _coming(row: Subscription, sent: Sequence[Mark], today: date) -> Iterator[Alert]:
    """Yield the warning of the row's next payment, if it falls due within the next few days."""
    if (
        row.state is State.ACTIVE
        and row.next_charge
        and 0 < (row.next_charge - today).days - RENEWAL_DAYS <= MAX_WAIT_DAYS
    ):
        topic, schedule = (Topic.BILL, row.bill) if row.bill else (Topic.RENEWAL, row.renewal)
        mark = Mark(topic, row.next_charge, row.reference, RENEWAL_DAYS, schedule.basis is not Basis.STATED)
        if not _is_silenced(row, mark) and not _was_sent(mark, sent, row):
            yield Alert((mark,), row)


def _can_wait(alert: Alert) -> bool:
    is_undated = alert.unsure is not None and lacks_its_date(alert.unsure.guess)
    return alert.topic in (Topic.LAPSED, Topic.QUIET, Topic.UNSURE) and not alert.marks[0].threshold and not is_undated


def _for_row(row: Subscription, sent: Sequence[Mark], ledger: Ledger) -> list[Alert]:
    reached = list(_warnings(row, ledger))
    due = [mark for mark in reached if not _is_silenced(row, mark) and not _stands_confirmed(row, mark)]
    due = [mark for mark in (*due, *_questions(row, ledger.today)) if not _was_sent(mark, sent, row)]
    alerts = [Alert((mark,), row) for mark in due]
    if question := next((mark for mark in due if mark.topic is Topic.QUIET), None):
        # The question stands for the last renewal, of which the first release did not warn for such a plan.
        past = [mark for mark in due if mark.topic is Topic.RENEWAL and mark.day < ledger.today]
        alerts = [Alert((mark, *past) if mark is question else (mark,), row) for mark in due if mark not in past]
    snooze = Mark(Topic.SNOOZE, row.snoozed_on, row.reference) if row.snoozed_on else None
    if snooze is None or snooze.day >= ledger.today or _was_sent(snooze, sent, row):
        return alerts
    if alerts:
        return [replace(alerts[0], marks=(*alerts[0].marks, snooze)), *alerts[1:]]
    again = [mark for mark in reached if mark.day >= snooze.day and not _is_silenced(row, mark)]
    again = again or _ahead_of_time(row, snooze.day, ledger.today)
    return [Alert((min(again, key=lambda mark: mark.day), snooze), row)] if again else []


def _ahead_of_time(row: Subscription, snoozed_on: date, today: date) -> list[Mark]:
    """Return the reminder for a fresh snooze of a row that has reached no threshold yet."""
    if not row.running or not row.renewal.next or (today - snoozed_on).days > MAX_WAIT_DAYS:
        return []
    topic, day = Topic.TRIAL if row.state is State.TRIAL else Topic.RENEWAL, row.renewal.next
    mark = Mark(topic, day, row.reference, (day - today).days, row.renewal.basis is not Basis.STATED)
    return [] if _is_silenced(row, mark) else [mark]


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
    if row.bill:
        bills = reached(Topic.BILL, row.bill.next, [RENEWAL_DAYS])
        yield from (replace(mark, estimate=row.bill.basis is not Basis.STATED) for mark in bills)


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
    if mark.topic in (Topic.TRIAL, Topic.BILL) or row.is_short:
        return True
    renews = row.renewal.stoppable if mark.topic is Topic.DEADLINE else mark.day
    return bool(renews and row.kept_deadline and _near(renews, row.kept_deadline, row))


def _was_sent(due: Mark, sent: Sequence[Mark], row: Subscription) -> bool:
    """Whether this warning was sent. An estimate may move a little and still match; a stated date only once past."""
    moves = due.estimate or due.day == row.renewal.previous
    return any(
        (
            mark.topic is due.topic
            or ({mark.topic, due.topic} == {Topic.RENEWAL, Topic.BILL} and not _is_term_end(due, row))
        )
        and mark.threshold <= due.threshold
        and (mark.day == due.day or ((moves or mark.estimate) and _near(mark.day, due.day, row)))
        for mark in sent
    )


def _is_term_end(mark: Mark, row: Subscription) -> bool:
    return row.in_term and mark.topic is Topic.RENEWAL


def _near(a: date, b: date, row: Subscription) -> bool:
    apart = abs((a - b).days)
    return apart <= 7 and (row.cycle is None or apart < row.cycle.days / 2)


def _questions(row: Subscription, today: date) -> Iterator[Mark]:
    # A row that had lapsed before its last mail was read is asked about in the answer to that mail.
    # The first release took a quiet plan for lapsed, so its user is told that it warns again.
    last = row.sources[-1]
    if row.lapsed_on and not row.unpaid_since and (row.lapsed_on > last.seen_on or (row.running and not last.vetted)):
        yield Mark(Topic.QUIET if row.running else Topic.LAPSED, row.last_evidence, row.reference)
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
