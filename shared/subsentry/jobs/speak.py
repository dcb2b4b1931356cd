"""Sending a reply, with the records that its buttons and its question need."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from subsentry.bot.memory import Question, Target
from subsentry.bot.reply import Reply
from subsentry.jobs.account import Account
from subsentry.jobs.app import App
from subsentry.jobs.ports import Blocked, Rejected, Unreachable
from subsentry.jobs.records import encode
from subsentry.language.voice import voice_for
from subsentry.model.message import Block
from subsentry.model.phrase import _

BUTTON_LIFE = timedelta(days=400)
QUESTION_DAYS = 3


def new_reply(account: Account) -> Reply:
    return Reply(voice_for(account.settings.language))


def tell(app: App, account: Account, *lines: object) -> None:
    reply = new_reply(account)
    reply.say(*lines)
    send(app, account, reply)


def send(app: App, account: Account, reply: Reply, sent: Callable[[Sequence[Block]], None] | None = None) -> None:
    for name, target in reply.targets.items():
        account.store.put(account.partition, f"button#{name}", encode(target), app.now() + BUTTON_LIFE)
    if reply.blocks:
        app.messenger.send(chat_of(account), reply.blocks, sent)
    # Only now: if sending fails and the message comes again, it must meet the question that it answered.
    if reply.question:
        asked = replace(reply.question, asked_on=account.today(app.now()))
        account.store.put(account.partition, "question", encode(asked), app.now() + timedelta(days=QUESTION_DAYS + 1))


def apologise(app: App, chat: int, language: str | None) -> None:
    """For a fault of our own, where silence would look like success. It uses no stored data: that may be the fault."""
    reply = Reply(voice_for(language))
    reply.say(_("Something went wrong on my side, and that may not have been saved. Please try again."))
    with suppress(Blocked, Rejected, Unreachable):
        app.messenger.send(chat, reply.blocks)


def chat_of(account: Account) -> int:
    """At a terminal there is no chat, and the number is not used."""
    return account.profile.chat or 0


def open_question(app: App, account: Account) -> Question | None:
    question = account.get(Question, "question")
    fresh = question and question.asked_on and (account.today(app.now()) - question.asked_on).days <= QUESTION_DAYS
    return question if fresh else None


def close_question(account: Account) -> None:
    account.store.delete(account.partition, "question")


def target_of(account: Account, name: str) -> Target | None:
    return account.get(Target, f"button#{name}") if name.isascii() and name.isalnum() else None
