"""`subsentry serve`."""

import logging
import signal
import time
from threading import Event

import click

from subsentry.adapters import imap
from subsentry.adapters.local.home import local_app
from subsentry.adapters.runner import runner
from subsentry.adapters.telegram import Telegram, parse_update, telegram_at
from subsentry.bot.commands.guide import menus
from subsentry.cli.context import Context, pass_context, shared_options
from subsentry.cli.scan import Login, login_for, token_option
from subsentry.jobs.faults import describe
from subsentry.jobs.mail.mailbox import poll_mailbox
from subsentry.jobs.mail.scan import Scan
from subsentry.jobs.ports import Rejected
from subsentry.jobs.serve_loop import ServeLoop
from subsentry.model import Refusal, _

POLL_SECONDS = 25
MAIL_SECONDS = 300
MAX_PAUSE_SECONDS = 60

log = logging.getLogger(__name__)


@click.command()
@click.option(
    "--token",
    envvar="TELEGRAM_BOT_TOKEN",
    show_envvar=True,
    prompt="Bot token from @BotFather",
    hide_input=True,
    help="Asked for if it is not set. As an argument, other users of the machine could see it.",
)
@click.option("--imap", "url", metavar="URL", help="Also watch this mailbox: imaps://user@host.")
@token_option
@shared_options
@pass_context
def serve(context: Context, token: str, url: str | None, token_command: str | None) -> None:
    """Run the bot and the daily check on this machine, with no AWS.

    The first run prints a single-use link that makes you the owner. Each user is checked at their own hour.

    \b
    Example:
      TELEGRAM_BOT_TOKEN=123456:ABC subsentry serve
    """
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        Server(context, telegram_at(token), login_for(context, url, token_command) if url else None).run(Event())
    except Rejected as error:
        context.fail(_("Telegram: {cause}", cause=error))
    except KeyboardInterrupt:
        log.info("Stopped.")


class Server:
    def __init__(self, context: Context, telegram: Telegram, login: Login | None) -> None:
        self.context, self.telegram, self.login = context, telegram, login
        self._mail_due = 0.0
        self.loop = ServeLoop(local_app(context.users, context.home, telegram, context.now))
        self._offset: int | None = None
        self._introduced = False

    def run(self, stop: Event, poll_seconds: int = POLL_SECONDS) -> None:
        """Serve until stopped, or the token is refused, or another program polls the bot. Wait out other faults."""
        pause = 0.0
        while not stop.wait(pause):
            try:
                self.loop.finish_erasures()
                self._introduce()
                self._poll_mailbox()
                self.loop.check_whoever_is_due()
                self._answer_updates(poll_seconds)
                self.context.sweep()
                pause = 0
            except Rejected:
                raise
            except Exception as error:
                pause = min(MAX_PAUSE_SECONDS, 2 * pause or 0.5)
                log.warning("Trying again in %g s: %s", pause, describe(error))

    def _introduce(self) -> None:
        if self._introduced:
            return
        for language, commands in menus().items():
            self.telegram.set_menu(commands, language)
        try:
            self._invite_owner()
        except Refusal as refusal:  # The other users are still served.
            log.error("The owner's data cannot be opened: %s", describe(refusal))
        log.info("Serving as @%s. Ctrl-C stops it.", self.telegram.username())
        self._introduced = True

    def _invite_owner(self) -> None:
        owner = self.context.account
        if owner.profile.chat is None:
            link = self.telegram.start_link(self.context.users.invite(self.context.now(), owner.user))
            self.context.echo(_("Open this link to become the owner. It works once:"))
            self.context.echo(link, bold=True)

    def _poll_mailbox(self) -> None:
        """Read the mailbox if due. A failure must not hold up the warnings; if it lasts, the daily check says so."""
        if self.login is None or time.monotonic() < self._mail_due:
            return
        try:
            if self.context.owner_has_left():
                log.info("The owner's data was erased, so their mailbox is no longer read.")
                self.login = None
                return
            with imap.connect(*self.login) as mailbox:
                owner, now = self.context.users.owner(), self.context.now()
                scan = Scan(owner, now, lambda failure: log.warning("%s was not read.", failure.name), run=runner())
                poll_mailbox(self.loop.app, scan, mailbox)
        except Exception as error:
            cause = error if isinstance(error, imap.MailboxError) else describe(error)
            log.warning("The mailbox was not read: %s", cause)
        self._mail_due = time.monotonic() + MAIL_SECONDS

    def _answer_updates(self, poll_seconds: int) -> None:
        """Poll and answer. The offset moves only after the answer, as Telegram forgets the updates before it."""
        updates = self.telegram.poll(self._offset, poll_seconds)
        if not updates:
            self._offset = None  # After a quiet week, ids start again at a random value.
        for raw in updates:
            if update := parse_update(raw):
                self.loop.answer(update)
            self._offset = raw["update_id"] + 1
