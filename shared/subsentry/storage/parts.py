"""Splits a long list or statement over several records, so that none comes near DynamoDB's 400 KB."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from subsentry.model import Source, Statement

T = TypeVar("T")

MAX_FINDINGS = 40
MAX_DEBITS = 100


def batches(items: Sequence[T], size: int = MAX_FINDINGS) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def part_key(key: str, number: int) -> str:
    return f"{key}.{number:04}" if number else key


def source_parts(source: Source) -> list[Source]:
    """Return a source's records. Only the first counts the parts, and it is written last."""
    first, *others = batches(source.findings) or [()]
    rest = [replace(source, findings=tuple(findings), parts=0) for findings in others]
    return [replace(source, findings=tuple(first), parts=1 + len(others)), *rest]


def joined_sources(records: Iterable[Source]) -> list[Source]:
    """Put sources together from their records, in key order. Parts that a crash or a reread left over are dropped."""
    groups = (list(parts) for _id, parts in groupby(records, key=lambda record: record.id))
    return [
        parts[0]
        if count == 1
        else replace(parts[0], findings=tuple(f for part in parts[:count] for f in part.findings))
        for parts in groups
        if (count := parts[0].parts)
    ]


def joined_statements(records: Iterable[Statement]) -> list[Statement]:
    groups = (list(parts) for _id, parts in groupby(records, key=lambda record: record.id))
    return [replace(parts[0], debits=tuple(debit for part in parts for debit in part.debits)) for parts in groups]
