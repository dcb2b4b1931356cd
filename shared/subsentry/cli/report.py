"""`subsentry report`, and the writing of a report to a folder."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote

import click

from subsentry.adapters.local.folder import Folder
from subsentry.cli.context import Context, pass_context, shared_options
from subsentry.jobs.report import CALENDAR_NAME, Report, build_report
from subsentry.model import Source, _
from subsentry.reading.sources.files import OUTPUT_MARKER
from subsentry.reports.file_names import CHART_NAME, source_name
from subsentry.reports.summary import Summary
from subsentry.storage.account import Account

out_option = partial(
    click.option,
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="subsentry-report",
    show_default=True,
    help="Where the workbook, drafts/ and sources/ go.",
)


@click.command()
@out_option()
@shared_options
@pass_context
def report(context: Context, out: Path) -> None:
    """Write the workbook, drafts and summary from what is stored.

    \b
    Example:
      subsentry report --out ~/Desktop/subscriptions
    """
    write_report(context, out)


def write_report(context: Context, out: Path, just_read: Collection[str] = ()) -> Report:
    built = build_report(context.account, context.now(), _link, just_read)
    folder = Folder(out)
    _replace_files(folder, "drafts", built.drafts.items())
    _replace_files(folder, "sources", _sources(context.account, built))
    if built.workbook:
        folder.put(built.workbook_name, built.workbook)
        folder.put(CALENDAR_NAME, built.calendar)
    if built.chart:
        folder.put(CHART_NAME, built.chart)
    _print(context, built.summary)
    if built.workbook:
        context.echo()
        context.echo(_("Workbook: {path}", path=(out / built.workbook_name).resolve()), bold=True)
    return built


def _link(source: Source) -> str:
    """Return a source's relative link, so that the folder can be moved or handed on whole."""
    return f"sources/{quote(source_name(source))}"


def _sources(account: Account, built: Report) -> Iterator[tuple[str, bytes]]:
    for source in built.contents.sources.values() if built.workbook else ():
        if (raw := account.raw(source)) is not None:
            yield source_name(source), raw


def _replace_files(folder: Folder, name: str, files: Iterable[tuple[str, bytes]]) -> None:
    """Write a subfolder's files, and remove drafts that no longer apply. A file that the user edited is left alone.

    The marker file lists what we wrote. It also makes a scan pass the folder over.
    """
    listing = (folder.get(f"{name}/{OUTPUT_MARKER}") or b"").decode(errors="replace")
    earlier = {file: digest for digest, _space, file in (line.partition(" ") for line in listing.splitlines())}
    edited = {file for file, digest in earlier.items() if _digest(folder.get(f"{name}/{file}")) not in (digest, None)}
    written = {file: earlier[file] for file in edited}
    for file, data in files:
        if file not in edited:
            folder.put(f"{name}/{file}", data)
            written[file] = _digest(data) or ""
    # Older workbooks still link to their sources.
    for file in earlier.keys() - written.keys() if name == "drafts" else ():
        folder.delete(f"{name}/{Path(file).name}")
    if written or earlier:
        listing = "".join(f"{digest} {file}\n" for file, digest in written.items())
        folder.put(f"{name}/{OUTPUT_MARKER}", listing.encode())


def _digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _print(context: Context, summary: Summary) -> None:
    for alert in summary.alerts:
        context.echo(alert, fg="red", bold=True)
    for section in summary.sections:
        context.echo(section.heading, bold=True)
        for name, text in section.items:
            context.echo(f"  • {name} — {text}")
        context.echo()
    for note in summary.notes:
        context.echo(note)
