"""Confidentiality markings, from headers, subjects and the top or foot of a file."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from subsentry.reading.document import Row

SENSITIVITIES = {
    "company-confidential": "Confidential",
    "confidential": "Confidential",
    "private": "Private",
    "personal": "Personal",
}
MICROSOFT_FIELD = re.compile(r"MSIP_Label_([\w-]{1,40})_(Name|Enabled)=([^;]*)", re.IGNORECASE)
IDENTIFIER = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}", re.IGNORECASE)
# The ids of Microsoft's ready-made labels, from Personal to General.
UNRESTRICTED_ID = re.compile(r"defa4170-0d19-0005-000[0-4]", re.IGNORECASE)
SEGMENT_END = re.compile(r"[\[\](){}<>【】〔〕《》「」*:|/!]|\s[-–—]\s")
CAPITALS = re.compile(r"\b[A-ZÀ-ÞА-Я]{5,}\b")
MAX_LENGTH = 60
EDGE_ROWS = 3


def sensitivity_label(value: str) -> str | None:
    return SENSITIVITIES.get(value.lower())


def microsoft_label(value: str) -> str | None:
    """Return the marking in `msip_labels`. Organisations label every mail, so Public or General is none."""
    labels: dict[str, dict[str, str]] = {}
    for label_id, field, text in MICROSOFT_FIELD.findall(value):
        labels.setdefault(label_id, {})[field.lower()] = text.strip()
    for label_id, label in labels.items():
        name = label.get("name", "")
        if label.get("enabled", "").lower() == "false" or UNRESTRICTED_ID.match(label_id):
            continue
        if not name or IDENTIFIER.fullmatch(name):
            return "Confidential"
        if re.split(r"[\\/(]| - ", name)[0].strip().casefold() not in _words("unrestricted"):
            return name[:MAX_LENGTH]
    return None


def subject_label(subject: str) -> str | None:
    """Return a marking that is set apart or in capitals in a subject. "Confidential Computing" is a product."""
    markings = _words("markings")
    candidates = SEGMENT_END.split(subject) + CAPITALS.findall(subject)
    return next((markings[key] for text in candidates if (key := text.strip().casefold()) in markings), None)


def file_label(rows: Sequence[Row]) -> str | None:
    """Return a marking that fills a cell at a file's top or foot. A clause on confidential information is none."""
    cells = (cell.strip(" -–—*[]").casefold() for row in (*rows[:EDGE_ROWS], *rows[-EDGE_ROWS:]) for cell in row)
    return next(filter(None, map(_words("markings").get, cells)), None)


@cache
def _words(kind: str) -> dict[str, str]:
    table = tomllib.loads((files(__package__) / "markings.toml").read_text("utf-8"))
    return {word.casefold(): word for word in table[kind]}
