"""`subsentry scan`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from subsentry.cli.context import Context, pass_context, shared_options
from subsentry.cli.report import out_option, write_report
from subsentry.jobs import scan as job
from subsentry.model.phrase import _, _n
from subsentry.reading.files import Failure, Item, total_size, walk

LONG_SCAN_BYTES = 2_000_000


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@out_option
@shared_options
@pass_context
def scan(context: Context, paths: Sequence[Path], out: Path) -> None:
    """Read mail and contracts, then write the report.

    PATHS are files, folders and mailboxes. Scanning the same mail again adds nothing.
    A file that cannot be read is named, the rest is read, and the exit status is 1.

    \b
    Examples:
      subsentry scan receipt.eml contract.pdf
      subsentry scan ~/Downloads/mail.mbox --out ~/Desktop/subscriptions
    """
    scan_and_report(context, paths, out)


def scan_and_report(context: Context, paths: Sequence[Path], out: Path) -> None:
    def report(failure: Failure) -> None:
        context.echo(_("{name}: {cause}", name=failure.name, cause=failure.cause), err=True, fg="yellow")

    tally = job.scan(context.account, _with_progress(context, paths), context.now(), report)
    context.echo(_n("Read {n} document.", "Read {n} documents.", tally.documents), err=True, dim=True)
    write_report(context, out, tally.added)
    if tally.unread:
        sys.exit(1)


def _with_progress(context: Context, paths: Sequence[Path]) -> Iterator[Item | Failure]:
    if not sys.stderr.isatty() or (size := total_size(paths)) < LONG_SCAN_BYTES:
        yield from walk(paths)
        return

    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(context.voice(_("Reading")), total=size)
        for item in walk(paths):
            progress.advance(task, item.size)
            yield item
