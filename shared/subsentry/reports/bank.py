"""What only a bank statement beside the mail can say."""

from collections.abc import Iterator, Sequence

from subsentry.model import Channel, Phrase, Subscription, _, _n


def findings_of_the_bank(rows: Sequence[Subscription], seen_once: Sequence[str]) -> Iterator[Phrase]:
    if plans := [row.name for row in rows if row.running and row.sends_no_mail and not row.is_bill]:
        yield _n(
            "{n} plan found that sends no mail: {names}.",
            "{n} plans found that send no mail: {names}.",
            len(plans),
            names=plans,
        )
    if bills := [row.name for row in rows if row.running and row.is_bill]:
        yield _("Bills, which do not warn: {names}.", names=bills)
    if seen_once:
        yield _("Paid once; a longer statement would show whether they recur: {names}.", names=list(seen_once))


def news_of_the_bank(row: Subscription) -> Phrase | None:
    """Return the reason for a row's status, if it is a statement's line that gave it."""
    by_bank = {charge.day for charge in row.charges if charge.source.channel is Channel.BANK}
    days = (row.recharge and row.recharge.charge.day, row.trial and row.trial.converted_on, row.rise and row.rise.day)
    is_news = row.unpaid_since or any(day in by_bank for day in days)
    return row.reasons[0] if is_news and row.reasons and not row.is_bill else None
