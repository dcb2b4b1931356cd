"""Reads OFX and QFX. Version 1 is SGML with unclosed tags, and some files that claim version 2 are too."""

import hashlib
import html
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from subsentry.importers.statements.lines import Export, Outgoing
from subsentry.reading.formats.charsets import decode
from subsentry.reading.formats.rows import clean

FIELD = re.compile(r"<([A-Z.]+)>\s*(?:<!\[CDATA\[([^\]]*)|([^<]*))", re.IGNORECASE)


def is_ofx(data: bytes) -> bool:
    start = data[:2048].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n\t").upper()
    return start.startswith((b"OFXHEADER", b"<OFX>")) or (start.startswith(b"<?") and b"<OFX>" in start)


def read_ofx(data: bytes) -> Export:
    """Read every account in the file. Raises `ValueError` or `ArithmeticError` if it is damaged."""
    text, days, payments = decode(data), [], []
    whole = _fields(text)
    for account in re.split(r"(?i)<(?:CC)?STMTRS>", text)[1:]:
        about = _fields(account)
        days += [_day(about[name]) for name in ("DTSTART", "DTEND") if about.get(name)]
        for line in _transactions(account):
            day, amount = _day(line.get("DTUSER") or line["DTPOSTED"]), Decimal(line["TRNAMT"].replace(",", "."))
            days.append(day)
            if amount < 0:
                texts = (line.get("NAME", ""), line.get("MEMO", ""))
                payments.append(Outgoing(day, -amount, about.get("CURDEF") or None, texts, line.get("TRNTYPE", "")))
    return Export(hashlib.sha256(whole.get("ACCTID", "").encode()).hexdigest()[:12], days, payments)


def _transactions(account: str) -> Iterator[dict[str, str]]:
    return (_fields(re.split("(?i)</STMTTRN>", text)[0]) for text in re.split("(?i)<STMTTRN>", account)[1:])


def _fields(text: str) -> dict[str, str]:
    """Return the first value of each tag."""
    found = reversed(FIELD.findall(text))
    return {tag.upper(): clean(html.unescape(quoted or plain)) for tag, quoted, plain in found}


def _day(text: str) -> date:
    return date.fromisoformat(text[:8])
