"""The ledger: every subscription, as a pure function of the sources, the decisions and today's date."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property

from subsentry.catalogue.services import find_service
from subsentry.ledger.bank.join import joined
from subsentry.ledger.bank.lines import lines_in
from subsentry.ledger.doubts import Unsure, open_claim, open_questions, with_answers
from subsentry.ledger.grouping.evidence import Evidence, in_order, vendor_named
from subsentry.ledger.grouping.history import History, merged
from subsentry.ledger.grouping.references import Directory
from subsentry.ledger.grouping.rows import rows_of, split
from subsentry.ledger.grouping.senders import own_and_foreign, without_contacts
from subsentry.ledger.grouping.vendors import by_vendor
from subsentry.ledger.postponements import postponements
from subsentry.ledger.subscription.choices import Choices, in_force, withdrawn_documents
from subsentry.ledger.subscription.row import Row
from subsentry.ledger.subscription.silence import last_receipts
from subsentry.ledger.subscription.status import with_status
from subsentry.model import Decision, Finding, Kind, Reference, Settings, Source, Statement, Subscription, Verb
from subsentry.text.names import vendor_key
from subsentry.text.zones import local_currency

MAX_SEEN_ONCE_DAYS = 366


class Ledger:
    def __init__(
        self,
        sources: Iterable[Source],
        decisions: Sequence[Decision],
        settings: Settings,
        today: date,
        statements: Sequence[Statement] = (),
    ) -> None:
        self.settings, self.today = settings, today
        self.decisions = in_force(decisions)
        withdrawn = withdrawn_documents(decisions)
        self.sources = with_answers((source for source in sources if source.id not in withdrawn), self.decisions)
        self._vendors: dict[str, list[Evidence]] = {}
        self._claims: dict[str, list[Evidence]] = {}
        self._confirmed = {d.row.latest for d in self.decisions if d.verb is Verb.ACCEPT and d.row}
        for vendor, evidence in by_vendor(self.sources, today).items():
            self._vendors[vendor], self._claims[vendor] = own_and_foreign(vendor, evidence, self._confirmed)
        self.statements = statements
        self._lines = (
            [line for line in lines_in(statements, _currency(settings)) if line.day <= today] if statements else []
        )
        rows = self._work_out()
        if self._reconsider(rows):
            rows = self._work_out()

        histories = list(rows)
        ignored = {history for history in histories if _is_ignored(rows[history], self._choices[history], settings)}
        shown = [history for history in histories if history not in ignored and self._in_lookback(rows[history])]
        judged = with_status(_with_distinctions([rows[history] for history in shown]), settings, today)
        self._rows = rows | dict(zip(shown, judged, strict=True))
        self._histories = {id(row): history for history, row in self._rows.items()}
        self.rows: list[Subscription] = sorted(judged, key=_by_next_renewal)
        self.ignored: list[Subscription] = [rows[history] for history in histories if history in ignored]

    @property
    def listed(self) -> list[Subscription]:
        """Trials, active rows and lapsed ones, by next renewal."""
        return [row for row in self.rows if row.listed]

    @property
    def seen_once(self) -> list[str]:
        """The known services that a statement shows a single recent payment to, and that have no row."""
        names = Counter(line.debit.payee for line in self._lines if find_service(line.debit.payee))
        recent = {
            line.debit.payee for line in self._lines if (line.covered_until - line.day).days <= MAX_SEEN_ONCE_DAYS
        }
        rows = {row.reference.vendor for row in self._rows.values()}
        return [
            name for name, count in names.items() if count == 1 and name in recent and vendor_named(name) not in rows
        ]

    def find(self, reference: Reference) -> Subscription | None:
        history = self._directory.find(reference)
        return self._rows[history] if history else None

    def evidence_for(self, row: Subscription) -> list[Evidence]:
        return self._histories[id(row)].evidence

    @cached_property
    def unsure(self) -> list[Unsure]:
        """The open questions about unsure mail, less those about a service that the user ignores."""
        ignored = {row.reference.vendor for row in self.ignored}
        rejected = {d.row.latest for d in self.decisions if d.verb is Verb.REJECT and d.row}
        questions = open_questions(self.sources, self._vendors, self.rows, self.today)
        for vendor in (vendor for vendor, claims in self._claims.items() if claims):
            running = [row for row in self.rows if row.running and self._histories[id(row)].vendor == vendor]
            questions += open_claim(self._claims[vendor], running, rejected, self.today)
        return [
            item
            for item in questions
            if item.reference.vendor not in ignored and not _on_ignore_list(item.guess, item.source, self.settings)
        ]

    def _work_out(self) -> dict[History, Subscription]:
        """Group the evidence that counts into rows, and give each its decisions."""
        vendors = joined(self._vendors, self._lines)
        histories = [row for vendor, evidence in vendors.items() for row in rows_of(vendor, evidence)]
        histories = _regrouped(histories, self.decisions)
        self._directory = Directory(histories)
        decided: dict[History, list[Decision]] = defaultdict(list)
        for decision in self.decisions:
            if decision.row and (history := self._directory.find(decision.row)):
                decided[history].append(decision)
        self._choices = {history: Choices(history, decided[history]) for history in histories}
        platforms = last_receipts(item for evidence in self._vendors.values() for item in evidence)
        return {h: Row(h, self._choices[h], self.today, platforms).subscription() for h in histories}

    def _reconsider(self, rows: Mapping[History, Subscription]) -> bool:
        """Hold back unsigned postponements, and admit foreign mail where it can only add a warning. Say if any was."""
        held = [(history.vendor, item) for history in rows for item in postponements(history, self._confirmed)]
        settled = {part.vendor for h, row in rows.items() if row.running or row.cancelled_on for part in (h, *h.parts)}
        has_rows = {history.vendor for history in rows}
        moved = [
            vendor
            for vendor, claims in self._claims.items()
            if vendor not in settled and any(item.kind is Kind.CHARGE or vendor not in has_rows for item in claims)
        ]
        for vendor in moved:  # Its own senders have gone silent, so it may have moved to another domain.
            admitted, self._claims[vendor] = own_and_foreign(vendor, self._claims[vendor], self._confirmed)
            self._vendors[vendor] = in_order([*self._vendors[vendor], *map(without_contacts, admitted)])
        for vendor, item in held:
            self._vendors[vendor] = [own for own in self._vendors[vendor] if own.source.id != item.source.id]
            self._claims[vendor].append(item)
        return bool(held or moved)

    def _in_lookback(self, row: Subscription) -> bool:
        return row.running or row.last_evidence >= self.settings.lookback_start(self.today)


def _currency(settings: Settings) -> str:
    """Return the currency of a statement that names none."""
    return local_currency(settings) or "USD"


def _regrouped(histories: list[History], decisions: Sequence[Decision]) -> list[History]:
    """Apply the user's merges and splits, in the order that they were made."""
    for decision in decisions:
        if decision.verb not in (Verb.MERGE, Verb.SPLIT) or decision.row is None:
            continue
        directory = Directory(histories)
        row, other = directory.find(decision.row), decision.other and directory.find(decision.other)
        if row and decision.verb is Verb.SPLIT:
            histories = [history for history in histories if history is not row] + split(row)
        elif row and other and row is not other:
            histories = [history for history in histories if history not in (row, other)] + [merged([row, other])]
    return histories


def _is_ignored(row: Subscription, choices: Choices, settings: Settings) -> bool:
    """Whether the user ignores the row. To type or keep something after ignoring it is to want it back."""
    if decision := choices.last(Verb.IGNORE, Verb.ADD, Verb.KEEP, Verb.PAYING):
        return decision.verb is Verb.IGNORE or (
            decision.verb is not Verb.ADD and _on_ignore_list(row, row.source, settings)
        )
    return _on_ignore_list(row, row.source, settings)


def _on_ignore_list(row: Subscription | Finding, source: Source, settings: Settings) -> bool:
    """Whether the ignore list has the row's service name, or its sender's address or domain."""
    sender = "" if row.via else (source.sender or "")
    for entry in settings.ignore:
        known = find_service(entry)
        if vendor_key(entry) == vendor_key(row.service) or (known and known.id == row.catalogue_id):
            return True
        if sender == entry.lower() or sender.endswith((f"@{entry.lower()}", f".{entry.lower()}")):
            return True
    return False


def _with_distinctions(rows: Sequence[Subscription]) -> list[Subscription]:
    """Give rows with one name the first detail in which they differ."""
    details: list[Sequence[object]] = [
        (row.plan, row.account, row.via, row.price and str(row.price), row.renewal.next) for row in rows
    ]
    names = Counter(row.service for row in rows if row.listed)
    counts = Counter((row.service, *pair) for row, own in zip(rows, details, strict=True) for pair in enumerate(own))

    def distinction(row: Subscription, own: Sequence[object]) -> str | None:
        unique = (str(detail) for place, detail in enumerate(own) if detail and counts[row.service, place, detail] == 1)
        return next(unique, None)

    return [
        replace(row, distinction=distinction(row, own)) if names[row.service] > 1 else row
        for row, own in zip(rows, details, strict=True)
    ]


def _by_next_renewal(row: Subscription) -> tuple[bool, date, str, str, str]:
    reference = row.reference
    return not row.listed, row.renewal.next or date.max, row.name.casefold(), reference.latest, str(reference.amount)
