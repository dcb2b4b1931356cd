"""Sending a reply, with the records that its buttons and its question need."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from subsentry.bot.commands.guide import llm_notice
from subsentry.bot.memory import Question, Target
from subsentry.bot.reply import Reply
from subsentry.i18n.translator import translator_for
from subsentry.jobs.app import App
from subsentry.jobs.faults import damage_notice
from subsentry.jobs.paging import send_paged
from subsentry.jobs.ports import Blocked, Rejected, Unreachable
from subsentry.model import Block, _
from subsentry.storage.account import Account
from subsentry.storage.records import encode

BUTTON_LIFE = timedelta(days=400)
MAX_QUESTION_DAYS = 3
DAMAGE_REMINDER_INTERVAL = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Told:
    """A marker that the user has been told of one damaged record."""


def new_reply(account: Account) -> Reply:
    return Reply(translator_for(account.settings.language))


def tell(app: App, account: Account, *lines: object) -> None:
    reply = new_reply(account)
    reply.say(*lines)
    send(app, account, reply)


def tell_of_llm(app: App, account: Account) -> None:
    """Tell a user once that a language model reads their mail, and again if it is another."""
    name = app.llm.name if app.llm and account.settings.use_llm else None
    if name and account.profile.told_of_llm != name:
        tell(app, account, llm_notice(name))
        account.update(lambda profile: replace(profile, told_of_llm=name), create=app.enqueue is None)


def send(
    app: App,
    account: Account,
    reply: Reply,
    sent: Callable[[Sequence[Block]], None] | None = None,
    *,
    replacing: int | None = None,
) -> None:
    for name, target in reply.targets.items():
        account.store.put(account.partition, f"button#{name}", encode(target), app.now() + BUTTON_LIFE)
    untold = _untold_damage(account)
    if untold or (reply.blocks and account.damaged):
        reply.say(["⚠️ ", damage_notice(account)])

    def delivered(blocks: Sequence[Block]) -> None:
        # Not sooner, or an answer meant for the last question would go to one that was never seen.
        # Not after `sent` either: a question that is marked as sent is not asked again.
        if reply.question:
            _ask(app, account, reply.question)
        if sent:
            sent(blocks)

    if reply.blocks:
        send_paged(app, account, reply.blocks, delivered, replacing)
    for key in untold:
        account.store.put(account.partition, f"told#{key}", encode(Told()), app.now() + DAMAGE_REMINDER_INTERVAL)


def send_files(app: App, account: Account, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        app.messenger.send_file(chat_of(account), name, data)
    if account.damaged:
        (reply := new_reply(account)).say(["⚠️ ", damage_notice(account)])
        app.messenger.send(chat_of(account), reply.blocks)


def _ask(app: App, account: Account, question: Question) -> None:
    asked = encode(replace(question, asked_on=account.today(app.now())))
    account.store.put(account.partition, "question", asked, app.now() + timedelta(days=MAX_QUESTION_DAYS + 1))


def _untold_damage(account: Account) -> set[str]:
    """Return the damaged keys not yet reported. They are told even with nothing due, as a lost record may be due."""
    told = account.store.query(account.partition, "told#") if account.damaged else ()
    return account.damaged - {key.removeprefix("told#") for key, _text in told}


def apologise(app: App, chat: int, language: str | None) -> None:
    """Report a fault of ours, where silence would look like success. Use no stored data: that may be the fault."""
    reply = Reply(translator_for(language))
    reply.say(_("Something went wrong on my side, and that may not have been saved. Please try again."))
    with suppress(Blocked, Rejected, Unreachable):
        app.messenger.send(chat, reply.blocks)


def chat_of(account: Account) -> int:
    """Return the account's chat id, or 0 at a terminal, where it is not used."""
    return account.profile.chat or 0


def open_question(app: App, account: Account) -> Question | None:
    question = account.get(Question, "question")
    fresh = question and question.asked_on and (account.today(app.now()) - question.asked_on).days <= MAX_QUESTION_DAYS
    return question if fresh else None


def close_question(account: Account) -> None:
    account.store.delete(account.partition, "question")


def target_of(account: Account, name: str) -> Target | None:
    return account.get(Target, f"button#{name}") if name.isascii() and name.isalnum() else None
