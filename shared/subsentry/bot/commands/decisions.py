"""What the user decides about a row: cancelled, keep, ignore, snooze, merge, split, undo."""

from dataclasses import replace

from subsentry.bot.commands.matching import several_rows
from subsentry.bot.intents import Command
from subsentry.bot.memory import Press, Target
from subsentry.bot.messages.views import BACK, date_wanted, describe
from subsentry.bot.messages.warnings import CANCELLED, HOW, KEEP, SNOOZE, ask_for_plan
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.catalogue.services import store_link
from subsentry.model import MONTH, Phrase, State, Subscription, Verb, _, _n
from subsentry.reports.cancelling import way_for
from subsentry.reports.drafts import Purpose, draft_for
from subsentry.reports.wording import missed_notice


def offer(reply: Reply, row: Subscription, text: Phrase) -> None:
    """Offer the usual commands for a row that is named in a message that was not understood."""
    choices = {Command.CANCELLED: CANCELLED, Command.KEEP: KEEP, Command.CANCEL: HOW, Command.FIX: _("Wrong")}
    buttons = [reply.button(label, command, Target.of(row)) for command, label in choices.items()]
    reply.say(text, describe(row, reply), buttons=[buttons[:2], buttons[2:]])


def show_choices(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    choices = {Command.CANCELLED: CANCELLED, Command.KEEP: KEEP, Command.SNOOZE: SNOOZE, Command.CANCEL: HOW}
    buttons = [reply.button(label, command, target) for command, label in choices.items()]
    label = reply.button(f"{reply.tr(BACK)} · {row.name}", Press.BACK, Target(keyboard=turn.keyboard))
    reply.say(buttons=[buttons[:2], buttons[2:], [label]])
    reply.in_place = True


def back(turn: Turn, reply: Reply, target: Target) -> None:
    reply.say(buttons=target.keyboard)
    reply.in_place = True


def pick(turn: Turn, reply: Reply, until: str) -> None:
    rows = [row for row in turn.ledger.rows if row.next_charge and row.next_charge.isoformat() <= until]
    reply.say(_("Which one do you mean?"))
    for row in rows:
        reply.say(buttons=[[reply.button(row.name, Press.OPEN, Target.of(row))]], joined=True)


def remark(turn: Turn, reply: Reply, name: str) -> None:
    for row in several_rows(turn.ledger, [name]):
        offer(reply, row, _("Nothing was changed."))
    if not reply.blocks:
        reply.say(_("Nothing was changed."))


def cancelled(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    if row.state is State.CANCELLED and not target.value:
        reply.say([reply.bold(row.name), " — ", row.renewal.why])
        return
    turn.decide(reply, Verb.CANCELLED, target)
    after = turn.ledger_after(reply).find(row.reference) or row
    if after.state is not State.CANCELLED:  # It was some time ago, and they have been charged since.
        reply.say(describe(after, reply), *after.reasons[:1])
    elif row.contract and after.runs_until:
        late = row.renewal.next and after.runs_until > row.renewal.next
        reply.say(
            _(
                "{service} is marked as cancelled. Its contract runs until {day}, so expect bills until then.",
                service=row.name,
                day=after.runs_until,
            ),
            late and _("It was too late to stop the renewal on {day}.", day=row.renewal.next),
        )
    else:
        text = _("{service} is marked as cancelled. I'll tell you if a receipt still comes.", service=row.name)
        reply.say(text)


def how_to_cancel(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    way = way_for(row, turn.settings, reply.tr)
    deadline = [_("Cancel by {day}.", day=row.renewal.cancel_by)] if row.renewal.cancel_by else []
    paypal = store_link("PayPal") if row.via == "PayPal" else None
    reply.say(
        reply.bold(_("To cancel {service}", service=row.name)),
        way.steps,
        reply.link(way.label, way.url),
        paypal and reply.link(_("Also stop the automatic payment in PayPal"), paypal),
        *(missed_notice(row) or deadline),
    )
    if not row.in_store:
        draft = draft_for(row, Purpose.CANCEL, turn.settings)
        offer = _("Or send this to {address}:", address=row.contact) if row.contact else _("Or send them this:")
        reply.say(offer, reply.code(draft.body.strip()))
    done = reply.button(f"✅ {reply.tr(CANCELLED)}", Command.CANCELLED, target)
    reply.say(_("When it is done, say “cancelled {service}”.", service=row.service), buttons=[[done]])


def keep(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    if not row.running or (row.lapsed_on and not row.is_bill):
        reopen(turn, reply, row, target, Verb.PAYING)
        return
    turn.decide(reply, Verb.KEEP, target)
    after = turn.ledger_after(reply).find(row.reference) or row
    reply.say(_what_keeping_means(after, target))


def _what_keeping_means(row: Subscription, target: Target) -> Phrase:
    if not row.kept:
        return _("The price of {service} has risen since that message, so I'll still warn you.", service=row.name)
    if row.state is State.TRIAL:
        return _("Keeping {service}. When the trial ends, I'll count it as a paid plan.", service=row.name)
    if row.is_short:
        return _("Keeping {service}. No more warnings unless its price rises.", service=row.name)
    if day := target.deadline:
        return _("Keeping {service} on {day}. I'll warn before the renewal after that.", service=row.name, day=day)
    return _("Keeping {service}.", service=row.name)


def reopen(turn: Turn, reply: Reply, row: Subscription, target: Target, verb: Verb) -> None:
    turn.decide(reply, verb, target)
    after = turn.ledger_after(reply).find(row.reference) or row
    if row.state is State.ENDED and after.trial and not after.period:
        ask_for_plan(reply, after)
        return
    text = _("{service} counts as active.", service=row.name)
    reply.say(text, describe(after, reply), not after.renewal.next and date_wanted(row))


def keep_monthly(turn: Turn, reply: Reply) -> None:
    rows = [row for row in turn.ledger.rows if row.state is State.ACTIVE and row.cycle == MONTH]
    rows = [row for row in rows if not (row.kept or row.lapsed_on)]
    for row in rows:
        turn.decide(reply, Verb.KEEP, Target.of(row))
    text = _n(
        "Keeping {n} monthly plan. No more warnings unless a price rises.",
        "Keeping {n} monthly plans. No more warnings unless a price rises.",
        len(rows),
    )
    reply.say(text)


def ignore(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    turn.decide(reply, Verb.IGNORE, target)
    reply.say(_("Ignoring {service}, in later mail too. That does not cancel it.", service=row.name))


def snooze(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    if row.running and not row.renewal.next:
        reply.say(date_wanted(row))
        return
    turn.decide(reply, Verb.SNOOZE, target)
    reply.say(_("I'll remind you of {service} at tomorrow's check.", service=row.name))


def merge(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    other = turn.ledger.find(target.other) if target.other else None
    if other is None or other is row:
        reply.say(_("Name two different rows, as in “merge X and Y”."))
        return
    turn.decide(reply, Verb.MERGE, replace(target, value=""))
    reply.say(_("Saved."), describe(turn.ledger_after(reply).find(row.reference) or row, reply))


def split(turn: Turn, reply: Reply, row: Subscription, target: Target) -> None:
    turn.decide(reply, Verb.SPLIT, target)
    after = turn.ledger_after(reply)
    if len(after.rows) <= len(turn.ledger.rows):
        reply.decisions.clear()
        reply.say(_("I can't split {service}: its charges have one plan, account and price.", service=row.name))
        return
    documents = {source.id for source in row.sources}
    parts = [part for part in after.rows if part.reference.latest in documents]
    reply.say(_("Saved."), *(describe(part, reply) for part in parts))


def undo(turn: Turn, reply: Reply, named: str) -> None:
    """Take back the turn that an Undo button names, else the last."""
    turns = [decision.turn for decision in turn.ledger.decisions]
    last = named if turn.keyboard else next(reversed(turns), "")
    if last not in turns:
        reply.say(_("There is nothing to undo."))
        return
    turn.decide(reply, Verb.UNDO, Target(value=last))
    references = [decision.row for decision in turn.ledger.decisions if decision.turn == last and decision.row]
    names = list(dict.fromkeys(row.name for reference in references if (row := turn.ledger.find(reference))))
    after = turn.ledger_after(reply)
    names = names or [item.guess.service for item in after.unsure if item.reference in references]
    rows = {id(row): row for reference in references if (row := after.find(reference))}.values()
    reply.say(_("Undone: the last change to {services}.", services=names), *(describe(row, reply) for row in rows))
