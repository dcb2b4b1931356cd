"""`subsentry list`."""

import json

import click

from subsentry.cli.context import Context, pass_context, shared_options
from subsentry.cli.public_json import row_json
from subsentry.cli.tables import Cell, print_table
from subsentry.i18n.translator import Translator
from subsentry.model import Basis, State, Status, Subscription, _
from subsentry.reports import wording

COLOURS = {Status.WASTE: "red", Status.REVIEW: "yellow", Status.KEEP: "green", Status.LAPSED: "dim"}
STATES = {State.TRIAL: _("Free trial"), State.CANCELLED: _("Cancelled"), State.ENDED: _("Ended")}


@click.command("list")
@click.option("--all", "everything", is_flag=True, help="Add cancelled and ended rows.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON array.")
@shared_options
@pass_context
def list_rows(context: Context, everything: bool, as_json: bool) -> None:
    """Show trials, active and lapsed subscriptions.

    \b
    Examples:
      subsentry list
      subsentry list --all --json
    """
    account = context.account
    ledger, tr = account.ledger(context.now()), context.tr
    rows = ledger.rows if everything else ledger.listed
    if as_json:
        home = context.home.resolve()
        objects = [row_json(row, str(home / account.file_of(row.source)), tr) for row in rows]
        click.echo(json.dumps(objects, indent=2))
    elif rows:
        header = (_("Vendor"), _("Amount"), _("Period"), _("Last charge"), _("Next renewal"), _("Status"))
        print_table([tr(title) for title in header], [_cells(row, tr) for row in rows], right={1})
        if any(row.renewal.basis is Basis.LIKELY for row in rows):
            context.echo(_("~ marks an estimate."), dim=True)
    else:
        context.echo(_("No subscriptions yet. Read some mail with: subsentry scan PATH"))


def _cells(row: Subscription, tr: Translator) -> list[Cell]:
    unknown = (tr(_("UNKNOWN")), "dim")
    estimate = "~" if row.renewal.basis is Basis.LIKELY else ""
    state = STATES.get(row.state) if row.status is Status.KEEP else None
    return [
        (row.name, "bold"),
        tr(row.price) if row.price else unknown,
        tr.cadence(row.period) if row.period else unknown,
        str(row.last_charge or ""),
        f"{estimate}{row.renewal.next}" if row.renewal.next else unknown if row.listed else "",
        (tr(state), "cyan") if state else (tr(wording.STATUSES[row.status]), COLOURS[row.status]),
    ]
