"""The payments of all statements, each once, and the days that the statements cover."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

from subsentry.model import Channel, Debit, Finding, Money, Source, Statement
from subsentry.text.names import vendor_key

# An export begins with its first transaction, which may be some days after the last export's last.
MAX_GAP = timedelta(days=10)


@dataclass(frozen=True)
class BankLine:
    debit: Debit
    price: Money
    statement: Statement
    """The first that showed it."""
    twin: int
    """Tells apart equal payments on one day."""
    covered_until: date
    """How far its account's statements go on from it without a gap."""

    @property
    def day(self) -> date:
        return self.debit.day

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(repr((_identity(self.debit), self.twin)).encode()).hexdigest()

    def source(self, finding: Finding) -> Source:
        """Return the line as a document of its own, so that a row links to its own payments and to nothing else."""
        seen = self.statement
        source = Source(self.id, ".txt", Channel.BANK, seen.first_seen, seen.seen_on, (finding,), vetted=True)
        return replace(source, name=seen.name, subject=f"{self.debit.text} · {self.price}", date=self.day)


def line_of(source: Source) -> str:
    return f"{source.name}\n{source.date}  {source.subject}\n"


def lines_in(statements: Sequence[Statement], currency: str) -> list[BankLine]:
    """Return every payment by day. One that overlapping statements share counts once; twins within one, twice."""
    lines: dict[object, BankLine] = {}
    for statement in sorted(statements, key=lambda statement: (statement.seen_on, statement.id)):
        twins: Counter[object] = Counter()
        until = _covered_until(statement, statements)
        for debit in statement.debits:
            twins[identity := _identity(debit)] += 1
            price = Money(debit.amount, debit.currency or currency, assumed=debit.currency is None)
            line = lines.setdefault(
                (identity, twins[identity]), BankLine(debit, price, statement, twins[identity], until)
            )
            if line.covered_until < until:
                lines[identity, line.twin] = replace(line, covered_until=until)
    return sorted(lines.values(), key=lambda line: (line.day, line.debit.amount, line.debit.payee, line.twin))


def _identity(debit: Debit) -> tuple[str, str, str]:
    return str(debit.day), f"{debit.amount:.3f}", vendor_key(debit.payee or debit.via or "-")


def _covered_until(statement: Statement, statements: Sequence[Statement]) -> date:
    until = statement.last
    for other in sorted(statements, key=lambda other: other.first):
        if other.account == statement.account and other.first <= until + MAX_GAP:
            until = max(until, other.last)
    return until
