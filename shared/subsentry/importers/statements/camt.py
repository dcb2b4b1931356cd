"""Reads ISO 20022 statements: CAMT.053, and the reports and notices that are laid out like it."""

import hashlib
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from xml.etree.ElementTree import Element, fromstring

from subsentry.importers.statements.lines import Export, Outgoing
from subsentry.reading.formats.rows import clean

NAMESPACE = re.compile(rb"<(?:\w+:)?Document[^>]*iso:20022:tech:xsd:camt\.05[234]")


def is_camt(data: bytes) -> bool:
    start = data[:2048].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n\t")
    return start.startswith(b"<") and bool(NAMESPACE.search(start))


def read_camt(data: bytes) -> Export:
    """Read every statement in the file. Raises `SyntaxError`, `ValueError` or `ArithmeticError` if it is damaged."""
    root, days = fromstring(data.lstrip()), []
    payments: list[Outgoing] = []
    for entry in root.iterfind(".//{*}Ntry"):
        if (_text(entry, "Sts/Cd") or _text(entry, "Sts")) in ("BOOK", ""):
            days.append(day := date.fromisoformat((_text(entry, "BookgDt/*") or _text(entry, "ValDt/*"))[:10]))
            payments += _payments(entry, day) if _text(entry, "CdtDbtInd") == "DBIT" else ()
    return Export(hashlib.sha256(_text(root, "*/*/Acct/Id/IBAN").encode()).hexdigest()[:12], days, payments)


def _payments(entry: Element, day: date) -> Iterator[Outgoing]:
    """Yield an entry's payment, or each of a batch that gives their amounts."""
    details = entry.findall("{*}NtryDtls/{*}TxDtls")
    amounts = [
        part.find("{*}Amt") if part.find("{*}Amt") is not None else part.find("*/{*}TxAmt/{*}Amt") for part in details
    ]
    if len(details) < 2 or None in amounts:
        details, amounts = details[:1] or [entry], [entry.find("{*}Amt")]
    for part, amount in zip(details, amounts, strict=True):
        payee = _text(part, "RltdPties/Cdtr/Nm") or _text(part, "RltdPties/Cdtr/Pty/Nm")
        texts = (payee, _text(part, "RmtInf/Ustrd"), _text(part, "AddtlTxInf"), _text(entry, "AddtlNtryInf"))
        is_transfer = _text(entry, "BkTxCd/Domn/Fmly/Cd") == "ICDT"
        if amount is not None:
            yield Outgoing(day, Decimal(amount.text or ""), amount.get("Ccy"), texts, "transfer" if is_transfer else "")


def _text(element: Element, path: str) -> str:
    return clean(element.findtext("/".join(f"{{*}}{name}" for name in path.split("/"))) or "")
