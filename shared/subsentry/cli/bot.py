"""`subsentry say`, `review`, `statements` and `check`."""

import secrets
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import click

from subsentry.adapters.local.home import local_app, telegram_from_environment
from subsentry.adapters.local.terminal import Terminal
from subsentry.cli.context import Context, pass_context, shared_options
from subsentry.jobs import check as job
from subsentry.jobs.chat.converse import respond
from subsentry.jobs.ports import Rejected, Unreachable
from subsentry.jobs.send import chat_of
from subsentry.model import Refusal, Update, _
from subsentry.storage.claims import Busy

OUT = Path("subsentry-report")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("text", nargs=-1, required=True)
@shared_options
@pass_context
def say(context: Context, text: Sequence[str]) -> None:
    """Send the bot one message and print its reply.

    \b
    Examples:
      subsentry say "trial: Netflix, 14 days"
      subsentry say "any upcoming bills?"
      subsentry say /help
    """
    if text[0] in ("/delete", "/start"):  # These must work even if the profile is damaged.
        context.users.mend(None)
    _say(context, " ".join(text))


@click.command()
@click.argument("answer", nargs=-1)
@shared_options
@pass_context
def review(context: Context, answer: Sequence[str]) -> None:
    """Show the mail that Subsentry is unsure of, or answer for one sender.

    An answer also settles later mail of that sort from the sender.

    \b
    Examples:
      subsentry review
      subsentry review Kitewise yes
      subsentry review Kitewise no
      subsentry review Kitewise 14 USD monthly, next 22 January
    """
    _say(context, f"/review {' '.join(answer) or 'all'}")


@click.command()
@click.option("--remove", metavar="NAME", help="Forget a statement, by its file's name or its id.")
@shared_options
@pass_context
def statements(context: Context, remove: str | None) -> None:
    """List the bank statements that `scan` has read, or remove one.

    \b
    Examples:
      subsentry statements
      subsentry statements --remove checking.csv
    """
    if not remove:
        _say(context, "/statements")
        return
    before = len(context.account.statements())
    _say(context, f"/statements remove {remove}")
    if len(context.account.statements()) == before:
        sys.exit(1)


def _say(context: Context, text: str) -> None:
    account, telegram = context.account, telegram_from_environment()
    app = local_app(context.users, context.home, Terminal(OUT, telegram.start_link if telegram else None), context.now)
    # The real clock orders messages that share a replayed one.
    turn = f"say{time.time_ns()}{secrets.token_hex(2)}"
    try:
        respond(app, account, Update(turn, chat_of(account), text=text.encode(errors="replace").decode()))
    except Refusal as refusal:
        context.echo(refusal.cause)


@click.command()
@shared_options
@pass_context
def check(context: Context) -> None:
    """Run the daily check now. Prints HEARTBEAT_OK if nothing is due.

    With TELEGRAM_BOT_TOKEN set, warnings go to the chat that `serve` linked. Without it, printing is delivery:
    a warning that was printed is not sent again.

    \b
    Example, in a crontab:
      0 9 * * * subsentry check | grep -v HEARTBEAT_OK
    """
    account = context.account
    telegram = telegram_from_environment() if job.can_be_warned(account.profile) else None
    app = local_app(context.users, context.home, telegram or Terminal(OUT), context.now)
    try:
        count = job.check(app, account)
    except Busy:
        context.fail(_("Another check is running. Try again in a few minutes."))
    except (Rejected, Unreachable) as error:
        context.fail(_("Telegram: {cause}", cause=error))
    if telegram and account.profile.paused:
        context.fail(_("Telegram: {cause}", cause=_("the bot is blocked")))
    if not count and not account.damaged:
        click.echo(job.QUIET)
    elif count and telegram:
        context.echo(_("Warnings sent on Telegram: {count}", count=count))
