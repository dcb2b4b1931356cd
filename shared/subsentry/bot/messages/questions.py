"""The question about an unsure mail or a picture, with the best guess as a button."""

import shlex

from subsentry.bot.intents import Command, Terms
from subsentry.bot.memory import Answer, Press, Question, Target
from subsentry.bot.reply import Reply
from subsentry.ledger.doubts import Unsure
from subsentry.model import Block, Button, Kind, _, lacks_its_date
from subsentry.reports import wording

NOT_A_SUBSCRIPTION = _("Not a subscription")


def ask_about(reply: Reply, item: Unsure) -> Block:
    if item.is_a_claim:
        return _confirm_sender(reply, item)
    if len(item.doubt.guesses) > 1 and item.source.doubt:
        return _confirm_several(reply, item)
    return _ask_for_date(reply, item) if lacks_its_date(item.guess) else _confirm(reply, item)


def answer_button(reply: Reply, label: object, item: Unsure, answer: Answer) -> Button:
    return reply.button(label, Press.UNSURE, Target(item.reference, value=answer))


def terms_of(item: Unsure, command: Command) -> Terms:
    """Return what is known of the mail, for the user to complete. A trial's length counts from the mail's day."""
    guess, start = item.guess, item.day if command is Command.TRIAL else None
    return Terms(guess.service, start=start, price=guess.price, period=guess.period)


def _confirm(reply: Reply, item: Unsure) -> Block:
    guess = wording.guess(item.guess, reply.tr)
    other = answer_button(reply, _("Something else"), item, Answer.OTHER)
    return reply.say(
        ["❔ ", reply.bold(item.guess.service), " — ", _("I'm not sure what this is.")],
        *_origin(reply, item),
        buttons=[[answer_button(reply, guess, item, Answer.YES)], [other, _refusal(reply, item)]],
        typed=[[guess, ": ", _to_type(item, Answer.YES)], [NOT_A_SUBSCRIPTION, ": ", _to_type(item, Answer.NO)]],
    )


def _confirm_sender(reply: Reply, item: Unsure) -> Block:
    text = _(
        "a mail says this, but I can't tell that it is theirs: {claim}.", claim=wording.guess(item.guess, reply.tr)
    )
    yes, no = _("It is theirs"), _("Ignore it")
    return reply.say(
        ["❔ ", reply.bold(item.guess.service), " — ", text],
        *_origin(reply, item),
        _("Until you confirm it, I warn as before."),
        buttons=[[answer_button(reply, yes, item, Answer.YES), answer_button(reply, no, item, Answer.NO)]],
        typed=[[yes, ": ", _to_type(item, Answer.YES)], [no, ": ", _to_type(item, Answer.NO)]],
    )


def _confirm_several(reply: Reply, item: Unsure) -> Block:
    save, discard = _("Save them"), _("No")
    return reply.say(
        ["❔ ", _("I read these. Are they right?")],
        *(["• ", reply.bold(each.service), " — ", wording.guess(each, reply.tr)] for each in item.doubt.guesses),
        buttons=[[answer_button(reply, save, item, Answer.YES), answer_button(reply, discard, item, Answer.NO)]],
        typed=[[save, ": ", _to_type(item, Answer.YES)], [discard, ": ", _to_type(item, Answer.NO)]],
    )


def _ask_for_date(reply: Reply, item: Unsure) -> Block:
    """Ask for a missing date. A typed answer goes to the first such question in a message; the next is asked then."""
    if item.guess.kind is Kind.TRIAL:
        text = _("a mail of {day} tells of a free trial, but not its end. How long is it?", day=item.day)
        command, answer, example = Command.TRIAL, Answer.TRIAL, _("14 days")
    else:
        text = _("a mail of {day} tells of a renewal, but not its date. When is it?", day=item.day)
        command, answer, example = Command.ADD, Answer.PLAN, _("5 January")
    is_first = reply.question is None
    reply.question = reply.question or Question(command, terms_of(item, command))
    own_turn = [] if is_first else [answer_button(reply, _("Answer: {name}", name=item.guess.service), item, answer)]
    return reply.say(
        ["❔ ", reply.bold(item.guess.service), " — ", text],
        *_origin(reply, item),
        buttons=[[*own_turn, _refusal(reply, item)]],
        typed=[_to_type(item, reply.tr(example)), [NOT_A_SUBSCRIPTION, ": ", _to_type(item, Answer.NO)]],
    )


def _origin(reply: Reply, item: Unsure) -> list[object]:
    """Return the sender, the subject and the telling sentence. A confidential mail's words stay out of the chat."""
    source, sentence = item.source, item.doubt.sentence
    # As code, so that Telegram makes no link of a stranger's address.
    heading = " · ".join(reply.tr(part) for part in (source.sender, not source.label and source.title) if part)
    return [reply.code(heading), sentence and sentence != source.subject and not source.label and f"“{sentence}”"]


def _refusal(reply: Reply, item: Unsure) -> Button:
    return answer_button(reply, NOT_A_SUBSCRIPTION, item, Answer.NO)


def _to_type(item: Unsure, answer: str) -> str:
    return f"subsentry review {shlex.quote(item.guess.service)} {answer}"
