"""Changes to a row that are told in a sentence: “Netflix is 17.99 now”, “paused the gym until June”."""

from dataclasses import replace
from datetime import date

from subsentry.bot.commands import fixes
from subsentry.bot.intents import Intent, Terms
from subsentry.bot.memory import Target
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.model import MONTH, Field, Fix, Money, State, Subscription


def target_for(intent: Intent) -> Target:
    return Target(field=intent.field, value=intent.other, terms=intent.terms)


def change(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    """Save every value that was given. With none, ask for the one that was meant."""
    values = _values(turn, row, target.terms) if target.terms else {}
    if changed := [Fix(field, value) for field, value in values.items() if value]:
        fixes.save(turn, reply, row, changed)
    else:
        fixes.fix(turn, reply, row, replace(target, terms=None))


def _values(turn: Turn, row: Subscription, terms: Terms) -> dict[Field, fixes.Value]:
    day, period = terms.day, terms.period
    if row.state is State.TRIAL and row.trial and terms.length and not day:
        start = row.trial.ends if terms.is_extension else terms.start or row.source.date or turn.today
        day = terms.length.after(start)
    elif not period and terms.length and terms.length.months:
        period = terms.length  # "I mean a year"
    is_only_a_number = not (day or terms.notice or terms.term or terms.length)
    return {
        Field.PRICE: _price(turn, row, terms) if terms.price or is_only_a_number or period else None,
        Field.PERIOD: period if period != row.period else None,
        Field.NEXT: day,
        Field.NOTICE: terms.notice,
        Field.TERM: terms.term,
    }


def _price(turn: Turn, row: Subscription, terms: Terms) -> Money | None:
    """Return the new price. A bare number or sign is in the currency that the row already has."""
    if terms.price and not (terms.price.assumed and row.price):
        return replace(terms.price, assumed=False)
    return fixes.bare_price(turn, row, terms.price.amount if terms.price else terms.number or None)


def pause(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    """Move the next renewal to the day that it restarts. Of a month, that is taken to be the first."""
    terms = target.terms or Terms()
    day: date | None = terms.day or (terms.length.after(terms.start or turn.today) if terms.length else None)
    if target.value:
        day = MONTH.after(turn.today, (int(target.value) - turn.today.month - 1) % 12 + 1, 1)
    change(turn, reply, row, Target.of(row, Field.NEXT) if day is None else Target(terms=Terms(day=day)))
