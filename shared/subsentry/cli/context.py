"""What every command shares: the data folder, the clock, and terminal output."""

import sys
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from subsentry.adapters.local.home import DATABASE, default_home, machine_zone, open_home
from subsentry.adapters.local.sqlite import SqliteStore
from subsentry.i18n.translator import Translator, translator_for
from subsentry.jobs.faults import damage_notice
from subsentry.model import Phrase, Settings, _
from subsentry.storage.account import Account
from subsentry.storage.users import Users

Command = TypeVar("Command", bound=Callable[..., Any])


class Context:
    def __init__(self) -> None:
        self.chosen_home: Path | None = None
        self.fixed_now: datetime | None = None
        self._language = "en"

    @property
    def home(self) -> Path:
        return self.chosen_home or default_home()

    def now(self) -> datetime:
        return self.fixed_now or datetime.now(UTC)

    @cached_property
    def users(self) -> Users:
        return open_home(self.home)

    @cached_property
    def account(self) -> Account:
        account = self.users.owner()
        if account.profile.leaving:  # Its erasure was cut short.
            self._erase(account)
            account = self.users.owner()
        self._language = account.settings.language
        return account

    def finish(self) -> Phrase | None:
        """Tidy the store after a command, and return why its result cannot be relied on, if it cannot."""
        if "account" not in vars(self):
            return None
        self.sweep()
        if self.owner_has_left():
            self._erase(self.users.account(self.account.user))
            return _("Your data was erased while this ran, and so was all that it stored.")
        return damage_notice(self.account) if self.account.damaged else None

    def owner_has_left(self) -> bool:
        """Whether the owner was erased since this command began, perhaps by a bot that another process serves."""
        return not self.users.is_owner(self.account) or self.users.account(self.account.user).profile.leaving

    def sweep(self) -> None:
        if isinstance(self.users.store, SqliteStore):
            self.users.store.sweep(self.now())

    def _erase(self, account: Account) -> None:
        self.users.empty(account)
        self.users.forget(account)

    @property
    def stored_settings(self) -> Settings:
        """Return the owner's settings, or the defaults, without making a store where there is none."""
        return self.account.settings if (self.home / DATABASE).exists() else Settings(machine_zone())

    @property
    def tr(self) -> Translator:
        """Return the owner's translator: English until the store has opened, since that may be what failed."""
        return translator_for(self._language)

    def echo(self, text: Phrase | str = "", *, err: bool = False, **style: Any) -> None:
        clean = self.tr(text)
        click.echo(click.style(clean, **style) if style else clean, err=err)

    def fail(self, cause: Phrase) -> NoReturn:
        self.echo(cause, err=True, fg="red")
        sys.exit(1)


pass_context = click.make_pass_decorator(Context, ensure=True)


def shared_options(command: Command) -> Command:
    """Add `--home` and `--now`, which are accepted before the subcommand and after it."""
    option = partial(click.option, show_envvar=True, callback=_remember, expose_value=False)
    folder = click.Path(file_okay=False, path_type=Path)
    home = option("--home", envvar="SUBSENTRY_HOME", type=folder, help="The data folder; by default the platform's.")
    now = option("--now", envvar="SUBSENTRY_NOW", metavar="INSTANT", help="An ISO instant that replaces the clock.")
    return home(now(command))


def _remember(ctx: click.Context, option: click.Parameter, value: Any) -> None:
    typed = ctx.get_parameter_source(option.name or "") is click.core.ParameterSource.COMMANDLINE
    if value is None or (ctx.parent and not typed):
        return
    context = ctx.ensure_object(Context)
    if option.name == "home":
        context.chosen_home = value.expanduser()
    else:
        context.fixed_now = _instant(value)


def _instant(text: str) -> datetime:
    try:
        instant = datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not an ISO instant such as 2027-01-31T09:00:00Z") from None
    if not 1990 <= instant.year < 2100:
        raise click.BadParameter("the year must be from 1990 to 2099")
    return instant.astimezone(UTC)
