"""What `scan` and `reread` say about the language model."""

from subsentry.adapters.llm import llm_from_environment
from subsentry.cli.context import Context
from subsentry.jobs.mail.second_reader import SecondReader
from subsentry.model import _

PROGRESS_EVERY = 20


def start_second_reader(context: Context) -> SecondReader | None:
    """Return the owner's second reader, if there is one, and say where their mail will go."""
    reader = SecondReader.of(llm_from_environment(), context.account, context.now)
    if reader:
        notice = _("Billing mail is also sent to a language model: {name}", name=reader.llm.name)
        context.echo(notice, err=True, dim=True)
        reader.llm.on_call = lambda: _say_count(context, reader) if reader.llm.calls % PROGRESS_EVERY == 0 else None
    return reader


def report_calls(context: Context, reader: SecondReader | None) -> None:
    if reader:
        _say_count(context, reader)
    if reader and reader.cause:
        left = _("Documents read by the rules alone: {count}. Run this again to retry them.", count=reader.failed)
        context.echo(f"{context.tr(reader.cause)} {context.tr(left)}", err=True, fg="yellow")


def _say_count(context: Context, reader: SecondReader) -> None:
    context.echo(_("Calls to the language model: {count}", count=reader.llm.calls), err=True, dim=True)
