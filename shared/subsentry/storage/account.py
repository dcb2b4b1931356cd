"""One user's stored data. Every key is inside their own partition and folder, so no job can reach another's."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import TYPE_CHECKING, TypeVar

from subsentry.ledger.bank.lines import line_of
from subsentry.model import Channel, Decision, Finding, Mark, Profile, Reader, Settings, Source, Statement
from subsentry.storage.parts import MAX_DEBITS, batches, joined_sources, joined_statements, part_key, source_parts
from subsentry.storage.ports import Files, Store
from subsentry.storage.records import DamagedRecord, decode, encode

# The ledger is a third of the start-up, and is loaded only for what needs it.
if TYPE_CHECKING:
    from subsentry.ledger.build import Ledger

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Quotes:
    """The words that one finding was read from. They have their own key, so that loading the ledger reads no mail."""

    words: Mapping[str, str] | None = None


@dataclass(frozen=True, slots=True)
class SourceQuotes:
    findings: tuple[Quotes, ...] = ()


class Account:
    def __init__(self, store: Store, files: Files, user: str, default_zone: str) -> None:
        self.store, self.files, self.user = store, files, user
        self.partition = f"user#{user}"
        self.folder = f"users/{user}/"
        self.reports_folder = f"reports/{user}/"
        self._default_zone = default_zone
        self._profile: Profile | None = None
        self.damaged: set[str] = set()
        """The keys of the sources, decisions and marks that would not open. Whoever reads must say so."""

    @property
    def profile(self) -> Profile:
        if self._profile is None:
            text = self.store.get(self.partition, "profile")
            self._profile = decode(Profile, text) if text else Profile()
        return self._profile

    @property
    def settings(self) -> Settings:
        settings = self.profile.settings
        return settings if settings.timezone else replace(settings, timezone=self._default_zone)

    def today(self, now: datetime) -> date:
        return self.settings.local(now).date()

    def update(self, change: Callable[[Profile], Profile], *, create: bool = True) -> None:
        """Change the profile, retrying if another writer came first. Without `create`, an erased one stays so."""
        while True:
            old = self.store.get(self.partition, "profile")
            if old is None and not create:
                return
            self._profile = change(decode(Profile, old) if old else Profile())
            new = encode(self._profile, over=old)
            if new == old or self.store.swap(self.partition, "profile", old, new):
                return

    def ledger(self, now: datetime) -> "Ledger":
        from subsentry.ledger.build import Ledger

        return Ledger(self.sources(), self.decisions(), self.settings, self.today(now), self.statements())

    def sources(self) -> list[Source]:
        return joined_sources(self.all(Source, "source#"))

    def source(self, source_id: str) -> Source | None:
        return self._whole(self.get(Source, f"source#{source_id}"))

    def _whole(self, first: Source | None) -> Source | None:
        """Add the findings that did not fit into a source's first record."""
        if first is None or first.parts == 1:
            return first
        return next(iter(joined_sources(self.all(Source, f"source#{first.id}"))), None)

    def add_source(self, source: Source, raw: bytes) -> bool:
        """Store a source; return whether it adds anything. The record goes last, after all that it points to."""
        key = f"source#{source.id}"
        old = self.store.get(self.partition, key)
        if stored := self._whole(self.opened(Source, key, old)):
            return self._revise(old, stored, source)
        if old is not None:
            self._keep_damaged(key, old)
        self.files.put(self.path_of(source), raw)
        self._save_quotes(source)
        return self._write(source, old, over=None)

    def _write(self, source: Source, old: str | None, over: str | None) -> bool:
        first, *others = source_parts(_without_quotes(source))
        for number, part in enumerate(others, start=1):
            self.store.put(self.partition, part_key(f"source#{source.id}", number), encode(part))
        return self.store.swap(self.partition, f"source#{source.id}", old, encode(first, over))

    def revise_source(self, source: Source) -> None:
        """Apply a new reading to a source, if it is stored."""
        old = self.store.get(self.partition, key := f"source#{source.id}")
        if stored := self._whole(self.opened(Source, key, old)):
            self._revise(old, stored, source)

    def _revise(self, old: str | None, stored: Source, reading: Source) -> bool:
        """Update a stored source from a new reading, and return whether it now says something else."""
        new = replace(stored, label=stored.label or reading.label)
        if _supersedes(reading, stored):
            new = replace(new, dismissed=reading.dismissed, read_by=reading.read_by)
            if (reading.findings, reading.doubt) != (stored.findings, stored.doubt):
                self._save_quotes(reading)
                # They count as learned today, so that no past date is announced.
                new = replace(new, findings=reading.findings, doubt=reading.doubt, seen_on=reading.seen_on)
                new = replace(new, parser=reading.parser)
        if new == stored or not self._write(new, old, over=old):
            return False
        return (new.findings, new.doubt, new.label) != (stored.findings, stored.doubt, stored.label)

    def _save_quotes(self, source: Source) -> None:
        findings = source.findings or (source.doubt.guesses if source.doubt else ())
        for number, some in enumerate(batches(findings) if any(finding.quotes for finding in findings) else ()):
            quotes = SourceQuotes(tuple(Quotes(finding.quotes) for finding in some))
            self.store.put(self.partition, part_key(f"quotes#{source.id}", number), encode(quotes))

    def quotes(self, source: Source) -> list[Mapping[str, str]]:
        """Return the quotes of each of the source's findings, in order."""
        return [
            quotes.words or {} for part in self.all(SourceQuotes, f"quotes#{source.id}") for quotes in part.findings
        ]

    def raw(self, source: Source) -> bytes | None:
        return line_of(source).encode() if source.channel is Channel.BANK else self.files.get(self.path_of(source))

    def file_of(self, source: Source) -> str:
        """Return the path of a file that holds the source. A statement's line gets one only when it is asked for."""
        if source.channel is Channel.BANK:
            self.files.put(self.path_of(source), line_of(source).encode())
        return self.path_of(source)

    def path_of(self, source: Source) -> str:
        return f"{self.folder}{'lines' if source.channel is Channel.BANK else 'sources'}/{source.id}{source.suffix}"

    def statements(self) -> list[Statement]:
        return joined_statements(self.all(Statement, "statement#"))

    def add_statement(self, statement: Statement) -> None:
        for number, debits in enumerate(batches(statement.debits, MAX_DEBITS) or [()]):
            key, part = part_key(f"statement#{statement.id}", number), replace(statement, debits=tuple(debits))
            old = self.store.get(self.partition, key)
            if stored := self.opened(Statement, key, old):
                part = replace(part, first_seen=stored.first_seen, seen_on=stored.seen_on)
            self.store.put(self.partition, key, encode(part, over=old if stored else None))

    def remove_statement(self, statement_id: str) -> None:
        self.files.clear(f"{self.folder}lines/")
        for key, _text in list(self.store.query(self.partition, f"statement#{statement_id}")):
            self.store.delete(self.partition, key)
        self.store.scrub()

    def decisions(self) -> list[Decision]:
        return self.all(Decision, "decision#")

    def add_decisions(self, decisions: Iterable[Decision]) -> None:
        for decision in decisions:
            self.store.swap(self.partition, f"decision#{decision.id}", None, encode(decision))

    def marks(self) -> list[Mark]:
        return self.all(Mark, "mark#")

    def add_marks(self, marks: Iterable[Mark]) -> None:
        for mark in marks:
            self.store.put(self.partition, f"mark#{mark.id}", encode(mark))

    def erase(self) -> None:
        """Delete every file and record but the profile."""
        self.files.clear(self.folder)
        self.files.clear(self.reports_folder)
        for key, _text in self.store.query(self.partition):
            if key != "profile":
                self.store.delete(self.partition, key)

    def get(self, kind: type[T], key: str) -> T | None:
        return self.opened(kind, key, self.store.get(self.partition, key))

    def all(self, kind: type[T], prefix: str) -> list[T]:
        values = (self.opened(kind, key, text) for key, text in self.store.query(self.partition, prefix))
        return [value for value in values if value is not None]

    def opened(self, kind: type[T], key: str, text: str | None) -> T | None:
        """Decode a record, or return None if it is damaged: it must not cost the user their other warnings."""
        try:
            return None if text is None else decode(kind, text)
        except DamagedRecord:  # A newer format is still raised.
            if kind in (Source, Statement, Decision, Mark):  # The loss of any other changes no warning.
                self.damaged.add(key)
            return None

    def set_aside(self, key: str) -> None:
        if (text := self.store.get(self.partition, key)) is not None:
            self._keep_damaged(key, text)
            self.store.delete(self.partition, key)

    def _keep_damaged(self, key: str, text: str) -> None:
        """Copy a damaged record to a key that nothing reads, for repair by hand."""
        self.store.put(self.partition, f"damaged#{key}", text)
        self.damaged.discard(key)


def _supersedes(reading: Source, stored: Source) -> bool:
    """Whether a new reading replaces the stored one. A weaker reader's does not, and nor does one that is at a loss."""
    is_weaker = reading.parser < stored.parser or (stored.read_by is Reader.LLM and reading.read_by is Reader.RULES)
    return not is_weaker and bool(reading.findings or reading.dismissed or not stored.findings)


def _without_quotes(source: Source) -> Source:
    def bare(findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(replace(finding, quotes={}) for finding in findings)

    doubt = source.doubt and replace(source.doubt, guesses=bare(source.doubt.guesses))
    return replace(source, findings=bare(source.findings), doubt=doubt)
