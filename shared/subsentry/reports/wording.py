"""How a row's values are named wherever they are shown."""

from collections.abc import Iterable

from subsentry.catalogue.rates import convert, rates_date
from subsentry.i18n.translator import Translator
from subsentry.model import Basis, Finding, Kind, Money, Phrase, Renewal, Status, Subscription, _, totals

STATUSES = {
    Status.WASTE: _("Likely waste"),
    Status.REVIEW: _("Review"),
    Status.KEEP: _("Keep"),
    Status.LAPSED: _("Lapsed?"),
}
KINDS = {
    Kind.CHARGE: _("charge"),
    Kind.RENEWAL_NOTICE: _("renewal notice"),
    Kind.TRIAL: _("free trial"),
    Kind.PRICE_CHANGE: _("price change"),
    Kind.CANCELLATION: _("cancellation"),
    Kind.REFUND: _("refund"),
    Kind.PAYMENT_FAILED: _("failed payment"),
    Kind.CONTRACT: _("contract"),
    Kind.ENTRY: _("added by you"),
}
CATEGORIES = {
    "ai": _("AI tools"),
    "books": _("Books"),
    "charity": _("Donations"),
    "creator": _("Creators"),
    "developer": _("Developer tools"),
    "dating": _("Dating"),
    "education": _("Education"),
    "finance": _("Banking and loans"),
    "fitness": _("Fitness"),
    "food": _("Food"),
    "gaming": _("Games"),
    "health": _("Health"),
    "home": _("Home"),
    "hosting": _("Domains and hosting"),
    "housing": _("Rent and housing"),
    "insurance": _("Insurance"),
    "membership": _("Clubs and memberships"),
    "music": _("Music"),
    "news": _("News"),
    "security": _("Security"),
    "shopping": _("Shopping"),
    "social": _("Social"),
    "software": _("Software"),
    "storage": _("Storage"),
    "telecom": _("Phone and internet"),
    "transport": _("Transport"),
    "utilities": _("Utilities"),
    "video": _("Video"),
}


def category(row: Subscription) -> Phrase | str | None:
    """Return the name of its category, or the user's own word for it."""
    return CATEGORIES.get(row.category or "", None if row.category == "other" else row.category)


def what_for(row: Subscription, tr: Translator) -> str | None:
    plan = row.plan if row.plan and row.plan.casefold() != row.service.casefold() else None
    is_the_users = row.category not in (*CATEGORIES, "other", None)
    parts = (plan, category(row) if is_the_users or not plan else None, row.note)
    return tr([part for part in parts if part]) or None


def cost(row: Subscription, tr: Translator) -> str:
    """Describe the price and period, such as "9.99 USD monthly"."""
    if row.price is None:
        return tr(_("amount unknown"))
    price = tr(_("about {price}", price=row.price) if row.usage else row.price)
    return tr(_("{price} {cadence}", price=price, cadence=tr.cadence(row.period))) if row.period else price


def what_it_says(finding: Finding, tr: Translator) -> str:
    period = tr.cadence(finding.period) if finding.period else None
    return tr([part for part in (KINDS[finding.kind], finding.price, period) if part])


def guess(finding: Finding, tr: Translator) -> str:
    """Describe a reading for the user to confirm, such as "Free trial, ends 22 Jan, then 14.00 USD monthly"."""
    kind, day, price, period = finding.kind, finding.next_date, finding.price, finding.period
    paid = tr(_("{price} {cadence}", price=price, cadence=tr.cadence(period))) if price and period else price
    when = {Kind.TRIAL: _("ends {day}", day=day), Kind.CANCELLATION: _("ends {day}", day=day)}
    when |= {Kind.PRICE_CHANGE: _("from {day}", day=day)}
    dated = day and when.get(kind, _("next {day}", day=day))
    parts = (dated, paid and _("then {cost}", cost=paid)) if kind is Kind.TRIAL else (paid, dated)
    return capitalised(tr([part for part in (kind is not Kind.ENTRY and KINDS[kind], *parts) if part]))


def next_renewal(row: Subscription, tr: Translator) -> str:
    return _day_of(row.renewal, tr)


def next_charge(row: Subscription, tr: Translator) -> str:
    return _day_of(row.bill or row.renewal, tr)


def _day_of(renewal: Renewal, tr: Translator) -> str:
    if renewal.next is None:
        return tr(_("date unknown"))
    return tr(_("{day} (estimate)", day=renewal.next) if renewal.basis is Basis.LIKELY else renewal.next)


def notice_deadline(row: Subscription) -> Phrase:
    renewal = row.renewal
    return _("give notice by {day}, or it renews on {renewal}.", day=renewal.cancel_by, renewal=renewal.stoppable)


def missed_notice(row: Subscription) -> list[Phrase]:
    """Say that the time for notice has passed, or nothing while the next renewal can still be stopped."""
    renewal = row.renewal
    if row.notice is None or row.auto_renews is False or renewal.next is None or renewal.stoppable == renewal.next:
        return []
    passed = _("The time for notice ({length}) has passed.", length=row.notice)
    if renewal.cancel_by is None:
        return [passed]
    return [passed, _("Cancel by {day} to end it on {end}.", day=renewal.cancel_by, end=renewal.stoppable)]


def total(prices: Iterable[Money], home_currency: str | None, tr: Translator) -> str:
    """Format a sum for each currency. They are added up only with the date of the rate."""
    sums = totals(prices)
    apart = " + ".join(map(tr, sums))
    together = converted(sums, home_currency) if home_currency else None
    if together is None or [money.currency for money in sums] == [home_currency]:
        return apart
    return tr(_("{totals} (about {total} at ECB rates of {day})", totals=apart, total=together, day=rates_date()))


def converted(prices: Iterable[Money], currency: str) -> Money | None:
    """Add prices up in one currency. Return None if any has no rate: a total that leaves some out would mislead."""
    parts = [convert(price, currency) for price in prices]
    return totals(filter(None, parts))[0] if parts and all(parts) else None


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
