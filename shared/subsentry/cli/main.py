"""The `subsentry` command: its options, its errors, and which module holds each subcommand."""

import errno
import sqlite3
import sys
from importlib import import_module

import click

from subsentry.cli.context import Context, shared_options
from subsentry.model import Refusal, _

# Loaded on use, so that `list` does not wait for the mail parser or for openpyxl.
COMMANDS = {
    "demo": "demo:demo",
    "scan": "scan:scan",
    "report": "report:report",
    "list": "listing:list_rows",
    "parse": "parse:parse",
    "settings": "settings:settings",
    "say": "bot:say",
    "review": "bot:review",
    "statements": "bot:statements",
    "check": "bot:check",
    "serve": "serve:serve",
    "export": "data:export",
    "restore": "data:restore",
    "reread": "data:reread",
    "push": "data:push",
    "deploy": "aws:deploy",
    "doctor": "aws:doctor",
    "remove": "aws:remove",
}
# Here the bot's own replies tell of damage and of erasing.
BOT_COMMANDS = ("say", "review", "statements", "serve")


class Subsentry(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _colon, name = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"subsentry.cli.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        context = ctx.ensure_object(Context)
        try:
            return self._invoke_and_finish(ctx, context)
        except Refusal as refusal:
            context.fail(refusal.cause)
        except sqlite3.Error as error:
            context.fail(_("The store in {folder} cannot be used: {cause}", folder=context.home, cause=error))
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # click ends quietly, as `subsentry list | head` expects.
            context.fail(_("{name}: {cause}", name=error.filename or "subsentry", cause=error.strerror or error))

    def _invoke_and_finish(self, ctx: click.Context, context: Context) -> object:
        try:
            result = super().invoke(ctx)
        finally:
            caveat = context.finish()
            if ctx.invoked_subcommand in BOT_COMMANDS:
                caveat = None
            if caveat:
                context.echo(caveat, err=True, fg="red")
        return ctx.exit(1) if caveat else result


@click.group(cls=Subsentry, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="subsentry")
@shared_options
def subsentry() -> None:
    """Stop surprise charges: read receipts, see what renews when, and get warned in time.

    \b
    Examples:
      subsentry demo
      subsentry scan ~/Downloads/mail.mbox ~/Documents/contracts
      subsentry list

    Exit status: 0 done; 1 done in part or failed, with the cause on stderr; 2 wrong usage.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # A console that lacks Japanese still gets the rest.
    subsentry(prog_name="subsentry")
