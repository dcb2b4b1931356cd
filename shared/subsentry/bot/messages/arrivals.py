"""What the bot says about mail and files that came in."""

from collections.abc import Iterator, Sequence

from subsentry.bot.intents import Command
from subsentry.bot.memory import Target
from subsentry.bot.messages.questions import ask_about
from subsentry.bot.messages.views import describe, review_button, totals
from subsentry.bot.messages.warnings import Warnings
from subsentry.bot.reply import Reply
from subsentry.ledger.build import Ledger
from subsentry.ledger.doubts import Unsure
from subsentry.model import Kind, Phrase, Source, State, Statement, Status, Subscription, _, _n
from subsentry.reports.bank import findings_of_the_bank, news_of_the_bank
from subsentry.reports.priorities import by_priority
from subsentry.reports.summary import Summary
from subsentry.reports.wording import what_it_says

FIRST_THINGS = 3
MAX_ON_A_RECEIPT = 5
MAX_PROBLEMS = 10
MAX_QUESTIONS = 3


def answer_to_forward(reply: Reply, ledger: Ledger, read: Sequence[Source], problems: Sequence[Phrase]) -> list[Unsure]:
    """Say what was read, or why nothing was, and return the unsure mail that it asked about.

    Whoever sends something by hand always gets an answer.
    """
    ids = {source.id for source in read}
    read = [source for source in ledger.sources if source.id in ids] if len(read) == 1 and read[0].doubt else read
    rows, unsure = _rows_with(ledger, read), _to_ask_about(ledger, read)
    if len(read) > 1 or len(rows) > MAX_ON_A_RECEIPT:
        reply.say(
            _n("Read {n} document.", "Read {n} documents.", len(read)),
            _("Subscriptions in them: {count}", count=len(rows)),
        )
        _overview(reply, ledger, rows)
    elif read and rows:
        for row in rows:
            finding = next(item.finding for item in ledger.evidence_for(row) if item.source.id == read[0].id)
            _say_row(reply, row, _("Read: {what}.", what=what_it_says(finding, reply.tr)), len(rows) > 1)
    elif read and not problems and not unsure:
        reply.say(_why_nothing(read[0], reply))
    if problems:
        reply.say(*(["⚠️ ", problem] for problem in problems[:MAX_PROBLEMS]))
    if len(rows) <= MAX_ON_A_RECEIPT:  # With more, the review asks.
        _ask_about_lapsed(reply, ledger, rows, read)
    for item in unsure:
        ask_about(reply, item)
    return unsure


def _overview(reply: Reply, ledger: Ledger, rows: Sequence[Subscription]) -> None:
    """Give the yearly total and the few rows that most need the user, with the way into a review of them all."""
    reply.say(*totals(ledger, reply)[1:], joined=True)
    first = by_priority(row for row in rows if row.listed and not row.is_bill)[:FIRST_THINGS]
    if first:
        reply.heading(_("Look at these first"))
    for row in first:
        why = row.reasons[0] if row.reasons and row.status is not Status.KEEP and not row.needs_notice else None
        reply.say(["• ", *describe(row, reply), why and ". ", why], joined=True)
    buttons = [[review_button(reply)]] if first else []
    reply.say(_("/list shows them all, and /report makes the workbook."), buttons=buttons)


def _to_ask_about(ledger: Ledger, read: Sequence[Source]) -> list[Unsure]:
    """Return the open questions in a batch. One unsure mail that was sent alone is asked about however old it is."""
    if len(read) == 1 and read[0].doubt:
        return [Unsure(read[0], read[0].doubt)]
    ids = {source.id for source in read}
    return [item for item in ledger.unsure if item.source.id in ids][:MAX_QUESTIONS]


def answer_to_statements(reply: Reply, ledger: Ledger, statements: Sequence[Statement]) -> None:
    first, last = min(each.first for each in statements), max(each.last for each in statements)
    news = [[f"• {row.name} — ", said] for row in ledger.listed if (said := news_of_the_bank(row))]
    reply.say(
        _("Read a statement from {first} to {last}.", first=first, last=last),
        *findings_of_the_bank(ledger.listed, ledger.seen_once),
        *news[:MAX_PROBLEMS],
        *totals(ledger, reply)[1:2],
    )
    reply.say(
        _("I keep only the payments that may be for a plan or a bill, and not the file. /statements removes them."),
        buttons=[[review_button(reply)]] if ledger.listed else (),
    )


def news_in(reply: Reply, ledger: Ledger, read: Sequence[Source]) -> None:
    """Say what is new in automatically forwarded mail, which otherwise gets no answer."""
    ids = {source.id for source in read}
    for row in _rows_with(ledger, read):
        if row.running and (news := next(_news(ledger, row, ids), None)):
            _say_row(reply, row, news, several=False)


def summary_of_report(reply: Reply, summary: Summary) -> None:
    if summary.alerts:
        reply.say(*map(reply.bold, summary.alerts))
    for section in summary.sections:
        reply.heading(section.heading)
        for name, text in section.items:
            reply.say(f"• {name} — {text}", joined=True)
    reply.say(*summary.notes)


def _rows_with(ledger: Ledger, read: Sequence[Source]) -> list[Subscription]:
    ids = {source.id for source in read}
    return [row for row in ledger.rows if any(source.id in ids for source in row.sources)]


def _say_row(reply: Reply, row: Subscription, lead: Phrase, several: bool) -> None:
    wrong = reply.tr(_("Wrong"))
    label = f"{wrong}: {row.name}" if several else wrong
    reply.say([lead, " ", *describe(row, reply)], buttons=[[reply.button(label, Command.FIX, Target.of(row))]])


def _news(ledger: Ledger, row: Subscription, ids: set[str]) -> Iterator[Phrase]:
    evidence = ledger.evidence_for(row)
    new = [item for item in evidence if item.source.id in ids]
    known = [item.finding for item in evidence if item.source.id not in ids]
    if row.state is State.TRIAL and not any(f.kind is Kind.TRIAL and f.next_date == row.renewal.next for f in known):
        yield _("New trial.")
    # Charges that do not say that they recur become a subscription only with the second.
    silent = all(f.kind is Kind.CHARGE and not f.recurring for f in known) and len(row.charges) == 2
    if not known or (silent and row.charges[-1].source.id in ids):
        yield _("New subscription.")
    if row.failed_on and any(item.kind is Kind.PAYMENT_FAILED for item in new):
        yield _("A payment failed on {day}.", day=row.failed_on)
    rise = row.rise
    since = min(item.day for item in new)
    told = [item.finding.price for item in evidence[-4:] if item.source.id not in ids and item.day <= since]
    is_news = rise and not any(price and price.same_price(rise.new) for price in told)
    if rise and is_news and any(item.finding.price == rise.new for item in new):
        yield _("The price rises from {old} to {new}.", old=rise.old, new=rise.new)


def _why_nothing(source: Source, reply: Reply) -> Phrase:
    if not source.findings:
        return _("I found nothing about a subscription in that. You can type it instead; see /help.")
    finding = source.findings[0]
    what = f"{finding.service}: {what_it_says(finding, reply.tr)}"
    if finding.recurring is False:
        return _("Read: {what}. It looks like a one-off, so I'm not tracking it.", what=what)
    if finding.kind is Kind.CHARGE and finding.recurring is None:
        return _("Read: {what}. It doesn't say that it recurs; I'll track it if it repeats.", what=what)
    return _("Read: {what}.", what=what)


def _ask_about_lapsed(reply: Reply, ledger: Ledger, rows: Sequence[Subscription], read: Sequence[Source]) -> None:
    """Ask "Still paying?" for lapsed rows whose mail is new today, so that forwarding it again does not ask again."""
    ids = {source.id for source in read}
    new = [row for row in rows if row.sources[-1].id in ids and row.sources[-1].seen_on == ledger.today]
    lapsed = [row for row in new if row.lapsed_on]
    Warnings(reply, ledger.settings, ledger.today).ask_if_still_paying(lapsed)
