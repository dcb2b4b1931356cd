"""`subsentry serve` in the test's own process, one round at a time."""

from threading import Event

from subsentry.adapters.telegram import Telegram
from subsentry.cli.context import Context
from subsentry.cli.serve import Server
from tests.chat import Bot
from tests.evidence import noon


class OneRound(Event):
    def wait(self, timeout=None):
        over = self.is_set()
        self.set()
        return over


class Served(Bot):
    def __init__(self, home, telegram, on="2026-03-20", login=None):
        context = Context()
        context.chosen_home, context.fixed_now = home, noon(on)
        self._serve = Server(context, Telegram(telegram.token, telegram.url), login)
        self.server, self.now, self.app = telegram, noon(on), self._serve.loop.app

    def round(self):
        self._serve.run(OneRound(), poll_seconds=0)

    def deliver(self, raw):
        """The update is waiting at Telegram already."""
        self.round()

    def join_as_owner(self):
        owner = self.join(1, self.app.users.owner().user)
        owner.say("UTC")
        return owner
