"""Wires the core to one machine: SQLite and a folder."""

import os
from pathlib import Path
from zoneinfo import ZoneInfo

from subsentry.adapters.folder import Folder, make_private_folder
from subsentry.adapters.sqlite import SqliteStore
from subsentry.jobs.users import Users

DATABASE = "subsentry.sqlite3"


def default_home() -> Path:
    from platformdirs import user_data_path

    return user_data_path("subsentry", appauthor=False)


def open_home(home: Path) -> Users:
    make_private_folder(home)
    return Users(SqliteStore(home / DATABASE), Folder(home), machine_zone())


def machine_zone() -> str:
    try:
        return ZoneInfo(os.environ.get("TZ", "").lstrip(":") or _system_zone()).key
    except (KeyError, OSError, ValueError):
        return "UTC"


def _system_zone() -> str:
    from tzlocal import get_localzone_name

    return get_localzone_name() or "UTC"
