"""Commands about the bot itself: the welcome, help, settings, status, and how to connect mail."""

from subsentry.bot.commands.settings import check_time, timezone
from subsentry.bot.intents import Command
from subsentry.bot.memory import Press, Question
from subsentry.bot.reply import Reply
from subsentry.bot.turn import Turn
from subsentry.i18n.translator import LANGUAGES, translator_for
from subsentry.model import Phrase, _

EXAMPLE = _("trial: Netflix, 14 days")
MENU = {
    Command.TRIAL: _("Track a free trial"),
    Command.TRIALS: _("Your trials"),
    Command.CHECK: _("Upcoming bills"),
    Command.LIST: _("All subscriptions, with totals"),
    Command.REVIEW: _("Questions for you"),
    Command.CANCEL: _("How to cancel"),
    Command.REPORT: _("The workbook and drafts"),
    Command.CALENDAR: _("Renewals for your calendar"),
    Command.ADDRESS: _("Connect your mail"),
    Command.STATEMENTS: _("Your bank statements"),
    Command.UNDO: _("Take back the last change"),
    Command.SETTINGS: _("Time zone, language and more"),
    Command.STATUS: _("Is everything working?"),
    Command.INVITE: _("Invite someone"),
    Command.EXPORT: _("Download all your data"),
    Command.DELETE: _("Erase all your data"),
    Command.HELP: _("What you can say"),
}
PHRASES = (
    EXAMPLE,
    _("iCloud 2.99 a month, renews on the 5th"),
    _("Netflix is 17.99 now"),
    _("cancelled Netflix"),
    _("what renews in March?"),
    _("how do I cancel Netflix?"),
)
MAX_UNREAD = 5


def menus() -> dict[str | None, list[tuple[str, str]]]:
    """Return Telegram's command menu for each language. The key None is for all other languages."""
    languages = [None, *(code for code in LANGUAGES if code != "en")]
    return {code: [(command, translator_for(code)(meaning)) for command, meaning in MENU.items()] for code in languages}


def start(turn: Turn, reply: Reply) -> None:
    welcome = _("I warn you before a free trial ends or a subscription renews. You can start right now:")
    reply.say(welcome, reply.code(EXAMPLE))
    reply.say(_("Send me receipts and I'll work out the rest. /help lists what you can say."))
    if turn.profile.settings.timezone is None:
        timezone(turn, reply, "")


def show_help(turn: Turn, reply: Reply) -> None:
    reply.say(reply.bold(MENU[Command.HELP]), *map(reply.code, PHRASES))
    reply.say(_("You can also send a receipt or contract, as a file or as pasted text."))
    for number, (command, meaning) in enumerate(item for item in MENU.items() if item[0] is not Command.HELP):
        reply.say([f"/{command} — ", meaning], joined=bool(number))


def hint(reply: Reply) -> None:
    reply.say(_("I didn't understand that. Try this, or see /help:"), reply.code(EXAMPLE))


def other_language(reply: Reply) -> None:
    reply.say(_("I speak {languages}, so I'll answer in English.", languages=list(LANGUAGES.values())))


def llm_notice(name: str) -> Phrase:
    return _(
        "A language model ({name}) helps to read billing mail, pictures and messages that I cannot place, "
        "so they are sent to it. "
        "To stop that: /settings llm off",
        name=name,
    )


def status(turn: Turn, reply: Reply) -> None:
    profile, never = turn.profile, _("never")
    checked = turn.settings.local(profile.last_check) if profile.last_check else None
    when = f"{reply.tr(checked.date())} {checked:%H:%M}" if checked else never
    reply.say(
        _("Last check: {when}", when=when),
        _("Last forwarded mail: {when}", when=profile.last_mail or never),
        _("Tracked: {count}", count=sum(row.running for row in turn.ledger.rows)),
        turn.ledger.unsure and _("Open questions: {count}. See /review.", count=len(turn.ledger.unsure)),
        check_time(turn, reply),
    )
    unread = [source for source in turn.ledger.sources if not (source.findings or source.dismissed)]
    unread.sort(key=lambda source: source.first_seen)
    if unread:
        title = _("Mail that looks like billing, but that I could not read: {count}", count=len(unread))
        reply.say(reply.bold(title), *(["• ", s.date or s.seen_on, " — ", s.title] for s in unread[-MAX_UNREAD:]))


def delete(turn: Turn, reply: Reply) -> None:
    reply.question = Question(Command.DELETE)
    reply.say(
        _("Erase all your mail, subscriptions and settings? This cannot be undone; /export saves a copy first."),
        _("Say “yes” to confirm."),
        buttons=[[reply.button(_("Erase everything"), Press.ERASE), reply.button(_("No"), Command.NO)]],
    )


def address(reply: Reply, own_address: str | None, billing_words: tuple[str, ...]) -> None:
    if own_address is None:
        reply.say(
            _("No forwarding address is set up here. Send me receipts as files (.eml, .pdf, .mbox) or as text."),
            _("For a whole mailbox, run “subsentry scan” on a computer."),
        )
        return
    # Translators: a Gmail search. Keep the English words, and add those of your language.
    words = reply.tr(_('receipt OR invoice OR subscription OR renewal OR renews OR trial OR billed OR "payment"'))
    search = " OR ".join([words, *('"{}"'.format(word.replace('"', "")) for word in billing_words)])
    reply.say(_("Forward receipts to this address, and keep it private:"), reply.code(own_address))
    reply.say(
        reply.bold("Gmail"),
        _("Settings → Forwarding → Add a forwarding address. I'll pass on Gmail's confirmation."),
        _("Then make a filter that forwards this search:"),
        reply.code(search),
    )
    outlook = _("Settings → Mail → Rules: if the subject or body has those words, redirect it here.")
    reply.say(reply.bold("Outlook"), outlook)
    icloud = _("Mail on icloud.com → Settings → Rules: one rule for each word, forwarding here.")
    reply.say(reply.bold("iCloud"), icloud)
    reply.say(
        reply.bold(_("Older mail")),
        _("A filter sees only new mail. Select old receipts and “Forward as attachment”, all in one mail."),
        buttons=[[reply.button(_("Replace this address"), Press.NEW_ADDRESS)]],
    )


def calendar_link(reply: Reply, url: str) -> None:
    reply.say(
        _("Subscribe to this in your calendar. Anyone who has it can see your renewals and open your sources:"),
        reply.code(url),
        buttons=[[reply.button(_("Revoke my links"), Press.NEW_LINK)]],
    )
