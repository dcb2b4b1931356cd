"""The loop of `subsentry serve`, one round at a time: answer what came in, then check whoever is due."""

import logging
from datetime import datetime, timedelta

from subsentry.jobs.app import App
from subsentry.jobs.check import check, is_due
from subsentry.jobs.claims import Busy
from subsentry.jobs.converse import apologise, handle
from subsentry.jobs.ports import Unreachable
from subsentry.model.message import Update

RETRY_AFTER = timedelta(minutes=1)

log = logging.getLogger(__name__)


class Guard:
    def __init__(self, app: App) -> None:
        self.app = app
        self._failed_at: dict[str, datetime] = {}

    def answer(self, update: Update) -> None:
        """Raises `Busy` or `Unreachable` when the update should come again."""
        try:
            handle(self.app, update)
        except (Busy, Unreachable):
            raise
        except Exception as error:
            log.error("A message could not be handled: %s", describe(error))
            apologise(self.app, update)

    def check_whoever_is_due(self) -> None:
        """One user's fault never stops another's check, and a failed check stays due."""
        now = self.app.now()
        for user in self.app.users.everyone():
            if user in self._failed_at and now < self._failed_at[user] + RETRY_AFTER:
                continue
            try:
                if is_due(account := self.app.users.account(user), now):
                    log.info("Checked user %s: %d alerts.", user, check(self.app, account))
            except Exception as error:
                self._failed_at[user] = now
                log.error("The check of user %s failed and will be retried: %s", user, describe(error))


def describe(error: BaseException) -> str:
    """Its type and where it was raised. Its text is left out, because it may quote mail."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    place = f" in {trace.tb_frame.f_globals.get('__name__')}, line {trace.tb_lineno}" if trace else ""
    return f"{type(error).__name__}{place}"
