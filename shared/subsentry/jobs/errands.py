"""What the bot asked for and could not do itself. The quick ones are done here, and the slow ones queued."""

from dataclasses import replace

from subsentry.bot import guide
from subsentry.bot.reply import Errand
from subsentry.jobs.account import Account
from subsentry.jobs.app import App, Task
from subsentry.jobs.speak import new_reply, send, tell
from subsentry.jobs.users import INVITATION_LIFE
from subsentry.model.period import Period
from subsentry.model.phrase import _


def run_errand(app: App, account: Account, task: Task) -> None:
    match task.errand:
        case Errand.ADDRESS | Errand.NEW_ADDRESS:
            _address(app, account, renew=task.errand is Errand.NEW_ADDRESS)
        case Errand.CALENDAR | Errand.NEW_LINK if app.base_url:
            _calendar_link(app, account, renew=task.errand is Errand.NEW_LINK)
        case Errand.INVITE:
            _invite(app, account)
        case _ if app.enqueue is None:
            from subsentry.jobs.tasks import run_task  # It loads the mail parser, which most messages never need.

            run_task(app, task)
        case _:
            app.enqueue(task)
            if task.errand is Errand.ERASE:
                _shut_out(account)


def _shut_out(account: Account) -> None:
    """After queueing, so that no crash leaves data that its owner can no longer ask to erase."""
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
    tell(
        app,
        account,
        _("Pass this link on. It works once, for {length}:", length=Period(INVITATION_LIFE.days, "D")),
        link,
    )
