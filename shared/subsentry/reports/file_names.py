"""File names that are safe on every system, whatever the vendor calls itself."""

import re

from subsentry.model import Source

MAX_SLUG_LENGTH = 40


def slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.lower()))[:MAX_SLUG_LENGTH].strip("-") or "unnamed"


def source_name(source: Source) -> str:
    service = source.findings[0].service if source.findings else source.title
    return f"{source.date or source.seen_on}-{slug(service)}-{source.id[:8]}{source.suffix}"


CHART_NAME = "spending.png"
