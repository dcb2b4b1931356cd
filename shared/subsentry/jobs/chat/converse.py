"""Handle one Telegram update or one line at the terminal: find the user, ask the bot, store, answer."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from subsentry.bot.commands import guide
from subsentry.bot.conversation import answer, answer_press
from subsentry.bot.intents import Command
from subsentry.bot.memory import Press, Question, Subject
from subsentry.bot.parsing.parser import slash_command
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.i18n.translator import LANGUAGES, translator_for
from subsentry.jobs.app import App, Task
from subsentry.jobs.chat.actions import run_action
from subsentry.jobs.paging import turn_page
from subsentry.jobs.ports import Blocked
from subsentry.jobs.send import apologise, close_question, open_question, send, target_of, tell_of_llm
from subsentry.model import Action, Profile, Reference, TryAgain, Update, _
from subsentry.storage.account import Account
from subsentry.storage.claims import REMEMBERED, once
from subsentry.storage.records import encode

LEASE = timedelta(seconds=40)
# These must work even if the profile is damaged.
MENDING = (Command.DELETE, Command.START)
SUBJECT_LIFE = timedelta(minutes=30)


@dataclass(frozen=True, slots=True)
class Opening:
    """The time and the open question when a message first came, so that it means the same if it comes again.

    Otherwise a “1” that picked a row would answer the question that it led to, and “14 days” would count from tomorrow.
    """

    at: datetime
    question: Question | None = None
    subject: Reference | None = None


def handle(app: App, update: Update, report: Callable[[Exception], None]) -> None:
    """Answer an update once. Groups, and strangers with no invitation, get no data and change nothing.

    Raise only `TryAgain`. Any other fault goes to `report`, since raising it would hold up the chat for ever.
    """
    if update.press:
        app.messenger.acknowledge(update.press)
    try:
        if update.private and (account := _account_for(app, update)):
            name = f"update#{account.user}#{update.id}"
            once(app.users.store, name, app.now(), LEASE, lambda: respond(app, account, update))
    except TryAgain:
        raise
    except Blocked:
        return
    except Exception as error:
        report(error)
        apologise(app, update.chat, update.language)


def _account_for(app: App, update: Update) -> Account | None:
    intent = None if update.press else slash_command(update.text)
    if intent and intent.command in MENDING:
        app.users.mend(update.chat)
    account = app.users.find("chat", update.chat)
    if intent is None or intent.command is not Command.START:
        return account
    account = account or _join(app, update, intent.argument)
    if intent.argument:
        app.users.use_up(intent.argument, update.chat)
    return account


def _join(app: App, update: Update, invitation: str) -> Account | None:
    if update.chat == app.owner_chat:
        account = app.users.join(app.users.owner(), update.chat, app.now())
    else:
        account = app.users.accept(invitation, update.chat, app.now()) if invitation else None
    if account is None:
        reply = Reply(translator_for(update.language))
        reply.say(_("This bot is private. Ask its owner for a new invitation link."))
        app.messenger.send(update.chat, reply.blocks)
    return account


def respond(app: App, account: Account, update: Update) -> None:
    if update.blocked is not None or account.profile.paused:
        account.update(lambda profile: replace(profile, paused=bool(update.blocked)))
    if update.blocked is not None:
        return
    if update.upload:
        run_action(app, account, Task(update.id, account.user, Action.READ, upload=update.upload))
    elif update.press and update.text.startswith(f"{Press.PAGE}:"):
        turn_page(app, account, update)
    else:
        _converse(app, account, update)


def _converse(app: App, account: Account, update: Update) -> None:
    first_start = update.text.startswith("/start") and account.profile.settings.timezone is None
    app_language = update.language if first_start and account.settings.language == "en" else None
    turn = _turn(app, account, update, app_language)
    if update.press:
        verb, _colon, name = update.text.partition(":")
        reply, language = answer_press(turn, verb, target_of(account, name)), None
    else:
        reply, language = answer(turn, update.text)
    if reply.decisions or reply.question != turn.question:
        opening = encode(Opening(turn.now, turn.question, turn.subject))
        account.store.put(account.partition, f"turn#{turn.id}", opening, turn.now + REMEMBERED)
    _save(account, reply)
    if reply.subject:
        account.store.put(account.partition, "subject", encode(Subject(reply.subject, turn.now)), turn.now + REMEMBERED)
    _send(app, account, reply, language or app_language, update.message if reply.in_place else None)
    if reply.action is not Action.ERASE:
        tell_of_llm(app, account)
    if reply.action and (reply.action is not Action.CHART or app.messenger.is_a_phone):
        text = update.text if reply.action in (Action.READ, Action.INTERPRET) else reply.argument
        run_action(app, account, Task(update.id, account.user, reply.action, text=text))
    if turn.question and not reply.question:
        close_question(account)


def _turn(app: App, account: Account, update: Update, language: str | None) -> Turn:
    opening = account.get(Opening, f"turn#{update.id}") or _opening(app, account)
    now, settings = opening.at, account.settings
    return Turn(
        id=update.id,
        now=now,
        profile=account.profile,
        settings=replace(settings, language=language) if language and language in LANGUAGES else settings,
        question=opening.question,
        load=lambda: (account.sources(), account.decisions(), account.statements()),
        quotes_of=account.quotes,
        daily_check_at=datetime.combine(now.date(), app.daily_check_at, UTC) if app.daily_check_at else None,
        subject=opening.subject,
        keyboard=update.keyboard,
        has_llm=app.llm is not None and settings.use_llm,
    )


def _opening(app: App, account: Account) -> Opening:
    subject = account.get(Subject, "subject")
    is_recent = subject and app.now() - subject.at <= SUBJECT_LIFE
    return Opening(app.now(), open_question(app, account), subject.row if subject and is_recent else None)


def _send(app: App, account: Account, reply: Reply, written_in: str | None, replacing: int | None) -> None:
    unsupported = written_in is not None and written_in not in LANGUAGES and not account.profile.told_of_languages
    if unsupported:
        guide.other_language(reply)
    send(app, account, reply, replacing=replacing)
    if unsupported:
        account.update(lambda profile: replace(profile, told_of_languages=True))


def _save(account: Account, reply: Reply) -> None:
    def change(profile: Profile) -> Profile:
        return replace(profile, settings=replace(reply.settings or profile.settings, language=reply.tr.language))

    if change(account.profile) != account.profile:
        account.update(change)
    # Decisions first: an entry whose own decision was lost could never be undone.
    account.add_decisions(reply.decisions)
    for source, raw in reply.typed:
        account.add_source(source, raw)
