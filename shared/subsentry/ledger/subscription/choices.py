"""The user's decisions about one row, and which of them still hold."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from subsentry.ledger.grouping.history import History
from subsentry.model import Decision, Field, Finding, Kind, Money, Verb

T = TypeVar("T")

READINGS: dict[Field, Callable[[Finding], Any]] = {
    Field.PRICE: lambda finding: finding.price if finding.kind is not Kind.REFUND else None,
    Field.CURRENCY: lambda finding: finding.price.currency if finding.price else None,
    Field.PERIOD: lambda finding: finding.period,
    Field.NEXT: lambda finding: finding.next_date,
    Field.NOTICE: lambda finding: finding.notice,
    Field.TERM: lambda finding: finding.term,
}


def in_force(decisions: Iterable[Decision]) -> list[Decision]:
    """Return the decisions oldest first, less the turns that were undone and the undoing itself."""
    ordered = sorted({d.id: d for d in decisions}.values(), key=lambda d: (d.at, len(d.turn), d.turn, d.number))
    undone = {decision.undoes for decision in ordered if decision.verb is Verb.UNDO}
    return [decision for decision in ordered if decision.verb is not Verb.UNDO and decision.turn not in undone]


def withdrawn_documents(decisions: Sequence[Decision]) -> set[str]:
    """Return the ids of the documents that were typed and then undone."""
    standing = in_force(decisions)
    added, kept = ({d.row.latest for d in some if d.verb is Verb.ADD and d.row} for some in (decisions, standing))
    return added - kept


@dataclass(frozen=True, slots=True)
class Choices:
    history: History
    decisions: Sequence[Decision]

    def last(self, *verbs: Verb) -> Decision | None:
        return next((decision for decision in reversed(self.decisions) if decision.verb in verbs), None)

    def fix(self, field: Field) -> Decision | None:
        """Return a field's correction. It holds until a newer mail reads differently from the one corrected."""
        fix = next((d for d in reversed(self.decisions) if d.fix and d.fix.field is field), None)
        if fix is None or fix.row is None:
            return None
        if field in (Field.NAME, Field.CATEGORY, Field.NOTE):
            return fix
        evidence, read = self.history.evidence, READINGS[field]
        corrected = next((item for item in evidence if item.source.id == fix.row.latest), None)
        corrected_on = corrected.day if corrected else fix.day
        # The date of the next bill says nothing against the end of a term.
        ends_a_term = field is Field.NEXT and bool(self.history.of_kind(Kind.CONTRACT) or self.fix(Field.TERM))
        misread, newer = None, []
        for item in evidence:
            value = read(item.finding)
            if value is None or (ends_a_term and not (item.kind is Kind.CONTRACT or item.finding.term)):
                continue
            if item.typed and item.source.first_seen > fix.at:
                return None
            if item.day <= corrected_on:
                misread = value
            else:
                newer.append(value)
        return fix if all(_reads_alike(misread, value) for value in newer) else None

    def fixed(self, field: Field, kind: type[T]) -> T | None:
        """Return the corrected value of a field, if a correction holds."""
        decision = self.fix(field)
        return decision.fix.value if decision and decision.fix and isinstance(decision.fix.value, kind) else None


def _reads_alike(a: object, b: object) -> bool:
    return a.same_price(b) if isinstance(a, Money) and isinstance(b, Money) else a == b
