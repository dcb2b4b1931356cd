"""Moving a user's data: to a zip file, back from one, and to another installation. Nothing is ever overwritten."""

import hashlib
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import IO

from subsentry.model import Decision, Mark, Profile, Refusal, Settings, Source, Statement, _
from subsentry.storage.account import Account, SourceQuotes
from subsentry.storage.records import decode

RECORDS = "records.jsonl"
MAX_MEMBER_BYTES = 512 * 2**20
# In the order of copying: a source goes last, so that it never stands without what was decided and sent about it.
PORTABLE: dict[str, type] = {
    "quotes": SourceQuotes,
    "decision": Decision,
    "mark": Mark,
    "statement": Statement,
    "source": Source,
}
NOT_AN_EXPORT = _("It is not a whole Subsentry export.")


def write_export(account: Account, file: IO[bytes], *, with_sources: bool = True) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(RECORDS, "w") as lines:
            for key, text in _records(account):
                lines.write(json.dumps({"key": key, "record": _without_secrets(key, text)}).encode() + b"\n")
        # By record and not by file: only a record that opens can say whether its document is confidential.
        for source in account.sources() if with_sources else ():
            if (data := account.raw(source)) is not None:
                archive.writestr(account.path_of(source).removeprefix(account.folder), data)


def restore(account: Account, file: IO[bytes]) -> int:
    """Add an export to an account, and return how many records were new."""
    try:
        with zipfile.ZipFile(file) as archive:
            names = {info.filename for info in archive.infolist() if info.file_size <= MAX_MEMBER_BYTES}
            if RECORDS not in names:
                raise Refusal(NOT_AN_EXPORT)
            lines = map(json.loads, filter(bytes.strip, archive.read(RECORDS).splitlines()))
            records = {line["key"]: json.dumps(line["record"], separators=(",", ":")) for line in lines}

            def raw(source: Source) -> bytes | None:
                name = f"sources/{source.id}{source.suffix}"
                return archive.read(name) if name in names else None

            return _copy(records, raw, account)
    except (EOFError, KeyError, RuntimeError, TypeError, ValueError, zipfile.BadZipFile, zlib.error):
        raise Refusal(NOT_AN_EXPORT) from None


def push(origin: Account, target: Account) -> int:
    return _copy(dict(_records(origin)), origin.raw, target)


def _records(account: Account) -> Iterator[tuple[str, str]]:
    """Yield the portable records, less the damaged ones, since a single one would have the whole copy refused."""
    for key, text in account.store.query(account.partition):
        kind = Profile if key == "profile" else PORTABLE.get(key.partition("#")[0])
        if kind and account.opened(kind, key, text):
            yield key, text


def _without_secrets(key: str, text: str) -> object:
    """Parse a record and drop the address and the link token: they are credentials, and exports get passed around."""
    record = json.loads(text)
    return {name: value for name, value in record.items() if key != "profile" or name not in ("address", "link_token")}


def _copy(records: Mapping[str, str], raw_of: Callable[[Source], bytes | None], target: Account) -> int:
    """Validate every record, then copy the new ones as text, unknown fields and all. Return how many were new."""
    opened: list[tuple[str, object]] = [
        (key, decode(kind, text))
        for name, kind in PORTABLE.items()
        for key, text in records.items()
        if key.startswith(f"{name}#")
    ]
    settings = decode(Profile, records["profile"]).settings if "profile" in records else Settings()
    if not all(_is_well_named(key, value) for key, value in opened if isinstance(value, Source)):
        raise Refusal(NOT_AN_EXPORT)
    present = {key for key, _text in target.store.query(target.partition)}
    stored = set(target.files.list(f"{target.folder}sources/"))
    added = 0
    for key, value in opened:
        if isinstance(value, Source) and target.path_of(value) not in stored and (raw := raw_of(value)) is not None:
            if hashlib.sha256(raw).hexdigest() != value.id:
                raise Refusal(NOT_AN_EXPORT)
            target.files.put(target.path_of(value), raw)
        added += key not in present and target.store.swap(target.partition, key, None, records[key])
    target.update(lambda profile: replace(profile, settings=_filled_in(profile.settings, settings)))
    return added


def _is_well_named(key: str, source: Source) -> bool:
    """Whether a source matches its key, and its id and suffix are safe to use as a path."""
    return key.partition(".")[0] == f"source#{source.id}" and bool(
        re.fullmatch(r"[0-9a-f]{64}\.[a-z]{1,8}", source.id + source.suffix)
    )


def _filled_in(own: Settings, other: Settings) -> Settings:
    """Return `own` with every setting that is still at its default taken from `other`."""
    default = Settings()
    unset = [name for name in Settings.__slots__ if getattr(own, name) == getattr(default, name)]
    return replace(own, **{name: getattr(other, name) for name in unset})
