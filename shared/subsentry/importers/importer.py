"""Tells what a file of data is, and reads it: a list of subscriptions, or a bank statement."""

from collections.abc import Sequence

from subsentry.importers.lists.importer import Listing, read_list
from subsentry.importers.statements.camt import is_camt, read_camt
from subsentry.importers.statements.columns import layout_of
from subsentry.importers.statements.lines import Export
from subsentry.importers.statements.ofx import is_ofx, read_ofx
from subsentry.importers.statements.table import read_table
from subsentry.model import Settings, _
from subsentry.reading import limits
from subsentry.reading.document import Unreadable, refusing_damage
from subsentry.reading.formats.tables import Line, sheets_in, table_suffix
from subsentry.text.zones import country_of

NO_KNOWN_TABLE = _(
    "It is neither a list of subscriptions (with columns such as Name, Price and Period) "
    "nor a statement (with a date, a description and an amount)."
)
NO_TRANSACTIONS = _("The statement has no transactions.")


def import_file(data: bytes, name: str, settings: Settings) -> Listing | Export | None:
    """Read a list or a statement. Return None for any other kind of file; a table that is neither is `Unreadable`."""
    if is_ofx(data) or is_camt(data):
        limits.check_size(len(data))
        with refusing_damage(_("The statement is damaged.")):
            export = read_ofx(data) if is_ofx(data) else read_camt(data)
        if not export.days:
            raise Unreadable(NO_TRANSACTIONS)
        return export
    suffix = table_suffix(data, name)
    if suffix is None:
        return None
    if suffix != ".txt":
        if found := _from_table(_sheets(data, suffix, settings), settings, is_text=False):
            return found
        raise Unreadable(NO_KNOWN_TABLE)
    # Most text files are no tables, and whatever makes one a bad table leaves it a good text.
    try:
        sheets = _sheets(data, suffix, settings)
    except Unreadable:
        return None
    return _from_table(sheets, settings, is_text=True)


def _sheets(data: bytes, suffix: str, settings: Settings) -> list[list[Line]]:
    sheets: list[list[Line]] = []
    cells = 0
    for lines in sheets_in(data, suffix, country_of(settings.timezone)):
        sheets.append([])
        for line in lines:
            limits.check_cells(cells := cells + len(line.cells))
            sheets[-1].append(line)
    return sheets


def _from_table(sheets: Sequence[Sequence[Line]], settings: Settings, is_text: bool) -> Listing | Export | None:
    found = next(filter(None, map(layout_of, sheets)), None)
    if not (found and found[0].is_a_banks):
        listing = read_list(sheets, settings)
        if listing.findings or (listing.is_a_list and not is_text):
            return listing
    return read_table(*found, settings) if found and (found[0].header or not is_text) else None
