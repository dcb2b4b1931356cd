"""Erasing a user who asked for it, and telling them when it is done."""

from contextlib import suppress
from dataclasses import replace

from subsentry.jobs.app import App, Task
from subsentry.jobs.check import user_lease
from subsentry.jobs.ports import Blocked, Rejected
from subsentry.jobs.send import tell
from subsentry.model import _
from subsentry.storage.account import Account

ERASED = _("Everything is erased.")
# Longer than any function may run.
SECONDS_TO_THE_SECOND_PASS = 300


def run_erasure(app: App, account: Account, task: Task) -> None:
    erase(app, account)
    if app.enqueue is None and account.profile.chat is None:
        tell(app, account, ERASED)  # At a terminal.
    if app.enqueue and not task.delay:
        # A mail or a report that was under way may still write. The second pass comes when all such work has ended.
        app.enqueue(replace(task, id=f"{task.id}.again", delay=SECONDS_TO_THE_SECOND_PASS))


def erase(app: App, account: Account) -> None:
    """Erase a user and tell them. The chat is forgotten last, so that a retry still knows where to tell them."""
    with user_lease(account, app.now()):
        app.users.empty(account)
        if account.profile.chat is not None:
            with suppress(Blocked, Rejected):
                tell(app, account, ERASED)
        app.users.forget(account)
