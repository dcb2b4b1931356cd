"""Receive one mail, file or pasted text: store what it says, and answer if that is called for."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from io import BytesIO

from subsentry.bot.messages.arrivals import answer_to_forward, answer_to_statements, news_in
from subsentry.extraction.extractor import Reason
from subsentry.jobs.app import App
from subsentry.jobs.check import send_alerts
from subsentry.jobs.mail.gmail import ForwardingRequest, forwarding_request
from subsentry.jobs.mail.ingest import Arrival, Reading
from subsentry.jobs.mail.runner import Runner, in_this_process, read_item
from subsentry.jobs.mail.second_reader import SecondReader, is_for_the_model
from subsentry.jobs.ports import Blocked, Unreachable
from subsentry.jobs.send import new_reply, send, tell, tell_of_llm
from subsentry.ledger.alerts import question_mark
from subsentry.model import Channel, Envelope, Phrase, Topic, _
from subsentry.reading.document import Document, Unreadable
from subsentry.reading.sources.containers import contents
from subsentry.reading.sources.items import Failure, Item
from subsentry.storage.account import Account
from subsentry.storage.claims import Busy

IMMEDIATE_TOPICS = (Topic.RECHARGE, Topic.CANCELLATION)
# With one last call and its retry, this stays within a function's 120 seconds.
LLM_BUDGET = timedelta(seconds=35)


def receive(app: App, account: Account, item: Item, channel: Channel, envelope: Envelope | None = None) -> None:
    """Read and store one mail or upload, and answer if it was sent by hand or holds news."""
    arrival = Arrival(channel, app.now(), account.today(app.now()), envelope)
    items = contents(item.name, BytesIO(item.data)) if channel is Channel.UPLOAD else [item]
    readings, problems = _read(account, items, app.runner() if app.runner else in_this_process)
    if envelope and readings and (request := forwarding_request(readings[0].document, envelope.recipient)):
        _relay_confirmation(app, account, request, envelope)
        return
    readings = _with_second_reading(app, account, readings)
    problems += [problem for reading in readings for problem in reading.problems]
    if channel is Channel.SES and not readings:
        # Nobody holds another copy, so it is kept for a parser that can read it.
        account.add_source(arrival.source(Reading(Document(item.data, ".eml", item.name))), item.data)
    statements = [arrival.statement(r.document, r.export, account.settings) for r in readings if r.export]
    for statement in statements:
        account.add_statement(statement)
    was_forwarded = not readings or any(r.document.forwarded or r.reason is Reason.STATEMENT for r in readings)
    readings = [reading for reading in readings if not reading.export]
    sources = [arrival.source(reading) for reading in readings]
    for source, reading in zip(sources, readings, strict=True):
        # Kept even with no findings, so that a better parser can read it later.
        if reading.billing_like and (reading.doubt or not reading.document.is_picture):
            account.add_source(source, reading.document.raw)
    if channel is not Channel.UPLOAD:
        account.update(lambda profile: profile.with_mail_on(arrival.day), create=False)
    # In a polled mailbox, a forward is one that a friend sent to the user, not one that the user sent to us.
    forwarded = channel is Channel.SES and was_forwarded
    by_hand = channel is Channel.UPLOAD or forwarded
    if account.profile.paused or not (by_hand or any(source.findings or source.doubt for source in sources)):
        return

    reply, ledger = new_reply(account), account.ledger(app.now())
    asked = answer_to_forward(reply, ledger, sources, problems) if by_hand else []
    if by_hand and statements:
        answer_to_statements(reply, ledger, statements)
    if not by_hand:
        news_in(reply, ledger, sources)
    with suppress(Busy):  # A check is running. It, or tomorrow's, asks these too.
        send_alerts(app, account, IMMEDIATE_TOPICS if by_hand else (*IMMEDIATE_TOPICS, Topic.TRIAL_END), ledger)
    send(app, account, reply)
    account.add_marks(map(question_mark, asked))


def _relay_confirmation(app: App, account: Account, request: ForwardingRequest, envelope: Envelope) -> None:
    """Relay Gmail's confirmation link, only with Google's signature: it is the one link the bot asks anyone to open."""
    if envelope.signer == "google.com" and envelope.dmarc != "FAIL":
        asks = _(
            "Gmail asks to forward mail from {mailbox}. If that is yours, open this link:",
            mailbox=request.mailbox or "?",
        )
        tell(app, account, asks, request.link, request.code and _("Confirmation code: {code}", code=request.code))


def _read(account: Account, items: Iterable[Item | Failure], run: Runner) -> tuple[list[Reading], list[Phrase]]:
    readings: list[Reading] = []
    problems: list[Phrase] = []
    for item in items:
        try:
            if isinstance(item, Failure):
                raise Unreadable(item.cause)
            readings += read_item(item, account.settings, run)
        except Unreadable as error:
            problems.append(_("I could not read that. {cause}", cause=error.cause))
    return readings, problems


def _with_second_reading(app: App, account: Account, readings: list[Reading]) -> list[Reading]:
    """Have the language model read too, if there is one and the user has been told of it."""
    reader = SecondReader.of(app.llm, account, app.now, LLM_BUDGET)
    if reader is None or not any(map(is_for_the_model, readings)):
        return readings
    with suppress(Blocked, Unreachable):  # The mail must be stored whatever Telegram does.
        tell_of_llm(app, account)
    return list(map(reader.read, readings)) if account.profile.told_of_llm == reader.llm.name else readings
