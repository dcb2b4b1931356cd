"""`subsentry settings`."""

from collections.abc import Sequence
from dataclasses import replace

import click

from subsentry.bot.parsing.options import OPTIONS, changed, option_named
from subsentry.cli.context import Context, pass_context, shared_options
from subsentry.cli.tables import print_table
from subsentry.model import Refusal, _


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("name", required=False)
@click.argument("value", nargs=-1)
@shared_options
@pass_context
def settings(context: Context, name: str | None, value: Sequence[str]) -> None:
    """Show the settings, or change one. The value `none` restores its default.

    \b
    Examples:
      subsentry settings
      subsentry settings currency EUR
      subsentry settings ignore "Pet Pantry, shop.example"
    """
    account, tr = context.account, context.tr
    if name is None:
        rows = [[key, one.shown(account.settings, tr), tr(one.meaning)] for key, one in OPTIONS.items()]
        print_table([tr(_("Setting")), tr(_("Value")), tr(_("Meaning"))], rows)
        return
    try:
        option = option_named(name)
        if value:
            account.update(lambda profile: replace(profile, settings=changed(profile.settings, name, " ".join(value))))
    except Refusal as refusal:
        raise click.UsageError(tr(refusal.cause)) from None
    context.echo(option.shown(account.settings, tr))
