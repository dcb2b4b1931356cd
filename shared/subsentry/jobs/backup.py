"""All of a user's data as one zip file: their records as stored, and their documents."""

import json
import zipfile
from typing import IO

from subsentry.jobs.account import Account

RECORDS = "records.jsonl"
PORTABLE = ("source#", "quotes#", "decision#", "mark#")


def write_export(account: Account, file: IO[bytes], *, with_sources: bool = True) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(RECORDS, "w") as lines:
            for key, text in account.store.query(account.partition):
                if key == "profile" or key.startswith(PORTABLE):
                    lines.write(json.dumps({"key": key, "record": _without_secrets(key, text)}).encode() + b"\n")
        for path in account.files.list(f"{account.folder}sources/") if with_sources else ():
            if (data := account.files.get(path)) is not None:
                archive.writestr(path.removeprefix(account.folder), data)


def _without_secrets(key: str, text: str) -> object:
    """An export gets passed around, and the address and the link token are credentials."""
    record = json.loads(text)
    return {name: value for name, value in record.items() if key != "profile" or name not in ("address", "link_token")}
