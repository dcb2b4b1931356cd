"""The one JSON encoding of everything stored. `docs/storage.md` describes it.

A record is a dataclass's fields and a format version. Fields that hold their default are left out,
so a field can be added without a migration, and a default can never be changed without one.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from subsentry.model.period import Period
from subsentry.model.phrase import Refusal, _

FORMAT = 1

T = TypeVar("T")


class NewerFormat(Refusal):
    """Written by a later release. Nothing may rewrite it."""


class DamagedRecord(Refusal):
    pass


def encode(value: object, over: str | None = None) -> str:
    """`over` is the record being replaced. What a later release added to it is carried across."""
    record = {"format": FORMAT, **_plain(value, load(over) if over else None)}
    return json.dumps(record, separators=(",", ":"), sort_keys=True)


def decode(kind: type[T], text: str) -> T:
    record = load(text)
    try:
        return cast(T, _reader(cast(Any, kind))(record))
    except (ArithmeticError, AttributeError, TypeError, ValueError) as error:
        # The error's own text could quote mail, and this one is logged.
        raise DamagedRecord(_("A stored record is damaged ({kind}).", kind=kind.__name__)) from error


def load(text: str) -> dict[str, Any]:
    try:
        record = json.loads(text)
        newer = record["format"] > FORMAT
    except (KeyError, TypeError, ValueError):
        raise DamagedRecord(_("A stored record is damaged ({kind}).", kind="JSON")) from None
    if newer:
        raise NewerFormat(
            _("This data is in format {found}, from a newer Subsentry. Upgrade to open it.", found=record["format"])
        )
    return cast(dict[str, Any], record)


def _plain(value: object, old: Any = None) -> Any:
    match value:
        case str() | int() | None:
            return value
        case Period() | Decimal():
            return str(value)
        case datetime():
            return value.astimezone(UTC).isoformat()
        case date():
            return value.isoformat()
        case tuple():
            return [_plain(item) for item in value]
        case Mapping():
            return {key: _plain(item) for key, item in value.items()}
    return _plain_fields(value, old if isinstance(old, dict) else {}) if is_dataclass(value) else value


def _plain_fields(value: Any, old: dict[str, Any]) -> dict[str, Any]:
    record = {key: item for key, item in old.items() if key != "format"}
    for name, default in _defaults(value.__class__):
        item, previous = getattr(value, name), record.pop(name, None)
        if (default is MISSING or item != default) and item != {}:
            record[name] = _plain(item, previous)
    return record


@cache
def _defaults(kind: Any) -> tuple[tuple[str, object], ...]:
    return tuple((field.name, field.default) for field in fields(kind))


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    if isinstance(kind, UnionType):
        (inner,) = (_reader(member) for member in get_args(kind) if member is not NoneType)
        return lambda value: None if value is None else inner(value)
    if get_origin(kind) is tuple:
        each = _reader(get_args(kind)[0])
        return lambda values: tuple(map(each, values))
    if get_origin(kind) is Mapping:
        return dict
    if kind is Period:
        return Period.parse
    if kind in (date, datetime):
        return cast(Callable[[Any], Any], kind.fromisoformat)
    if is_dataclass(kind):
        return _dataclass_reader(kind)
    return cast(Callable[[Any], Any], kind) if kind is Decimal or issubclass(kind, Enum) else _checked(kind)


def _dataclass_reader(kind: Any) -> Callable[[Any], Any]:
    readers = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
    return lambda record: kind(**{name: readers[name](value) for name, value in record.items() if name in readers})


def _checked(kind: type) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if not isinstance(value, kind):
            raise TypeError(f"expected {kind.__name__}")
        return value

    return read
