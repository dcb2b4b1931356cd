"""Trials and subscriptions that the user types. Each is kept as a document of its own."""

import hashlib
import re
from dataclasses import replace
from datetime import date, timedelta

from subsentry.bot.intents import Command, Terms
from subsentry.bot.memory import Question, Target
from subsentry.bot.messages.views import describe
from subsentry.bot.messages.warnings import Warnings
from subsentry.bot.parsing.phrasebook import listed_in, words
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.catalogue.services import find_service
from subsentry.ledger.alerts import TRIAL_DAYS, Alert
from subsentry.model import (
    MONTH,
    Channel,
    Finding,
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
from subsentry.text.names import vendor_key

MAIN_WARNING_DAYS = 2


def answered(turn: Turn, asked: Terms, text: str) -> Terms | None:
    """Return the terms so far with the answer added, or None if the text is no answer."""
    if asked.unclear_start:
        start = turn.terms_in(text).start or turn.terms_in(f"started {text}").start
        if start:
            return replace(asked, start=start, unclear_start=False)
    said = turn.terms_in(text)
    names = ("length", "start", "day", "price", "period", "term", "notice")
    values = {name: value for name in names if (value := getattr(said, name))}
    if not values and not said.unclear_day and (asked.service or not said.service):
        return None
    values |= {"unclear_day": said.unclear_day, "unclear_start": said.unclear_start or asked.unclear_start}
    return replace(asked, service=asked.service or said.service, **values)


def add_trials(turn: Turn, reply: Reply, text: str) -> None:
    trials = _trials_in(turn, text)
    for terms in trials:
        add_trial(turn, reply, terms)
    if others := [name for terms in trials for name in terms.unread if find_service(name)]:
        reply.say(_("Not saved: {services}. Please send each trial in a message of its own.", services=others))


def _trials_in(turn: Turn, text: str) -> list[Terms]:
    """Return each trial's terms: usually one, but two for `A 7 days, B 3 days` and `A and B both 7 days`."""
    if len(items := listed_in(text)) > 1:
        clauses = [turn.terms_in(item) for item in items]
        if all(not _trial_question(one) and _is_a_name(one.service or "") for one in clauses):
            return clauses
    if re.search(words("both"), text):
        both = turn.terms_in(re.sub(words("both"), " ", text))
        if len(names := listed_in(both.service or "")) > 1 and not _trial_question(both):
            return [replace(both, service=name) for name in names]
    return [turn.terms_in(text)]


def _is_a_name(text: str) -> bool:
    """Whether the text could be a service's name, unlike `remind me`."""
    return find_service(text) is not None or not text[:1].islower()


def add_trial(turn: Turn, reply: Reply, terms: Terms) -> None:
    if question := _trial_question(terms):
        reply.question = Question(Command.TRIAL, replace(terms, length=None, day=None) if terms.unclear_day else terms)
        reply.say(question)
        return
    ends = _end_of(terms, turn.today)
    row = _save(turn, reply, Kind.TRIAL, replace(terms, day=ends))
    if (ends - turn.today).days <= MAIN_WARNING_DAYS:
        reply.say(_("Saved."))
        if row and row.trial:
            Warnings(reply, turn.settings, turn.today).write([Alert((Mark(Topic.TRIAL, ends),), row)])
        return
    days = (ends - timedelta(days=left) for left in TRIAL_DAYS if left != MAIN_WARNING_DAYS)
    reply.say(
        _("Saved. I'll warn you on {day}.", day=ends - timedelta(days=MAIN_WARNING_DAYS)),
        _("The {service} trial ends on {day}.", service=row.service if row else terms.service, day=ends),
        _("Other warnings: {days}.", days=[day for day in days if day > turn.today]),
    )


def _trial_question(terms: Terms) -> Phrase | None:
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
    terms = replace(terms, day=_renewal_of(terms, turn.today))
    if question := _subscription_question(terms):
        asked = replace(terms, unclear_start=False, asked_for_term_end=bool(terms.period))
        reply.question = Question(Command.ADD, asked)
        reply.say(question)
        return
    assert terms.day
    check_date(terms.day, turn.today)
    row = _save(turn, reply, Kind.ENTRY, terms)
    reply.say(_("Saved."), row and describe(row, reply))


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
    if not terms.period:
        return _("How often is {service} billed? For example: monthly", service=terms.service)
    if not terms.day and terms.term:
        return _("When does the term of {service} end?", service=terms.service)
    if not terms.day:
        return _("When does {service} next renew?", service=terms.service)
    return None


def _save(turn: Turn, reply: Reply, kind: Kind, terms: Terms) -> Subscription | None:
    assert terms.service
    check_name(terms.service)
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
        next_date=terms.day,
        recurring=True,
        term=terms.term,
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
    return turn.ledger_after(reply).find(reference)
