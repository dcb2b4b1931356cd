"""The one JSON encoding of everything stored. `docs/storage.md` describes it.

A record is a dataclass's fields and a format version. Fields that hold their default are left out,
so a field can be added without a migration, and a default can never be changed without one.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from subsentry.model import Decision, Field, Fix, Money, Period, Refusal, Verb, _

FORMAT = 1
FIX_READERS: dict[Field, Callable[[str], Any]] = {
    **dict.fromkeys(Field, str),
    **dict.fromkeys((Field.PERIOD, Field.NOTICE, Field.TERM), Period.parse),
    Field.PRICE: lambda text: Money(Decimal(text.partition(" ")[0]), text.partition(" ")[2]),
    Field.NEXT: date.fromisoformat,
}

T = TypeVar("T")


class NewerFormat(Refusal):
    """A record was written by a later release. Nothing may rewrite it."""


class DamagedRecord(Refusal):
    pass


def encode(value: object, over: str | None = None) -> str:
    """Return a record's JSON. Fields that a later release added to `over`, the record it replaces, are kept."""
    if isinstance(value, Decision):
        record = _plain(replace(value, fix=None, cancelled_on=None, undoes=None)) | _decision_value(value)
    else:
        record = _plain(value, load(over) if over else None)
    return json.dumps(record | {"format": FORMAT}, separators=(",", ":"), sort_keys=True)


def decode(kind: type[T], text: str) -> T:
    record = load(text)
    try:
        value = _reader(cast(Any, kind))(record)
        return cast(T, _with_value(value, record) if kind is Decision else value)
    except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError) as error:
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


def _decision_value(decision: Decision) -> dict[str, str]:
    """Write a fix, a cancellation's day or an undone turn as the stored `field` and `value`, which are text."""
    value = decision.fix.value if decision.fix else decision.cancelled_on or decision.undoes
    text = f"{value.amount} {value.currency}" if isinstance(value, Money) else str(value or "")
    return ({"field": decision.fix.field} if decision.fix else {}) | ({"value": text} if text else {})


def _with_value(decision: Decision, record: dict[str, Any]) -> Decision:
    text = record.get("value")
    if decision.verb is Verb.FIX:
        field = Field(record["field"])
        return replace(decision, fix=Fix(field, FIX_READERS[field](text) if text else None))
    if decision.verb is Verb.CANCELLED and text:
        return replace(decision, cancelled_on=date.fromisoformat(text))
    return replace(decision, undoes=str(text)) if decision.verb is Verb.UNDO else decision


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
        case tuple() | list():
            return [_plain(item) for item in value]
        case Mapping():
            return {key: _plain(item) for key, item in value.items()}
    return _plain_fields(value, old if isinstance(old, dict) else {}) if is_dataclass(value) else value


def _plain_fields(value: Any, old: dict[str, Any]) -> dict[str, Any]:
    record = {key: item for key, item in old.items() if key != "format"}
    for key, field in _fields_by_key(value.__class__).items():
        item, previous = getattr(value, field.name), record.pop(key, None)
        if (field.default is MISSING or item != field.default) and item != {}:
            record[key] = _plain(item, previous)
    return record


@cache
def _fields_by_key(kind: Any) -> dict[str, Any]:
    """Map each stored key to its field. A field that was renamed keeps its key in `stored_as`."""
    return {field.metadata.get("stored_as", field.name): field for field in fields(kind)}


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    if isinstance(kind, UnionType):
        (inner,) = (_reader(member) for member in get_args(kind) if member is not NoneType)
        return lambda value: None if value is None else inner(value)
    if get_origin(kind) in (tuple, Sequence):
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
    hints = get_type_hints(kind)
    names = {key: field.name for key, field in _fields_by_key(kind).items() if hints[field.name] != Fix | None}
    readers = {key: _reader(hints[name]) for key, name in names.items()}
    return lambda record: kind(**{names[key]: readers[key](value) for key, value in record.items() if key in readers})


def _checked(kind: type) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if not isinstance(value, kind):
            raise TypeError(f"expected {kind.__name__}")
        return value

    return read
