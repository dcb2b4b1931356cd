"""The loop of `subsentry serve`, one round at a time: answer what came in, then check whoever is due."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from subsentry.jobs.app import App
from subsentry.jobs.chat.converse import handle
from subsentry.jobs.check import check, is_due
from subsentry.jobs.erase import erase
from subsentry.jobs.faults import damage_in, describe
from subsentry.model import Update
from subsentry.storage.account import Account

RETRY_AFTER = timedelta(minutes=1)

log = logging.getLogger(__name__)


class ServeLoop:
    def __init__(self, app: App) -> None:
        self.app = app
        self._failed_at: dict[str, datetime] = {}

    def answer(self, update: Update) -> None:
        """Handle one update. Raise `TryAgain` when it should be delivered again."""
        handle(self.app, update, lambda error: log.error("A message could not be handled: %s", describe(error)))

    def check_whoever_is_due(self) -> None:
        self._for_everyone(self._check)

    def finish_erasures(self) -> None:
        """Finish erasures that a fault or a kill cut short. Their users are shut out, and cannot ask again."""
        self._for_everyone(self._finish_erasure)

    def _check(self, account: Account) -> None:
        if is_due(account, self.app.now()):
            log.info("Checked user %s: %d alerts.", account.user, check(self.app, account))
        if account.damaged:
            log.error("%s", describe(damage_in(account)))

    def _finish_erasure(self, account: Account) -> None:
        if account.profile.leaving or account.profile.chat is None:
            erase(self.app, account)

    def _for_everyone(self, work: Callable[[Account], None]) -> None:
        """Run `work` for each user. One user's fault never stops another's work, and what failed stays due."""
        now = self.app.now()
        for user in self.app.users.everyone():
            if user in self._failed_at and now < self._failed_at[user] + RETRY_AFTER:
                continue
            try:
                work(self.app.users.account(user))
            except Exception as error:
                self._failed_at[user] = now
                log.error("The work for user %s failed and will be retried: %s", user, describe(error))
