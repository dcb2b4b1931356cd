"""Correcting a value that was read wrongly."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from subsentry.bot.commands.entries import check_date, check_name, currency_wanted
from subsentry.bot.intents import Command
from subsentry.bot.memory import Press, Question, Target
from subsentry.bot.messages.views import BACK, describe
from subsentry.bot.parsing.options import currency_code
from subsentry.bot.parsing.parts import Parts
from subsentry.bot.parsing.words import words
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.model import Field, Fix, Money, Period, Refusal, Subscription, Verb, _
from subsentry.model.bounds import is_plausible
from subsentry.text.amounts import find_amounts
from subsentry.text.durations import find_lengths, find_periods
from subsentry.text.zones import local_currency

LABELS = {
    Field.NAME: _("Name"),
    Field.PRICE: _("Amount"),
    Field.CURRENCY: _("Currency"),
    Field.PERIOD: _("Period"),
    Field.NEXT: _("Next renewal"),
    Field.NOTICE: _("Notice period"),
    Field.TERM: _("Term"),
    Field.CATEGORY: _("Category"),
    Field.NOTE: _("Note"),
}
QUESTIONS = {
    Field.NAME: _("What should it be called?"),
    Field.PRICE: _("What does it cost? For example: 12.99 USD"),
    Field.CURRENCY: _("Which currency? For example: EUR"),
    Field.PERIOD: _("How often is it billed? For example: monthly"),
    Field.NEXT: _("When does it next renew? For example: 5 January"),
    Field.NOTICE: _("How long is the notice period? For example: 3 months"),
    Field.TERM: _("How long is the contract's term? For example: 12 months"),
    Field.CATEGORY: _("What is it for? For example: work"),
    Field.NOTE: _("What shall I note?"),
}
USUAL = (Field.PRICE, Field.PERIOD, Field.NEXT, Field.NAME)
TEXTS = (Field.NAME, Field.CATEGORY, Field.NOTE)

Value = str | Money | Period | date | None


def fix(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    if target.field is None:
        _offer_fixes(reply, row)
    elif (value := _value(turn, row, target.field, target.value)) is not None:
        save(turn, reply, row, [Fix(target.field, value or None)])
    else:
        reply.question = Question(Command.FIX, target=Target.of(row, target.field))
        reply.say([reply.bold(row.name), " — ", QUESTIONS[target.field]])


def is_a_value(turn: Turn, target: Target, parts: Parts) -> bool:
    """Whether a message gives the value that was asked for, and so is no remark on something else."""
    row = turn.ledger.find(target.row) if target.row else None
    if row is None or target.field is None:
        return False
    if target.field in TEXTS:
        return target.field is Field.NOTE or not parts.cues.of("mood")
    is_about_another = parts.mentions or (parts.terms.price and target.field is not Field.PRICE)
    is_a_code = target.field is Field.CURRENCY and " " not in parts.text
    return not is_about_another and (
        is_a_code or (target.field is not Field.CURRENCY and _value(turn, row, target.field, parts.text) is not None)
    )


def save(turn: Turn, reply: Reply, row: Subscription, changes: Sequence[Fix]) -> None:
    for each in changes:
        if isinstance(each.value, date):
            check_date(each.value, turn.today)
        elif isinstance(each.value, Money | Period) and not is_plausible(each.value):
            raise Refusal(_("“{text}” is not an amount such as 12.99.", text=each.value))
        turn.decide(reply, Verb.FIX, Target.of(row), each)
    after, fields = turn.ledger_after(reply).find(row.reference) or row, [each.field for each in changes]
    deadline = Field.NOTICE in fields and after.notice and not after.needs_notice and after.renewal.cancel_by
    texts = [[LABELS[each.field], ": ", each.value] for each in changes if each.field in (Field.CATEGORY, Field.NOTE)]
    reply.say(_("Saved."), describe(after, reply), deadline and _("Cancel by {day}.", day=deadline), *texts)
    if Field.TERM in fields and not after.in_term:
        reply.question = Question(Command.FIX, target=Target.of(after, Field.NEXT))
        reply.say(_("When does the term of {service} end?", service=after.service))


def _offer_fixes(reply: Reply, row: Subscription) -> None:
    usual = [reply.button(LABELS[field], Command.FIX, Target.of(row, field)) for field in USUAL]
    others = reply.button(_("Something else"), Press.MORE_FIXES, Target.of(row))
    ignore = reply.button(_("Not a subscription"), Command.IGNORE, Target.of(row))
    reply.say(
        _("What is wrong with {service}?", service=row.name),
        _("You can also type it: “fix {service} price 12.99”.", service=row.service),
        buttons=[usual[:2], usual[2:], [others, ignore]],
    )


def more(turn: Turn, reply: Reply, target: Target) -> None:
    others = [reply.button(LABELS[f], Command.FIX, replace(target, field=f)) for f in LABELS if f not in USUAL]
    reply.say(buttons=[others[:3], others[3:], [reply.button(BACK, Press.BACK, Target(keyboard=turn.keyboard))]])
    reply.in_place = True


def _value(turn: Turn, row: Subscription, field: Field, text: str) -> Value:
    """Read a field's new value. Return None if the text gives none, and "" if it takes a notice period away."""
    if not (text := unicodedata.normalize("NFKC", text).strip()):
        return None
    match field:
        case Field.NAME | Field.CATEGORY | Field.NOTE:
            check_name(text)
            return " ".join(text.split())
        case Field.CURRENCY:
            return currency_code(text)
        case Field.PRICE:
            price = _price(turn, row, text)
            return price and replace(price, assumed=False)
        case Field.NEXT:
            return turn.terms_in(text).day
        case Field.NOTICE if re.fullmatch(words("nothing"), text.lower()):
            return ""
    found = (find_periods(text) if field is Field.PERIOD else []) or find_lengths(text)
    return found[0].value if found and is_plausible(found[0].value) else None


def _price(turn: Turn, row: Subscription, text: str) -> Money | None:
    """Read a price. A bare number or sign is in the currency that the row already has."""
    found = find_amounts(text, replace(turn.locale(text), home_currency=_currency(turn, row), signs={}))
    return found[0].value if found else bare_price(turn, row, turn.terms_in(text).number)


def bare_price(turn: Turn, row: Subscription, amount: Decimal | None) -> Money | None:
    """Put an amount in the row's currency, else the user's. With neither, ask rather than guess."""
    if amount is None:
        return None
    if currency := _currency(turn, row):
        return Money(amount, currency)
    raise Refusal(currency_wanted(amount))


def _currency(turn: Turn, row: Subscription) -> str | None:
    return row.price.currency if row.price else local_currency(turn.settings)
