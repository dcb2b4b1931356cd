"""One user's stored data. Every key is inside their own partition and folder, so no job can reach another's."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import TypeVar

from subsentry.ledger.build import Ledger
from subsentry.model import Decision, Finding, Mark, Profile, Reader, Settings, Source
from subsentry.storage.ports import Files, Store
from subsentry.storage.records import DamagedRecord, decode, encode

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

    def ledger(self, now: datetime) -> Ledger:
        return Ledger(self.sources(), self.decisions(), self.settings, self.today(now))

    def sources(self) -> list[Source]:
        return self.all(Source, "source#")

    def source(self, source_id: str) -> Source | None:
        return self.get(Source, f"source#{source_id}")

    def add_source(self, source: Source, raw: bytes) -> bool:
        """Store a source; return whether it adds anything. The record goes last, after all that it points to."""
        key = f"source#{source.id}"
        old = self.store.get(self.partition, key)
        if stored := self.opened(Source, key, old):
            return self._revise(old, stored, source)
        if old is not None:
            self._keep_damaged(key, old)
        self.files.put(self.path_of(source), raw)
        self._save_quotes(source)
        return self.store.swap(self.partition, key, old, encode(_without_quotes(source)))

    def revise_source(self, source: Source) -> None:
        """Apply a new reading to a source, if it is stored."""
        old = self.store.get(self.partition, key := f"source#{source.id}")
        if stored := self.opened(Source, key, old):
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
        if new == stored or not self.store.swap(
            self.partition, f"source#{new.id}", old, encode(_without_quotes(new), old)
        ):
            return False
        return (new.findings, new.doubt, new.label) != (stored.findings, stored.doubt, stored.label)

    def _save_quotes(self, source: Source) -> None:
        findings = source.findings or (source.doubt.guesses if source.doubt else ())
        if any(finding.quotes for finding in findings):
            quotes = SourceQuotes(tuple(Quotes(finding.quotes) for finding in findings))
            self.store.put(self.partition, f"quotes#{source.id}", encode(quotes))

    def quotes(self, source: Source) -> list[Mapping[str, str]]:
        """Return the quotes of each of the source's findings, in order."""
        stored = self.get(SourceQuotes, f"quotes#{source.id}") or SourceQuotes()
        return [quotes.words or {} for quotes in stored.findings]

    def raw(self, source: Source) -> bytes | None:
        return self.files.get(self.path_of(source))

    def path_of(self, source: Source) -> str:
        return f"{self.folder}sources/{source.id}{source.suffix}"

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
            if kind in (Source, Decision, Mark):  # The loss of any other changes no warning.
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
