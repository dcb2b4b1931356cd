"""`/review`: going through the unsure mail, and taking the user's answers about it."""

from dataclasses import replace

from subsentry.bot.commands import entries, walk
from subsentry.bot.intents import Command, Terms
from subsentry.bot.memory import Answer, Target
from subsentry.bot.messages.questions import answer_button, ask_about, terms_of
from subsentry.bot.messages.views import describe
from subsentry.bot.parsing.cues import Do
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.ledger.doubts import Unsure
from subsentry.model import Kind, Refusal, Verb, _
from subsentry.text.names import vendor_key

ALL = "all"


def review(turn: Turn, reply: Reply, text: str) -> None:
    """Show the first open question, or `all`; or take an answer, as in `Kitewise yes` or `Kitewise 14 days`."""
    items = turn.ledger.unsure
    if text not in ("", ALL):
        item, said = _named(items, text)
        _take(turn, reply, item, said) if said else ask_about(reply, item)
    elif items:
        reply.heading(_("Open questions: {count}", count=len(items)))
        for item in items if text else items[:1]:
            ask_about(reply, item)
    else:
        walk.next_row(turn, reply, "")


def pressed(turn: Turn, reply: Reply, target: Target) -> None:
    document = target.row.latest if target.row else None
    unsure = (*turn.ledger.unsure, *filter(None, map(Unsure.of, turn.ledger.sources)))
    if item := next((item for item in unsure if item.source.id == document), None):
        _take(turn, reply, item, target.value)
    else:
        reply.say(_("That question is settled. /review shows what is open."))


def ask_next(turn: Turn, reply: Reply) -> None:
    """Go on to the next question, if this turn settled one."""
    if reply.decisions and not reply.question and len(turn.ledger.unsure) > 1:
        left = turn.ledger_after(reply).unsure
        if 0 < len(left) < len(turn.ledger.unsure):
            ask_about(reply, left[0])


def _named(items: list[Unsure], text: str) -> tuple[Unsure, str]:
    """Split the text into the longest name that an open question has, and the rest."""
    by_name, parts = {vendor_key(item.guess.service): item for item in items}, text.split()
    for end in range(len(parts), 0, -1):
        if item := by_name.get(vendor_key(" ".join(parts[:end]))):
            return item, " ".join(parts[end:])
    raise Refusal(_("There is no question about “{name}”. /review shows what is open.", name=text[:100]))


def _take(turn: Turn, reply: Reply, item: Unsure, said: str) -> None:
    match said.lower():
        case Answer.YES if item.source.doubt or item.is_a_claim:
            _accept(turn, reply, item)
        case Answer.NO if item.is_a_claim:
            turn.decide(reply, Verb.REJECT, Target(item.reference))
            reply.say(_("Nothing was changed."))
        case Answer.NO:
            turn.decide(reply, Verb.REJECT, Target(item.reference))
            reply.say(
                _("Understood. I won't ask about such mail from {service} again.", service=item.guess.service)
                if item.source.sender
                else _("Nothing was saved."),
            )
        case Answer.OTHER:
            choices = {Answer.TRIAL: _("Free trial"), Answer.PLAN: _("Paid plan")}
            buttons = [answer_button(reply, label, item, answer) for answer, label in choices.items()]
            reply.say(_("What is {service}?", service=item.guess.service), buttons=[buttons])
        case _:
            _enter(turn, reply, item, said)


def _accept(turn: Turn, reply: Reply, item: Unsure) -> None:
    turn.decide(reply, Verb.ACCEPT, Target(item.reference))
    rows = [row for row in turn.ledger_after(reply).rows if any(s.id == item.source.id for s in row.sources)]
    reply.say(_("Saved."), *(describe(row, reply) for row in rows))


def _enter(turn: Turn, reply: Reply, item: Unsure, said: str) -> None:
    """Save the user's own account of the mail as a typed entry, which asks for whatever it lacks."""
    is_choice = said in (Answer.TRIAL, Answer.PLAN)
    parts = turn.context(said).stated(said)
    names_a_trial = parts.has(Do.TRIAL)
    is_trial = names_a_trial or (item.guess.kind is Kind.TRIAL and not is_choice and not parts.terms.period)
    known: Terms = terms_of(item, Command.TRIAL if is_trial else Command.ADD)
    if is_choice and not is_trial:
        known = replace(known, price=None, period=None) if item.source.doubt else known
    terms = entries.answered(turn, known, parts.terms, said) or known
    (entries.add_trial if is_trial else entries.add_subscription)(turn, reply, terms)
