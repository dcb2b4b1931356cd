"""The header that a mail program copies into the body when it forwards or replies."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import unescape
from itertools import pairwise

from subsentry.reading.document import Row
from subsentry.reading.mail.addresses import BARE
from subsentry.reading.mail.forward_words import fold, vocabulary

DECORATION = " >*|-_=—─:"
RULE = re.compile(r"[-—]{2,}| / ")
MAX_LABEL_LENGTH = 30
MAX_LINE_LENGTH = 2000
MAX_WRAPPED_LINES = 3
MAX_LINES = 40
# Words such as "On", "Il giorno" or "пользователь" stand between the date and the name.
ATTRIBUTION_TIME = re.compile(
    r".*\d[:.]\d\d(?: ?[AP]M)?(?: (?:GMT|UTC)\S*)?,? (?:(?:schrieb|skrev|schreef|heeft|użytkownik|пользователь) )?"
)


@dataclass(slots=True)
class CopiedHeader:
    end: int
    """The first row after it."""
    opener: str | None = None
    """`forwarded` or `quoted`, by the line that opened it, or `wrote` for "On <date>, <sender> wrote:"."""
    fields: dict[str, str] = field(default_factory=dict)
    languages: Sequence[str] = ()


def copied_headers(rows: Sequence[Row], start: int, attributions: bool) -> Iterator[CopiedHeader]:
    labels = vocabulary().fields
    while start < len(rows):
        line = _line(rows[start])
        opener, rest = _opener(line)
        header = None
        if opener:
            header = _read_fields(rows, CopiedHeader(start + 1, opener), rest)
        elif ":" in line and labels.get(_split_label(line)[0]) in ("from", "subject", "date"):
            header = _read_fields(rows, CopiedHeader(start + 1), line)
            header = header if "from" in header.fields else None
        elif attributions:
            header = _attribution(rows, start)
        if header:
            yield header
        start = header.end if header else start + 1


def _line(row: Row) -> str:
    line = "\t".join(row)[:MAX_LINE_LENGTH]
    # QQ Mail leaves entities in its plain text.
    return (unescape(line).replace("\xa0", " ") if "&" in line else line).lstrip("> \t")


def _opener(line: str) -> tuple[str | None, str]:
    """Return the kind of an opening line such as `--- Forwarded message ---`, and the rest of that line."""
    openers = vocabulary().openers
    line = line.replace("\t", " ")
    if not line.startswith(("--", "——")):
        return openers.get(fold(line.strip(DECORATION))) if len(line) < 2 * MAX_LABEL_LENGTH else None, ""
    words, *rest = RULE.split(line.lstrip(DECORATION), maxsplit=1)
    left = "".join(rest).lstrip(DECORATION)
    return openers.get(fold(words.strip(DECORATION))), left if ":" in left else ""


def _split_label(line: str) -> tuple[str, str]:
    label, colon, value = line.partition(":")
    if not colon or len(label) > MAX_LABEL_LENGTH:
        return "", line
    return fold(label.replace("\t", "").strip("*| ")), value.strip("*| \t").replace("\t", " ")


def _labelled(line: str, opened: bool) -> tuple[str, str]:
    """Split a line into label and value. After an opening line, a table's cell border counts as the colon."""
    # NetEase sets its header as a table without colons. Receipts do too, hence the need for an opening line.
    label, value = _split_label(line)
    if label in vocabulary().fields or not opened:
        return label, value
    return _split_label(re.sub(r"\t| \| ", ":", line.strip("| \t"), count=1))


def _unglued(line: str) -> list[str]:
    """Split a line at each label, since Yahoo's plain text runs the whole header together."""
    starts = [match.start() for match in vocabulary().any_label.finditer(line)]
    if len(starts) < 3 or starts[0] != 0:
        return [line]
    return [line[start:end] for start, end in pairwise([*starts, len(line)])]


def _read_fields(rows: Sequence[Row], header: CopiedHeader, first_line: str) -> CopiedHeader:
    """Fill in a header's fields. Rows have no blank lines, so it ends where a field repeats or no label follows."""
    words = vocabulary()
    following = enumerate(map(_line, rows[header.end : header.end + MAX_LINES]), header.end + 1)
    last = ""
    wrapped: list[str] = []
    for end, text in [(header.end, first_line), *following]:
        for line in _unglued(text) if text and "from" not in header.fields else filter(None, [text]):
            label, value = _labelled(line, opened=header.opener is not None and "subject" not in header.fields)
            name = words.fields.get(label)
            if _opener(line)[0] or (name in header.fields and name != "other") or len(wrapped) > MAX_WRAPPED_LINES:
                return header
            if name is None:
                if not header.fields and ":" not in line and line.strip(DECORATION):
                    return header
                wrapped.append(line)
                continue
            if last:
                header.fields[last] = " ".join([header.fields[last], *(part for part in wrapped if ": " not in part)])
            header.fields[name], header.end, last, wrapped = value, end, name, []
            if name == "from":
                header.languages = words.languages[label]
    return header


def _attribution(rows: Sequence[Row], start: int) -> CopiedHeader | None:
    """Read "On <date>, <sender> wrote:", perhaps wrapped. Some programs open a forward as they do a reply."""
    line, end = _line(rows[start]), start + 1
    if not line.endswith(":") and end < len(rows) and ATTRIBUTION_TIME.match(line):
        line, end = f"{line} {_line(rows[end])}", end + 1
    if not line.endswith(":") or not (verb := vocabulary().wrote.search(line)) or not (address := BARE.search(line)):
        return None
    before = line[: address.start()]
    time = ATTRIBUTION_TIME.match(before)
    name = before[time.end() if time else 0 :].rstrip("<( ")
    fields = {"from": f"{name} <{address[0]}>", "date": before + line[address.end() :]}
    return CopiedHeader(end, "wrote", fields, vocabulary().languages[fold(verb[0])])
