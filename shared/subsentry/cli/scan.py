"""`subsentry scan`."""

import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from subsentry.adapters.workers import Workers
from subsentry.cli.context import Context, pass_context, shared_options
from subsentry.cli.llm import report_calls, start_second_reader
from subsentry.cli.report import out_option, write_report
from subsentry.jobs.mail.scan import Scan
from subsentry.jobs.mail.second_reader import SecondReader
from subsentry.jobs.report import Report
from subsentry.model import _, _n
from subsentry.reading.sources.files import total_size, walk
from subsentry.reading.sources.items import Failure, Item

# IMAP brings the whole bot with it, which a scan of files need not wait for.
if TYPE_CHECKING:
    from subsentry.adapters.imap import Address, TokenCommand

Login = tuple["Address", "str | TokenCommand"]

MIN_BYTES_FOR_PROGRESS = 2_000_000

token_option = click.option(
    "--token-command",
    envvar="SUBSENTRY_IMAP_TOKEN_COMMAND",
    show_envvar=True,
    metavar="COMMAND",
    help="Log in to IMAP with the OAuth token that this command prints, as Outlook requires.",
)


@click.command()
@click.argument("paths", nargs=-1, required=True)
@out_option()
@click.option("--save-drafts", is_flag=True, help="Also put the drafts in the IMAP account's Drafts folder, once.")
@token_option
@shared_options
@pass_context
def scan(context: Context, paths: Sequence[str], out: Path, save_drafts: bool, token_command: str | None) -> None:
    """Read mail, contracts, lists and bank statements, then write the report.

    PATHS are files, folders, mailboxes, archives and IMAP accounts. Scanning the same mail again adds nothing.
    A file that cannot be read is named, the rest is read, and the exit status is 1.

    \b
    Examples:
      subsentry scan receipt.eml contract.pdf subscriptions.csv
      subsentry scan ~/Downloads/takeout.zip --out ~/Desktop/subscriptions
      subsentry scan imaps://you@example.com@imap.example.com --save-drafts
    """
    urls = [path for path in paths if "://" in path and _is_account(path)]
    if save_drafts and not urls:
        raise click.UsageError("--save-drafts needs an imaps:// account among the paths.")
    logins = [login_for(context, url, token_command) for url in urls]
    reading = start_scan(context, start_second_reader(context))
    reading.take(_with_progress(context, [Path(path) for path in paths if path not in urls]))
    for login in logins:
        _scan_account(reading, login)
    report = finish_scan(context, reading, out)
    if save_drafts and report.contents.drafts:
        _save_drafts(context, report, logins[0])
    if reading.unread:
        sys.exit(1)


def _is_account(url: str) -> bool:
    from subsentry.adapters import imap

    return url.lower().startswith(imap.SCHEMES)


def _scan_account(reading: Scan, login: Login) -> None:
    from subsentry.adapters import imap
    from subsentry.jobs.mail.mailbox import scan_mailbox

    try:
        with imap.connect(*login) as mailbox:
            scan_mailbox(reading, mailbox)
    except imap.MailboxError as error:
        reading.fail(str(login[0]), [error.cause])


def _save_drafts(context: Context, report: Report, login: Login) -> None:
    from subsentry.adapters import imap
    from subsentry.jobs.mail.mailbox import save_drafts

    with imap.connect(*login) as mailbox:
        saved = save_drafts(context.account, mailbox, report.contents.drafts, context.now())
    context.echo(_("New drafts in your Drafts folder: {count}", count=saved))


def login_for(context: Context, url: str, token_command: str | None) -> Login:
    from subsentry.adapters import imap

    try:
        address = imap.Address.parse(url)
    except imap.MailboxError as error:
        raise click.UsageError(context.tr(error.cause)) from None
    if token_command:
        return address, imap.TokenCommand(token_command)
    if address.takes_only_oauth:
        context.fail(_("Outlook accepts no password. Pass --token-command, or forward the mail, or scan saved files."))
    password = imap.stored_password(address)
    if password is None and not sys.stdin.isatty():
        context.fail(_("No password for {account}. Set SUBSENTRY_IMAP_PASSWORD.", account=address))
    prompt = context.tr(_("Password for {account}", account=address))
    return address, password or click.prompt(prompt, hide_input=True, err=True)


def start_scan(context: Context, second: SecondReader | None = None) -> Scan:
    def report(failure: Failure) -> None:
        context.echo(_("{name}: {cause}", name=failure.name, cause=failure.cause), err=True, fg="yellow")

    return Scan(context.account, context.now(), report, second, Workers())


def finish_scan(context: Context, reading: Scan, out: Path) -> Report:
    reading.finish()
    context.echo(_n("Read {n} document.", "Read {n} documents.", reading.documents), err=True, dim=True)
    if reading.skipped:
        context.echo(_("Read before, and passed over: {count}", count=reading.skipped), err=True, dim=True)
    report_calls(context, reading.second)
    return write_report(context, out, reading.added)


def _with_progress(context: Context, paths: Sequence[Path]) -> Iterator[Item | Failure]:
    if not sys.stderr.isatty() or (size := total_size(paths)) < MIN_BYTES_FOR_PROGRESS:
        yield from walk(paths)
        return

    from rich.console import Console
    from rich.progress import Progress

    # Drawn from here and not by rich's own thread, because the workers are forked.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as progress:
        task, drawn = progress.add_task(context.tr(_("Reading")), total=size), 0.0
        for item in walk(paths, lambda count: progress.advance(task, count)):
            if time.monotonic() > drawn + 0.1:
                progress.refresh()
                drawn = time.monotonic()
            yield item
