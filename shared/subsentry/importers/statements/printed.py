"""Recognises a statement that was printed to PDF, whose lines must reach no reader of mail."""

import re
from collections.abc import Sequence

from subsentry.importers.statements.words import meanings_in
from subsentry.model import _
from subsentry.reading.document import Row

WHAT_TO_EXPORT = _("It looks like a bank statement. Export it from your bank as CSV, Excel, OFX or CAMT.053 instead.")
MIN_LINES = 5
DATED_AMOUNT = re.compile(r"(?:\d\d?[./ -](?:\d\d?|[^\W\d]{3})|[^\W\d]{3} \d\d?\b|20\d\d[./年-]\d).*\d[.,]\d\d")


def is_printed_statement(rows: Sequence[Row]) -> bool:
    lines = [" ".join(row)[:300] for row in rows]
    is_listing = sum(bool(DATED_AMOUNT.match(line)) for line in lines) >= MIN_LINES
    return is_listing and any(meanings_in(line, "printed") for line in lines)
