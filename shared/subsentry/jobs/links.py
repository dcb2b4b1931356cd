"""What a user's link token opens: their calendar, and their sources as inert text."""

import re
from collections.abc import Callable
from itertools import chain, islice
from typing import TYPE_CHECKING

from subsentry.i18n.translator import writable
from subsentry.jobs.app import App
from subsentry.model import Source
from subsentry.storage.account import Account
from subsentry.storage.users import Users

if TYPE_CHECKING:
    from subsentry.ledger.build import Ledger

# Lambda's answer may be 6 MB, and JSON spends up to 12 bytes on a character.
MAX_TEXT_LENGTH = 400_000
MAX_ROWS = 5000


def source_links(users: Users, base_url: str, account: Account) -> Callable[[Source], str]:
    """Return a maker of source links. Presigned URLs would expire within hours, with the role's credentials."""
    token = users.token(account, "link_token")
    return lambda source: f"{base_url}/source/{token}/{source.id}"


def calendar_at(app: App, token: str) -> bytes | None:
    from subsentry.jobs.report import calendar_for

    account = app.users.find("link_token", token)
    return calendar_for(account.ledger(app.now()), app.now(), is_feed=True) if account else None


def source_at(app: App, token: str, source_id: str) -> str | None:
    """Return a source as plain text, never the mail's own HTML: that would load trackers and could run scripts."""
    account = app.users.find("link_token", token)
    if account is None or not re.fullmatch("[0-9a-f]{64}", source_id):
        return None
    source = account.source(source_id) or _line_of_a_row(account.ledger(app.now()), source_id)
    raw = account.raw(source) if source else None
    if source is None or raw is None:
        return None
    headers = {"From": source.sender, "Date": source.date, "Subject": source.subject, "Label": source.label}
    lines = [f"{name}: {value}" for name, value in headers.items() if value]
    return writable("\n".join([*lines, *_lines_of(raw, source.suffix)])[:MAX_TEXT_LENGTH]) + "\n"


def _line_of_a_row(ledger: "Ledger", source_id: str) -> Source | None:
    """Find a statement's line. A link opens none but a row's own."""
    return next((source for row in ledger.rows for source in row.sources if source.id == source_id), None)


def _lines_of(raw: bytes, suffix: str) -> list[str]:
    from subsentry.reading import Unreadable, read
    from subsentry.reading.formats.tables import sheets_in

    try:
        if suffix == ".xlsx":
            lines = islice(chain.from_iterable(sheets_in(raw, suffix)), MAX_ROWS)
            return ["", *("    ".join(cell.text for cell in line.cells) for line in lines)]
        document = read(raw, f"source{suffix}")[0]
    except Unreadable:
        return ["", raw[:MAX_TEXT_LENGTH].decode(errors="replace")]
    parts = [("", document.rows), *((f"\n[{one.name}]", one.rows) for one in document.attachments)]
    return [line for title, rows in parts for line in (title, *map("    ".join, rows))]
