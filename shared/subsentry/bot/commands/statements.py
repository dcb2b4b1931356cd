"""`/statements`: the bank statements that are kept, and removing one."""

from subsentry.bot.intents import Command
from subsentry.bot.memory import Target
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.model import Action, Refusal, _

SHORT_ID_LENGTH = 8
MAX_LISTED = 8


def statements(turn: Turn, reply: Reply, text: str) -> None:
    """List the statements, the newest first; or, with `remove` and an id or a file name, remove one."""
    kept = sorted(turn.ledger.statements, key=lambda statement: statement.last, reverse=True)
    if name := text.removeprefix("remove").strip():
        named = [each for each in kept if name in (each.name, each.id[:SHORT_ID_LENGTH])]
        if len(named) != 1:
            raise Refusal(_("“{name}” does not name one statement. See /statements.", name=name[:100]))
        reply.action, reply.argument = Action.REMOVE_STATEMENT, named[0].id
    elif not kept:
        reply.say(_("No statements yet. Send me your bank's export: CSV, Excel, OFX or CAMT.053."))
    for number, each in enumerate(() if name else kept):
        short, about = (
            each.id[:SHORT_ID_LENGTH],
            _("{first} to {last}; payments kept: {count}", first=each.first, last=each.last, count=len(each.debits)),
        )
        remove = reply.button(_("Remove {name}", name=each.name), Command.STATEMENTS, Target(value=short))
        line = ["• ", reply.bold(each.name), " — ", about]
        reply.say(
            line,
            buttons=[[remove]] if number < MAX_LISTED else (),
            typed=[f"subsentry statements --remove {short}"],
            joined=bool(number),
        )
