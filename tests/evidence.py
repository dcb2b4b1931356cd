"""Sources and decisions written straight from findings, for tests of everything after extraction."""

import hashlib
from datetime import UTC, date, datetime, time
from decimal import Decimal

from subsentry.ledger.build import Ledger
from subsentry.model import Channel, Decision, Field, Finding, Fix, Kind, Money, Period, Settings, Source, Verb
from subsentry.storage.records import FIX_READERS

day = date.fromisoformat


def noon(on):
    return datetime.combine(day(str(on)), time(12), UTC)


def money(text):
    amount, _, currency = text.partition(" ")
    return Money(Decimal(amount), currency or "USD")


READERS = {
    **dict.fromkeys(("price", "old_price", "next_price"), money),
    **dict.fromkeys(("period", "term", "first_term", "notice"), Period.parse),
    **dict.fromkeys(("next_date", "due", "start"), lambda value: day(str(value))),
}


def finding(kind, on, service="Acme", **values):
    typed = {name: READERS[name](value) if name in READERS and value else value for name, value in values.items()}
    return Finding(Kind(kind), service, date=day(str(on)), **typed)


def source(*findings, seen=None, copy=0, channel=Channel.SCAN, **details):
    sent = findings[0].date
    return Source(
        id=hashlib.sha256(repr((findings, copy, channel)).encode()).hexdigest(),
        suffix=".eml",
        channel=channel,
        first_seen=noon(seen or sent),
        seen_on=day(str(seen or sent)),
        findings=findings,
        date=sent,
        **{"subject": f"{findings[0].service} {findings[0].kind}"} | details,
    )


def notice(kind, on, service="Acme", *, seen=None, **values):
    return source(finding(kind, on, service, **values), seen=seen)


def typed(kind, on, service="Acme", **values):
    return source(finding(kind, on, service, **values), channel=Channel.TYPED)


def charges(days, price="9.99", service="Acme", *, recurring=True, **values):
    days = days.split() if isinstance(days, str) else days
    return [notice("charge", on, service, price=price, recurring=recurring, **values) for on in days]


def ledger(sources, on, decisions=(), **settings):
    return Ledger(sources, decisions, Settings(**settings), day(str(on)))


def only_row(sources, on, decisions=(), **settings):
    (row,) = ledger(sources, on, decisions, **settings).rows
    return row


def decide(verb, row, on, field=None, value=None, other=None):
    return Decision(
        turn=f"{on}-{verb}-{field}-{row.service}",
        verb=Verb(verb),
        at=noon(on),
        day=day(str(on)),
        row=row.reference,
        other=other and other.reference,
        fix=Fix(Field(field), FIX_READERS[Field(field)](value) if value else None) if field else None,
        cancelled_on=day(value) if value and not field else None,
        price=row.coming_price,
        deadline=row.renewal.next,
    )


def undo(decision, on):
    return Decision(f"undo-{decision.turn}", Verb.UNDO, noon(on), day(on), undoes=decision.turn)
