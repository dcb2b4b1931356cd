"""The request for one document: the instructions, the schema of the answer, and the text cut to size."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Any

from subsentry.extraction.llm.ports import LlmError, Picture, Prompt
from subsentry.extraction.rules.page.layout import Page
from subsentry.extraction.rules.page.passage import Passage, Place
from subsentry.model import Kind

# With the instructions and the answer, this fits the 4,096 tokens that Ollama allows by default. In bytes, since a
# Chinese character takes about a token.
MAX_TEXT_BYTES = 6000
MAX_FINDINGS = 40
KINDS = {kind.value: kind for kind in Kind if kind is not Kind.ENTRY} | {"listing": Kind.ENTRY}
PRICES = ("price", "old_price", "next_price")
DATES = ("date", "next_date", "start")
LENGTHS = ("period", "first_term", "term", "notice")


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


_TEXT = {"type": "string"}
_VALUE = {"anyOf": [_object({"value": _TEXT, "quote": _TEXT}), {"type": "null"}]}
_FINDING = {
    "kind": _TEXT | {"enum": list(KINDS)},
    "evidence": _TEXT,
    "service": _TEXT,
    "plan": {"type": ["string", "null"]},
    "recurring": {"type": ["boolean", "null"]},
    **dict.fromkeys((*PRICES, *DATES, *LENGTHS), _VALUE),
}
SCHEMA = _object({"findings": {"type": "array", "items": _object(_FINDING)}})


def prompt_for(page: Page) -> Prompt:
    document = page.document
    if document.is_picture:
        return prompt_of("Read this picture.", Picture(document.raw, document.suffix[1:]))
    sender = " ".join(filter(None, (document.sender_name, document.sender)))
    head = {"From": sender[:200], "Date": page.sent, "Subject": page.subject.text}
    rows = groupby(_most_telling(page.passages[1:]), key=lambda passage: passage.row)
    lines = (
        " | ".join(" ".join(p.text for p in cell) for _n, cell in groupby(row, lambda p: p.column)) for _n, row in rows
    )
    return prompt_of("\n".join([*(f"{name}: {value}" for name, value in head.items() if value), "", *lines]))


def prompt_of(text: str, picture: Picture | None = None) -> Prompt:
    return Prompt(_instructions(), SCHEMA, findings_in, text, picture)


def findings_in(answer: object) -> list[Mapping[str, Any]]:
    """Return the answer's findings, or raise `LlmError` if it does not have the shape that was asked for."""
    findings = answer.get("findings") if isinstance(answer, dict) else None
    if not isinstance(findings, list) or not all(isinstance(f, dict) and str(f.get("kind")) in KINDS for f in findings):
        raise LlmError("its answer did not follow the schema")
    return findings[:MAX_FINDINGS]


def _most_telling(passages: tuple[Passage, ...]) -> list[Passage]:
    """Return as many passages as fit, in their order: the opening, then those with a value or a billing word."""

    def rank(p: Passage) -> tuple[bool, bool, bool]:
        return (
            p.place is Place.OPENING,
            bool(p.amounts or p.dates or p.lengths),
            bool(p.hits) and p.place > Place.FOOTER,
        )

    kept, size = [], 0
    for passage in sorted(passages, key=rank, reverse=True):
        size += len(passage.text.encode()) + 1
        if size > MAX_TEXT_BYTES:
            break
        kept.append(passage)
    return sorted(kept, key=lambda passage: passage.index)


@cache
def _instructions() -> str:
    return (files(__package__) / "instructions.txt").read_text("utf-8")
