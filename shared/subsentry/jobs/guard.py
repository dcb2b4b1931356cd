"""The loop of `subsentry serve`, one round at a time: answer what came in, then check whoever is due."""

import logging
from datetime import datetime, timedelta

from subsentry.jobs.app import App
from subsentry.jobs.check import check, is_due
from subsentry.jobs.converse import handle
from subsentry.jobs.faults import describe
from subsentry.model.message import Update

RETRY_AFTER = timedelta(minutes=1)

log = logging.getLogger(__name__)


class Guard:
    def __init__(self, app: App) -> None:
        self.app = app
        self._failed_at: dict[str, datetime] = {}

    def answer(self, update: Update) -> None:
        """Raises `TryAgain` when the update should come again."""
        handle(self.app, update, lambda error: log.error("A message could not be handled: %s", describe(error)))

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
