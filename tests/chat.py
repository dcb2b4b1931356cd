"""Whole conversations with the bot, over HTTP, on a clock that the test sets."""

from dataclasses import replace

from subsentry.adapters.telegram import Telegram, parse_update
from subsentry.jobs.app import App
from subsentry.jobs.chat.converse import handle
from subsentry.jobs.check import check
from tests.evidence import noon


def reraise(error):
    raise error


class Bot:
    def __init__(self, users, server):
        self.server, self.now = server, noon("2026-03-01")
        messenger = Telegram(server.token, server.url, sleep=lambda seconds: None)
        self.app = App(
            users, messenger, lambda: self.now, lambda account: lambda source: f"https://links.example/{source.id}"
        )

    def deliver(self, raw):
        handle(self.app, parse_update(raw), reraise)

    def join(self, number, user=None, language="en"):
        chat = Chat(self, number)
        chat.say(f"/start {self.app.users.invite(self.now, user)}", language=language)
        return chat


class Chat:
    """Each action returns the text of what the bot sent because of it."""

    def __init__(self, bot, number):
        self.bot, self.number, self.server = bot, number, bot.server

    @property
    def account(self):
        return self.bot.app.users.find("chat", self.number)

    @property
    def last(self):
        return self.server.messages(self.number)[-1]

    def rows(self):
        return self.account.ledger(self.bot.now).rows

    def on(self, day):
        self.bot.now = noon(day)
        return self

    def has(self, sources):
        for source in sources:
            self.account.add_source(replace(source, seen_on=self.bot.now.date()), b"raw")
        return self

    def say(self, text, **details):
        return self.after(lambda: self.bot.deliver(self.server.say(self.number, text, **details)))

    def press(self, label):
        return self.after(lambda: self.bot.deliver(self.server.press(self.number, label)))

    def upload(self, name, data):
        return self.after(lambda: self.bot.deliver(self.server.upload(self.number, name, data)))

    def check(self):
        return self.after(lambda: check(self.bot.app, self.account))

    def after(self, action):
        before = len(self.server.shown[self.number])
        action()
        return "\n\n".join(message.text for message in self.server.shown[self.number][before:])
