"""Trials and subscriptions that the user types. Each is kept as a document of its own."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from subsentry.bot.intents import Command, Intent, Terms
from subsentry.bot.memory import Question, Target
from subsentry.bot.messages.views import date_wanted, describe
from subsentry.bot.messages.warnings import Warnings
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.catalogue.services import find_service
from subsentry.ledger.alerts import TRIAL_DAYS, Alert
from subsentry.model import (
    MONTH,
    Channel,
    Field,
    Finding,
    Fix,
    Kind,
    Mark,
    Phrase,
    Reference,
    Refusal,
    Source,
    Subscription,
    Topic,
    Verb,
    _,
)
from subsentry.model.bounds import MAX_NAME_LENGTH, MAX_PERIOD, MAX_TRIAL_LENGTH, is_plausible
from subsentry.reports import wording
from subsentry.text.names import vendor_key

MAIN_WARNING_DAYS = 2


def answered(turn: Turn, asked: Terms, said: Terms, text: str) -> Terms | None:
    """Return the terms so far with an answer's added, or None if it has none."""
    if asked.unclear_start and (start := said.start or turn.terms_in(f"started {text}").start):
        return replace(asked, start=start, unclear_start=False)
    names = ("length", "start", "day", "price", "period", "term", "notice")
    values = {name: value for name in names if (value := getattr(said, name))}
    if not values and not said.unclear_day:
        return None
    values |= {"unclear_day": said.unclear_day, "unclear_start": said.unclear_start or asked.unclear_start}
    return replace(asked, service=asked.service or said.service, **values)


def add(turn: Turn, reply: Reply, intent: Intent) -> None:
    if len(intent.entries) > 1 and not any(entry.is_trial for entry in intent.entries):
        _add_several(turn, reply, [entry.terms for entry in intent.entries])
        return
    for entry in intent.entries:
        (add_trial if entry.is_trial else add_subscription)(turn, reply, entry.terms)
    if others := [name for entry in intent.entries for name in entry.terms.unread if find_service(name)]:
        reply.say(_("Not saved: {services}. Please send each trial in a message of its own.", services=others))


def _add_several(turn: Turn, reply: Reply, several: Sequence[Terms]) -> None:
    """Save each with what it has. A row that lacks its date or period says so, and `/review` asks for it."""
    several = [replace(each, period=each.period or each.length, day=_renewal_of(each, turn.today)) for each in several]
    references = [_save(turn, reply, Kind.ENTRY, terms) for terms in several]
    rows = list(filter(None, map(turn.ledger_after(reply).find, references)))
    undated = next((row for row in rows if not row.renewal.next), None)
    reply.say(_("Saved."), *(["• ", *describe(row, reply)] for row in rows))
    if undated:
        reply.say(date_wanted(undated))


def add_trial(turn: Turn, reply: Reply, terms: Terms) -> None:
    terms = replace(terms, day=terms.bill or terms.day, bill=None)  # A trial ends at its first bill.
    if question := _trial_question(terms):
        reply.question = Question(Command.TRIAL, replace(terms, length=None, day=None) if terms.unclear_day else terms)
        reply.say(question)
        return
    ends = _end_of(terms, turn.today)
    row = _saved(turn, reply, Kind.TRIAL, replace(terms, day=ends))
    if (ends - turn.today).days <= MAIN_WARNING_DAYS:
        reply.say(_("Saved."))
        if row and row.trial:
            Warnings(reply, turn.settings, turn.today).write([Alert((Mark(Topic.TRIAL, ends),), row)])
        return
    days = (ends - timedelta(days=left) for left in TRIAL_DAYS if left != MAIN_WARNING_DAYS)
    reply.say(
        _("Saved. I'll warn you on {day}.", day=ends - timedelta(days=MAIN_WARNING_DAYS)),
        _("The {service} trial ends on {day}.", service=row.service if row else terms.service, day=ends),
        row and row.price and _("Then {cost}.", cost=wording.cost(row, reply.tr)),
        _("Other warnings: {days}.", days=[day for day in days if day > turn.today]),
    )


def _trial_question(terms: Terms) -> Phrase | None:
    if not terms.service and (terms.day or terms.length):
        return _("Which service is it?")
    if not terms.service:
        return _("Which service is it, and how long is the trial? For example: Netflix, 14 days")
    if terms.unclear_day or not (terms.day or terms.length):
        return _("How long is the {service} trial? For example: 14 days, or until 15 March", service=terms.service)
    if terms.unclear_start and not terms.day:
        return _("On which day did the {service} trial start?", service=terms.service)
    return None


def _end_of(terms: Terms, today: date) -> date:
    too_long = Refusal(_("A trial can be at most {length} long. Nothing was saved.", length=MAX_TRIAL_LENGTH))
    start = terms.start or today
    if (terms.length and terms.length.days > MAX_TRIAL_LENGTH.days) or start > MAX_TRIAL_LENGTH.after(today):
        raise too_long
    ends = terms.day or (terms.length.after(start) if terms.length else start)
    if ends > MAX_TRIAL_LENGTH.after(today):
        raise too_long
    if ends < today:
        raise Refusal(_("That trial ended on {day}, so nothing was saved. Check if you were charged.", day=ends))
    return ends


def add_subscription(turn: Turn, reply: Reply, terms: Terms) -> None:
    terms = replace(terms, period=terms.period or terms.length, length=None)
    day = _renewal_of(terms, turn.today)
    terms = replace(terms, day=day, bill=terms.bill or (terms.day if terms.day != day else None))
    if question := _subscription_question(terms):
        asked = replace(terms, unclear_start=False, asked_for_term_end=bool(terms.period))
        reply.question = Question(Command.ADD, asked)
        reply.say(question)
        return
    row = _saved(turn, reply, Kind.ENTRY, terms)
    reply.say(_("Saved."), row and describe(row, reply))
    if row and not (row.renewal.next and row.period):
        field = Field.PERIOD if row.renewal.next else Field.NEXT
        reply.question = Question(Command.FIX, target=Target.of(row, field))
        reply.say(_what_is_missing(replace(terms, period=row.period)))
    elif row and terms.number and not row.price:
        reply.question = Question(Command.FIX, target=Target.of(row, Field.PRICE))
        reply.say(currency_wanted(terms.number))


def currency_wanted(amount: Decimal) -> Phrase:
    return _("Please give the price with its currency: “{amount} USD”. /settings can set yours.", amount=str(amount))


def _renewal_of(terms: Terms, today: date) -> date | None:
    """Return the next renewal: with a term, its end. A day within one period may be only a bill, so is asked about."""
    if not terms.term or terms.term == terms.period:
        return terms.day or terms.start
    may_be_a_bill = terms.day and not terms.asked_for_term_end and terms.day <= (terms.period or MONTH).after(today)
    if terms.day and not may_be_a_bill:
        return terms.day
    return terms.term.after(terms.start) if terms.start else None


def check_date(day: date, today: date) -> None:
    if abs(day - today).days > MAX_PERIOD.days:
        raise Refusal(_("{day} is too far from today. Nothing was saved.", day=day))


def check_name(name: str) -> None:
    if len(name) > MAX_NAME_LENGTH:
        raise Refusal(_("A name can have at most {count} characters. Nothing was saved.", count=MAX_NAME_LENGTH))


def _subscription_question(terms: Terms) -> Phrase | None:
    if not terms.service:
        return _("What shall I add? For example: Netflix 15.49 USD monthly, next 5 January")
    is_enough = sum(map(bool, (terms.price, terms.period, terms.day))) > 1 and (terms.day or not terms.term)
    return None if is_enough and not (terms.unclear_day and not terms.day) else _what_is_missing(terms)


def _what_is_missing(terms: Terms) -> Phrase:
    if not (terms.period or terms.price or terms.day):
        return _("What does {service} cost, and how often? For example: 9.99 monthly", service=terms.service)
    if not terms.period:
        return _("How often is {service} billed? For example: monthly", service=terms.service)
    if terms.term:
        return _("When does the term of {service} end?", service=terms.service)
    return _("When does {service} next renew?", service=terms.service)


def _saved(turn: Turn, reply: Reply, kind: Kind, terms: Terms) -> Subscription | None:
    reply.subject = _save(turn, reply, kind, terms)
    return turn.ledger_after(reply).find(reply.subject)


def _save(turn: Turn, reply: Reply, kind: Kind, terms: Terms) -> Reference:
    assert terms.service
    check_name(terms.service)
    check_date(terms.day or turn.today, turn.today)
    if terms.price and not is_plausible(terms.price):
        raise Refusal(_("“{text}” is not an amount such as 12.99.", text=terms.price))
    known = find_service(terms.service)
    finding = Finding(
        kind,
        service=known.name if known and terms.service.isascii() else terms.service,  # 爱奇艺 stays as typed.
        catalogue_id=known.id if known else None,
        date=turn.today,
        price=terms.price,
        period=terms.period,
        next_date=terms.bill or terms.day,
        recurring=True,
        term=None if terms.bill else terms.term,
        notice=terms.notice,
    )
    title = reply.tr(_("Typed on {day}", day=turn.today))
    values = {"kind": kind, "service": terms.service, "date": terms.day, "price": terms.price, "period": terms.period}
    values |= {"term": terms.term, "notice": terms.notice}
    lines = [f"{name}: {reply.tr(value)}" for name, value in values.items() if value]
    raw = "\n".join([title, *lines, f"message: {turn.id}"]).encode() + b"\n"
    digest = hashlib.sha256(raw).hexdigest()
    source = Source(digest, ".txt", Channel.TYPED, turn.instant, turn.today, (finding,), subject=title, date=turn.today)
    reference = Reference(digest, digest, finding.catalogue_id or vendor_key(finding.service))
    reply.typed.append((source, raw))
    turn.decide(reply, Verb.ADD, Target(reference))
    if terms.bill and terms.term and terms.day:  # An entry holds one date, so the term is added to it.
        for fix in (Fix(Field.TERM, terms.term), Fix(Field.NEXT, terms.day)):
            turn.decide(reply, Verb.FIX, Target(reference), fix)
    return reference
