"""Wires the core to one machine: SQLite and a folder."""

import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from subsentry.adapters.local.folder import Folder, make_private_folder
from subsentry.adapters.local.sqlite import SqliteStore
from subsentry.adapters.runner import runner
from subsentry.model import Source
from subsentry.storage.account import Account
from subsentry.storage.users import Users

# Every command opens the home, and few need the bot.
if TYPE_CHECKING:
    from subsentry.adapters.telegram import Telegram
    from subsentry.jobs.app import App
    from subsentry.jobs.ports import Messenger

DATABASE = "subsentry.sqlite3"


def default_home() -> Path:
    from platformdirs import user_data_path

    return user_data_path("subsentry", appauthor=False)


def open_home(home: Path, zone: str | None = None) -> Users:
    make_private_folder(home)
    return Users(SqliteStore(home / DATABASE), Folder(home, is_durable=True), zone or machine_zone())


def local_app(users: Users, home: Path, messenger: "Messenger", now: Callable[[], datetime]) -> "App":
    """Build an app whose workbooks link to the files on this machine, since mail never passes through Telegram."""
    from subsentry.adapters.llm import llm_from_environment
    from subsentry.jobs.app import App

    root = home.resolve()

    def links(account: Account) -> Callable[[Source], str]:
        return lambda source: (root / account.file_of(source)).as_uri()

    return App(users, messenger, now, links, llm=llm_from_environment(), runner=runner)


def telegram_from_environment() -> "Telegram | None":
    from subsentry.adapters.telegram import telegram_at

    token = os.environ.get("TELEGRAM_BOT_TOKEN")
    return telegram_at(token) if token else None


def machine_zone() -> str:
    try:
        return ZoneInfo(os.environ.get("TZ", "").lstrip(":") or _system_zone()).key.replace("Etc/UTC", "UTC")
    except (KeyError, OSError, ValueError):
        return "UTC"


def _system_zone() -> str:
    from tzlocal import get_localzone_name

    return get_localzone_name() or "UTC"
