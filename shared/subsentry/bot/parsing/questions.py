"""Tells what a question asks for."""

from datetime import date, timedelta

from subsentry.bot.intents import Command, Intent, Terms
from subsentry.bot.parsing.cues import Ask, Do
from subsentry.bot.parsing.parts import Parts
from subsentry.model import MONTH


def question_in(parts: Parts, today: date) -> Intent | None:
    terms, span = parts.terms, _span(parts, today)
    is_general = span or terms.period or parts.has(Ask.PLANS, Ask.TOTAL, Ask.DEAREST, Ask.CHEAPEST)
    name = next(iter(parts.rows), terms.service if parts.mentions or not is_general else None) or ""
    if parts.has(Do.CANCEL):
        return Intent(Command.CANCEL, name)
    if parts.has(Do.WHY):
        return Intent(Command.WHY, name)
    if name and (parts.mentions or parts.has(Ask.WHEN, Ask.COST)):
        return Intent(Command.ABOUT, name)
    if parts.has(Do.TRIAL):
        return Intent(Command.TRIALS)
    if parts.has(Ask.DEAREST, Ask.CHEAPEST):
        return Intent(Command.DEAREST if parts.has(Ask.DEAREST) else Command.CHEAPEST)
    if parts.has(Ask.CHECK) and (not span or (terms.length and not parts.has(Ask.SOONEST))):
        return Intent(Command.CHECK, str(round(terms.length.days)) if terms.length else "")
    return _of_all_rows(parts, span)


def _of_all_rows(parts: Parts, span: tuple[date, date] | None) -> Intent | None:
    if span:
        return Intent(Command.DUE, span=span)
    if parts.has(Ask.TOTAL) or (
        parts.has(Ask.COST) and (parts.terms.period or parts.has_time or not parts.has(Ask.PLANS))
    ):
        return Intent(Command.TOTAL)
    if parts.terms.period:
        return Intent(Command.LIST, terms=Terms(period=parts.terms.period))
    if parts.has(Ask.DUE, Ask.SOONEST):
        return Intent(Command.DUE if parts.has(Ask.SOONEST, Ask.WHEN) else Command.CHECK)
    return Intent(Command.LIST) if parts.has(Ask.PLANS) else None


def _span(parts: Parts, today: date) -> tuple[date, date] | None:
    """Return the first and last day that it asks about."""
    monday, first = today - timedelta(today.weekday()), today.replace(day=1)
    named = {
        "span.this_week": (today, monday + timedelta(6)),
        "span.next_week": (monday + timedelta(7), monday + timedelta(13)),
        "span.this_month": (today, MONTH.after(first, 0, 31)),
        "span.next_month": (MONTH.after(first), MONTH.after(first, 1, 31)),
        "span.this_year": (today, date(today.year, 12, 31)),
        "span.next_year": (date(today.year + 1, 1, 1), date(today.year + 1, 12, 31)),
    }
    if hits := parts.cues.of("span"):
        return named[hits[0].meaning]
    if parts.month:
        ahead = (parts.month - today.month) % 12
        return max(today, MONTH.after(first, ahead)), MONTH.after(first, ahead, 31)
    length, day = parts.terms.length, parts.terms.day
    # "How much a month" has a length too, but asks for no span.
    if length and (length.count > 1 or parts.has(Ask.DUE)) and length.days < 400:
        return today, length.after(today)
    return (today, day) if day and day >= today else None
