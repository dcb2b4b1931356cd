"""`subsentry demo`."""

import tempfile
from pathlib import Path

import click

from subsentry.adapters.demo.mailbox import write_demo_mailbox
from subsentry.adapters.demo.statement import write_demo_statement
from subsentry.cli.context import Context, pass_context, shared_options
from subsentry.cli.report import out_option
from subsentry.cli.scan import finish_scan, start_scan
from subsentry.reading.sources.files import walk


@click.command()
@out_option(default="subsentry-demo")
@shared_options
@pass_context
def demo(context: Context, out: Path) -> None:
    """Do the whole job on a sample mailbox and bank statement, apart from your own data.

    Both are model-written and dated from today. They go through the same code as a real scan.

    \b
    Example:
      subsentry demo
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        context.chosen_home, mailbox = Path(scratch, "home"), Path(scratch, "mail")
        today = context.account.today(context.now())
        write_demo_mailbox(mailbox, today)
        write_demo_statement(mailbox / "statement.csv", today)
        reading = start_scan(context)
        reading.take(walk([mailbox]))
        finish_scan(context, reading, out)
