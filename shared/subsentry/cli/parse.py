"""`subsentry parse`."""

import json
import sys
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import click

from subsentry.adapters.llm import llm_from_environment
from subsentry.adapters.runner import runner
from subsentry.cli.context import Context, pass_context, shared_options
from subsentry.cli.public_json import finding_json, payment_json, text_or_null
from subsentry.extraction.llm.ports import LanguageModel, LlmError
from subsentry.jobs.mail.ingest import Reading
from subsentry.jobs.mail.runner import read_item
from subsentry.jobs.mail.second_reader import failure, is_for_the_model, second_reading
from subsentry.model import Finding, Settings, _
from subsentry.reading.document import Unreadable
from subsentry.reading.sources.files import walk
from subsentry.reading.sources.items import Failure, Item

NOT_SHOWN = frozenset({"kind", "catalogue_id", "language", "quotes", "signup", "final", "read_by", "category"})


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each document.")
@click.option("--explain", is_flag=True, help="Show the words that each value was read from.")
@shared_options
@pass_context
def parse(context: Context, files: Sequence[Path], as_json: bool, explain: bool) -> None:
    """Show what each document says, however old. Stores nothing.

    \b
    Examples:
      subsentry parse receipt.eml --explain
      subsentry parse mail/*.eml --json
    """
    settings, partial = context.stored_settings, False
    llm = llm_from_environment() if settings.use_llm else None
    for item in walk(files):
        try:
            readings = [] if isinstance(item, Failure) else read_item(item, settings, runner())
            readings = [_with_model(reading, llm, settings, context) for reading in readings]
            causes = [item.cause] if isinstance(item, Failure) else [p for r in readings for p in r.problems]
        except Unreadable as error:
            readings, causes = [], [error.cause]
        for reading in readings:
            assert isinstance(item, Item)
            if as_json:
                click.echo(json.dumps(_as_json(item.name, reading, explain)))
            else:
                _print(context, item.name, reading, explain)
        for cause in causes:
            context.echo(_("{name}: {cause}", name=item.name, cause=cause), err=True, fg="yellow")
            partial = True
    if partial:
        sys.exit(1)


def _with_model(reading: Reading, llm: LanguageModel | None, settings: Settings, context: Context) -> Reading:
    if llm is None or not is_for_the_model(reading):
        return reading
    try:
        return second_reading(reading, llm, settings, settings.local(context.now()).date())
    except LlmError as error:
        return replace(reading, problems=[*reading.document.problems, failure(error)])


def _as_json(name: str, reading: Reading, explain: bool) -> dict[str, Any]:
    document = reading.document
    return {
        "file": name,
        "from": document.sender,
        "subject": document.subject,
        "date": text_or_null(document.date),
        "forwarded": document.forwarded,
        "unsure": reading.unsure,
        "guesses": list(map(finding_json, reading.doubt.guesses if reading.doubt else ())),
        "payments": reading.export and [payment_json(payment) for payment in reading.export.payments],
        "findings": [finding_json(f) | ({"quotes": dict(f.quotes)} if explain else {}) for f in reading.findings],
    }


def _print(context: Context, name: str, reading: Reading, explain: bool) -> None:
    document = reading.document
    context.echo(name, bold=True)
    forwarded = _("forwarded") if document.forwarded else None
    if heading := [part for part in (document.sender, document.date, document.subject, forwarded) if part]:
        context.echo("  " + " · ".join(map(context.tr, heading)), dim=True)
    for finding in reading.findings:
        _print_finding(context, finding, explain)
    for payment in reading.export.payments if reading.export else ():
        context.echo(f"  {payment.day}  {payment.amount:>10} {payment.currency or '':<3}  {payment.text}")
    if reading.doubt:
        context.echo("  " + context.tr(_("Unsure. The best guess:")), fg="yellow")
        for guess in reading.doubt.guesses:
            _print_finding(context, guess, explain)
    elif not (reading.findings or reading.export):
        context.echo("  " + context.tr(_("Nothing about a subscription was found in it.")))
    context.echo()


def _print_finding(context: Context, finding: Finding, explain: bool) -> None:
    values = [(f.name, getattr(finding, f.name)) for f in fields(finding) if f.name not in NOT_SHOWN]
    for name, value in [("kind", finding.kind), *values]:
        if value is not None:
            quote = finding.quotes.get(name) if explain else None
            shown = str(value).lower() if isinstance(value, bool) else context.tr(value)
            context.echo(f"  {name:<13}{shown:<24}  “{quote}”" if quote else f"  {name:<13}{shown}")
