"""`subsentry export`, `restore`, `reread` and `push`."""

import os
import sys
from pathlib import Path

import click

from subsentry.adapters.local.folder import errors_naming
from subsentry.adapters.runner import runner
from subsentry.cli.aws import operating, stack_options
from subsentry.cli.context import Context, pass_context, shared_options
from subsentry.jobs import backup
from subsentry.model import Phrase, Refusal, _
from subsentry.storage.account import Account


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@shared_options
@pass_context
def export(context: Context, file: Path | None) -> None:
    """Write all your data, mail included, to a zip file.

    \b
    Example:
      subsentry export ~/Backups/subsentry.zip
    """
    file = file or Path(f"subsentry-{context.account.today(context.now())}.zip")
    file.parent.stat()  # So that an error names a missing folder, and not the hidden file below.
    unfinished = file.with_name(f".{file.name}.part")  # An older export of the same name survives a failure.
    unfinished.unlink(missing_ok=True)  # Only a new file takes the mode.
    try:
        descriptor = os.open(unfinished, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with errors_naming(file), os.fdopen(descriptor, "wb") as stream:
            backup.write_export(context.account, stream)
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)
    context.echo(str(file.resolve()))


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@shared_options
@pass_context
def restore(context: Context, file: Path) -> None:
    """Add an export, from here or from the bot's /export, to your data. Nothing is overwritten.

    \b
    Example:
      subsentry restore ~/Backups/subsentry.zip
    """
    try:
        with file.open("rb") as stream:
            context.echo(_("Records added: {count}", count=backup.restore(context.account, stream)))
    except Refusal as refusal:
        context.fail(_("{name}: {cause}", name=file, cause=refusal.cause))


@click.command()
@click.option("--aws", is_flag=True, help="Do it for every user of the stack, not for this machine.")
@stack_options
@pass_context
def reread(context: Context, aws: bool, stack: str, region: str | None) -> None:
    """Read stored mail again with today's parser and settings. Decisions stay, and nothing past is announced.

    \b
    Examples:
      subsentry reread
      subsentry reread --aws
    """
    from subsentry.cli.llm import report_calls, start_second_reader
    from subsentry.jobs.mail import reread as job
    from subsentry.jobs.mail.second_reader import SecondReader

    failed = []

    def warn(name: str, cause: Phrase) -> None:
        failed.append(name)
        context.echo(_("{name}: {cause}", name=name, cause=cause), err=True, fg="yellow")

    def read_again(account: Account, second: SecondReader | None) -> int:
        changed = job.reread(
            account,
            context.now(),
            lambda source, cause: warn(source.id[:8] if aws else source.title, cause),
            lambda key: warn(key, _("This damaged record cannot be made again, and was set aside.")),
            second,
            runner(),
        )
        report_calls(context, second)
        return changed

    if aws:
        with operating(stack, region) as operator:
            users, changed = operator.users(deployed := operator.working_stack()), 0
            llm = operator.model(model) if (model := deployed.parameters.get("LanguageModel")) else None
            for account in map(users.account, users.everyone()):
                is_told = llm and account.profile.told_of_llm == llm.name
                changed += read_again(account, SecondReader.of(llm, account, context.now) if is_told else None)
    else:
        changed = read_again(context.account, start_second_reader(context))
    context.echo(_("Documents that now read differently: {count}", count=changed))
    if failed:
        sys.exit(1)


@click.command()
@stack_options
@pass_context
def push(context: Context, stack: str, region: str | None) -> None:
    """Copy this machine's mail, decisions and sent marks to the owner's account on AWS. Safe to repeat.

    \b
    Example:
      subsentry scan takeout.zip && subsentry push
    """
    with operating(stack, region) as operator:
        owner = operator.users(operator.working_stack()).owner()
        context.echo(_("Records added: {count}", count=backup.push(context.account, owner)))
