"""Read a whole mailbox or folder into an account."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial

from subsentry.extraction import PARSER_VERSION
from subsentry.jobs.mail.ingest import Arrival, Reading, readings_of, within_lookback
from subsentry.jobs.mail.runner import Runner, in_this_process
from subsentry.jobs.mail.second_reader import SecondReader, is_for_the_model
from subsentry.model import Channel, Phrase, Settings, Source, Statement, _
from subsentry.reading.document import Unreadable
from subsentry.reading.sources.items import Failure, Item
from subsentry.storage.account import Account

DIGEST_BYTES = 12
MAX_UNSAVED_DIGESTS = 2000


@dataclass(slots=True)
class Outcome:
    """The result of reading one item. It crosses from a worker process, so it holds only what must be kept."""

    name: str
    documents: int = 0
    sources: list[tuple[Source, bytes]] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    dismissed: list[Source] = field(default_factory=list)
    """Not worth storing, but an earlier scan may have stored findings that they withdraw."""
    for_the_model: list[Reading] = field(default_factory=list)
    problems: list[Phrase] = field(default_factory=list)
    gave_nothing: bool = False
    """A file that looks like billing. Unlike mail, somebody chose to keep it, and would not notice it missing."""

    def add(self, reading: Reading, settings: Settings, arrival: Arrival) -> None:
        """Keep a document if it is recent enough to matter."""
        if reading.export:
            self.statements.append(arrival.statement(reading.document, reading.export, settings))
        elif within_lookback(reading, settings, arrival.day):
            self.sources.append((arrival.source(reading), reading.document.raw))
        elif reading.dismissed or reading.document.label:
            self.dismissed.append(arrival.source(reading))
        self.problems += reading.problems
        is_silent = reading.billing_like and not (reading.findings or reading.doubt)
        self.gave_nothing |= is_silent and reading.document.suffix in (".pdf", ".docx")


def examine(item: Item, settings: Settings, arrival: Arrival, has_model: bool = False) -> Outcome:
    """Read one item by the rules. What the model is to read too is left for the main process, which counts calls."""
    readings = readings_of(item.data, item.name, settings, quick=True)
    outcome = Outcome(item.name, len(readings))
    for reading in readings:
        if has_model and is_for_the_model(reading) and _is_recent(reading, settings, arrival.day):
            outcome.for_the_model.append(reading)
        else:
            outcome.add(reading, settings, arrival)
    return outcome


def _is_recent(reading: Reading, settings: Settings, today: date) -> bool:
    start = settings.lookback_start(today)
    return (reading.document.date or start) >= start or within_lookback(reading, settings, today)


class Seen:
    """Digests of what earlier scans read without a problem. Another reader or other settings start afresh."""

    def __init__(self, account: Account, llm: str | None) -> None:
        settings, zone = account.settings, account.profile.settings.timezone
        reader = (PARSER_VERSION, settings.lookback_months, settings.home_currency, settings.billing_words, zone, llm)
        self.fingerprint = hashlib.sha256(repr(reader).encode()).hexdigest()[:12]
        self._files, self._folder = account.files, f"{account.folder}seen/"
        self._digests: set[bytes] = set()
        self._new: list[bytes] = []
        for path in self._files.list(self._folder):
            if not path.startswith(self._folder + self.fingerprint):
                self._files.delete(path)
            elif data := self._files.get(path):
                self._digests.update(data[at : at + DIGEST_BYTES] for at in range(0, len(data), DIGEST_BYTES))

    def __contains__(self, digest: bytes) -> bool:
        return digest in self._digests

    def add(self, digest: bytes) -> None:
        self._new.append(digest)
        if len(self._new) >= MAX_UNSAVED_DIGESTS:
            self.save()

    def save(self) -> None:
        if data := b"".join(self._new):
            self._files.put(f"{self._folder}{self.fingerprint}-{hashlib.sha256(data).hexdigest()[:16]}", data)
            self._new = []


class Scan:
    """One scan. It stores each document as it is read, so an interrupted scan keeps them, and the next skips them."""

    def __init__(
        self,
        account: Account,
        now: datetime,
        report: Callable[[Failure], None],
        second: SecondReader | None = None,
        run: Runner = in_this_process,
    ) -> None:
        self.account, self._report, self.second, self._run = account, report, second, run
        self.arrival = Arrival(Channel.SCAN, now, account.today(now))
        self.seen = Seen(account, second.llm.name if second else None)
        self.documents = self.skipped = self.unread = 0
        self.added: set[str] = set()
        self._digests: dict[int, bytes] = {}

    def take(self, items: Iterable[Item | Failure]) -> None:
        work = partial(examine, settings=self.account.settings, arrival=self.arrival, has_model=bool(self.second))
        try:
            for item, outcome in self._run(work, self._unseen(items)):
                digest = self._digests.pop(id(item))
                if isinstance(outcome, Unreadable):
                    self.fail(item.name, [outcome.cause])
                else:
                    self._store(digest, outcome)
        finally:
            self.seen.save()

    def fail(self, name: str, causes: Sequence[Phrase]) -> None:
        self.unread += 1
        for cause in causes:
            self._report(Failure(name, cause))

    def finish(self) -> None:
        self.account.update(lambda profile: replace(profile, unread_files=self.unread))

    def _unseen(self, items: Iterable[Item | Failure]) -> Iterator[Item]:
        for item in items:
            if isinstance(item, Failure):
                self.fail(item.name, [item.cause])
            elif (digest := hashlib.sha256(item.data).digest()[:DIGEST_BYTES]) in self.seen:
                self.skipped += 1
            else:
                self._digests[id(item)] = digest
                yield item

    def _store(self, digest: bytes, outcome: Outcome) -> None:
        self.documents += outcome.documents
        is_finished = self._second_reading(outcome)
        for statement in outcome.statements:
            self.account.add_statement(statement)
        for source in outcome.dismissed:
            self.account.revise_source(source)
        self.added.update(source.id for source, raw in outcome.sources if self.account.add_source(source, raw))
        if outcome.problems:
            self.fail(outcome.name, outcome.problems)
        elif outcome.gave_nothing:
            cause = _("It looks like a bill or a contract, but nothing could be read from it.")
            self._report(Failure(outcome.name, cause))
        elif is_finished and not outcome.statements:  # One that was removed must be read again.
            self.seen.add(digest)

    def _second_reading(self, outcome: Outcome) -> bool:
        """Have the model read its share of an item. Return False if it failed, so that the next scan tries again."""
        if self.second is None:
            return True
        failed = self.second.failed
        for reading in outcome.for_the_model:
            outcome.add(self.second.read(reading), self.account.settings, self.arrival)
        return self.second.failed == failed
