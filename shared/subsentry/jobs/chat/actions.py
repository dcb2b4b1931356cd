"""Carry out the actions that the bot asks for. The quick ones are done here, and the slow ones queued."""

from dataclasses import replace

from subsentry.bot.commands import guide
from subsentry.jobs.app import App, Task
from subsentry.jobs.send import new_reply, send, tell
from subsentry.model import Action, Period, _
from subsentry.storage.account import Account
from subsentry.storage.users import INVITATION_LIFE


def run_action(app: App, account: Account, task: Task) -> None:
    match task.action:
        case Action.ADDRESS | Action.NEW_ADDRESS:
            _address(app, account, renew=task.action is Action.NEW_ADDRESS)
        case Action.CALENDAR | Action.NEW_LINK if app.base_url:
            _calendar_link(app, account, renew=task.action is Action.NEW_LINK)
        case Action.INVITE:
            _invite(app, account)
        case _ if app.enqueue is None:
            from subsentry.jobs.chat.tasks import run_task  # It loads the mail parser, which most messages never need.

            run_task(app, task)
        case _:
            app.enqueue(task)
            if task.action is Action.ERASE:
                # After queueing, so that no crash leaves data that its owner can no longer ask to erase.
                account.update(lambda profile: replace(profile, leaving=True), create=False)


def _address(app: App, account: Account, *, renew: bool) -> None:
    address = f"{app.users.token(account, 'address', renew=renew)}@{app.mail_domain}" if app.mail_domain else None
    reply = new_reply(account)
    guide.address(reply, address, account.settings.billing_words)
    send(app, account, reply)


def _calendar_link(app: App, account: Account, *, renew: bool) -> None:
    reply = new_reply(account)
    guide.calendar_link(reply, f"{app.base_url}/calendar/{app.users.token(account, 'link_token', renew=renew)}")
    send(app, account, reply)


def _invite(app: App, account: Account) -> None:
    if not app.users.is_owner(account):
        tell(app, account, _("Only the owner of this bot can invite people."))
        return
    link = app.messenger.start_link(app.users.invite(app.now()))
    life = Period(INVITATION_LIFE.days, "D")
    tell(app, account, _("Pass this link on. It works once, for {length}:", length=life), link)
