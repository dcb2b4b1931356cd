"""Correcting a value that was read wrongly."""

import re
import unicodedata
from dataclasses import replace
from datetime import date

from subsentry.bot.commands.decisions import UNDO_HINT
from subsentry.bot.commands.entries import check_date, check_name
from subsentry.bot.intents import Command
from subsentry.bot.memory import Question, Target
from subsentry.bot.messages.views import describe
from subsentry.bot.parsing.options import currency_code
from subsentry.bot.parsing.phrasebook import words
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.model import Field, Fix, Money, Period, Refusal, Subscription, Verb, _
from subsentry.model.bounds import is_plausible
from subsentry.text.amounts import find_amounts, parse_number
from subsentry.text.durations import find_lengths, find_periods

LABELS = {
    Field.NAME: _("Name"),
    Field.PRICE: _("Amount"),
    Field.CURRENCY: _("Currency"),
    Field.PERIOD: _("Period"),
    Field.NEXT: _("Next renewal"),
    Field.NOTICE: _("Notice period"),
    Field.TERM: _("Term"),
}
QUESTIONS = {
    Field.NAME: _("What should it be called?"),
    Field.PRICE: _("What does it cost? For example: 12.99 USD"),
    Field.CURRENCY: _("Which currency? For example: EUR"),
    Field.PERIOD: _("How often is it billed? For example: monthly"),
    Field.NEXT: _("When does it next renew? For example: 5 January"),
    Field.NOTICE: _("How long is the notice period? For example: 3 months"),
    Field.TERM: _("How long is the contract's term? For example: 12 months"),
}


def fix(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    text = unicodedata.normalize("NFKC", target.value).strip()
    field = target.field or _field_of(turn, text)
    if field is None:
        _offer_fixes(reply, row)
        return
    value = _value(turn, row, field, text)
    if value is None:
        reply.question = Question(Command.FIX, target=replace(target, field=field, value=""))
        reply.say([reply.bold(row.name), " — ", QUESTIONS[field]])
        return
    turn.decide(reply, Verb.FIX, replace(target, row=row.reference), Fix(field, value or None))
    after = turn.ledger_after(reply).find(row.reference) or row
    deadline = field is Field.NOTICE and after.notice and not after.needs_notice and after.renewal.cancel_by
    reply.say(_("Saved."), describe(after, reply), deadline and _("Cancel by {day}.", day=deadline), UNDO_HINT)
    if field is Field.TERM and not after.in_term:
        reply.question = Question(Command.FIX, target=Target.of(after, Field.NEXT))
        reply.say(_("When does the term of {service} end?", service=after.service))


def _field_of(turn: Turn, text: str) -> Field | None:
    """Infer the field from the value, as in `fix Netflix 12.99`, when only one can be meant."""
    terms = turn.terms_in(text)
    said = {
        Field.PRICE: terms.price or re.fullmatch(r"\d+[.,]\d\d", text),
        Field.NEXT: terms.day,
        Field.PERIOD: terms.period,
    }
    fields = [field for field, value in said.items() if value]
    return fields[0] if len(fields) == 1 and not terms.service else None


def _offer_fixes(reply: Reply, row: Subscription) -> None:
    fixes = [reply.button(label, Command.FIX, Target.of(row, field)) for field, label in LABELS.items()]
    ignore = reply.button(_("Not a subscription"), Command.IGNORE, Target.of(row))
    reply.say(
        _("What is wrong with {service}?", service=row.name),
        _("You can also type it: “fix {service} price 12.99”.", service=row.service),
        buttons=[fixes[:3], fixes[3:5], fixes[5:], [ignore]],
    )


def _value(turn: Turn, row: Subscription, field: Field, text: str) -> str | Money | Period | date | None:
    """Read a field's new value. Return None if the text gives none, and "" if it takes a notice period away."""
    if not text:
        return None
    match field:
        case Field.NAME:
            check_name(text)
            return " ".join(text.split())
        case Field.CURRENCY:
            return currency_code(text)
        case Field.PRICE:
            price = _price(turn, row, text)
            return price and replace(price, assumed=False)
        case Field.NEXT:
            if day := turn.terms_in(text).day:
                check_date(day, turn.today)
            return day
        case Field.NOTICE if re.fullmatch(words("nothing"), text.lower()):
            return ""
    found = (find_periods(text) if field is Field.PERIOD else []) or find_lengths(text)
    return found[0].value if found and is_plausible(found[0].value) else None


def _price(turn: Turn, row: Subscription, text: str) -> Money | None:
    """Read a price. A bare number or sign is in the currency that the row already has."""
    currency = row.price.currency if row.price else turn.settings.home_currency
    found = find_amounts(text, replace(turn.locale(text), home_currency=currency, signs={}))
    number = parse_number(text)
    price = found[0].value if found else Money(number, currency) if number is not None and currency else None
    if price and not is_plausible(price):
        raise Refusal(_("“{text}” is not an amount such as 12.99.", text=text))
    return price
