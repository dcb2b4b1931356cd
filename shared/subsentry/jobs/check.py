"""The daily check: take the lease, read, subtract what was sent, send, and only then mark."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime, timedelta

from subsentry.bot.messages.warnings import Warnings
from subsentry.jobs.app import App
from subsentry.jobs.ports import Blocked
from subsentry.jobs.send import new_reply, send
from subsentry.ledger.alerts import due_alerts
from subsentry.ledger.build import Ledger
from subsentry.model import Block, Profile, Topic
from subsentry.storage.account import Account
from subsentry.storage.claims import Claim, lease

QUIET = "HEARTBEAT_OK"
LEASE = timedelta(minutes=5)


def check(app: App, account: Account) -> int:
    """Send the due alerts and return how many. Raise `Busy` or `Unreachable` when it should be tried again."""
    now = app.now()
    try:
        count = send_alerts(app, account, set(Topic))
    except Blocked:
        account.update(lambda profile: replace(profile, paused=True), create=False)
        return 0
    account.update(lambda profile: replace(profile, last_check=now), create=app.enqueue is None)
    return count


def send_alerts(app: App, account: Account, topics: Collection[Topic], ledger: Ledger | None = None) -> int:
    with user_lease(account, app.now()):
        ledger = ledger or account.ledger(app.now())
        alerts = [alert for alert in due_alerts(ledger, account.marks(), account.profile) if alert.topic in topics]
        reply = new_reply(account)
        warnings = Warnings(reply, ledger.settings, ledger.today)
        warnings.write(alerts)

        def mark(blocks: Sequence[Block]) -> None:
            carried = warnings.carried
            # From the end, so that what only rode along is not left to go out alone after a crash.
            account.add_marks(mark for block in reversed(blocks) if block in carried for mark in carried[block].marks)

        send(app, account, reply, mark)
        return len(alerts)


def user_lease(account: Account, now: datetime) -> AbstractContextManager[Claim]:
    return lease(account.store, f"lease#{account.user}", "claim", now, LEASE)


def users_to_check(app: App) -> list[str]:
    """Return everyone on a daily schedule; on an hourly one, those who are due or whose profile will not open."""

    def wanted(user: str) -> bool:
        try:
            return app.daily_check_at is not None or is_due(app.users.account(user), app.now())
        except Exception:
            return True  # Their own check will fail, where it stops nobody else and sets off the alarm.

    return list(filter(wanted, app.users.everyone()))


def can_be_warned(profile: Profile) -> bool:
    return profile.chat is not None and not profile.paused and not profile.leaving


def is_due(account: Account, now: datetime) -> bool:
    """Whether the user's hour has passed with no check since. In wall-clock time, so a clock change skips no day."""
    settings, last = account.settings, account.profile.last_check
    local = settings.local(now).replace(tzinfo=None)
    hour = local.replace(hour=settings.check_hour, minute=0, second=0, microsecond=0)
    checked = last is not None and last <= now and settings.local(last).replace(tzinfo=None) >= hour
    return can_be_warned(account.profile) and local >= hour and not checked
