"""Rates each row Likely waste, Review or Keep, with reasons. It takes the whole list: waste often comes in pairs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

from subsentry.catalogue import services as catalogue
from subsentry.catalogue.rates import convert
from subsentry.model import Basis, Money, Phrase, Settings, State, Status, Subscription, _, _n
from subsentry.text.names import vendor_key

RECENTLY = timedelta(days=90)


def with_status(rows: Sequence[Subscription], settings: Settings, today: date) -> list[Subscription]:
    overlaps = Overlaps([row for row in rows if row.state is State.ACTIVE and not row.lapsed_on])
    return [_judged(row, overlaps, settings, today) for row in rows]


def in_home_currency(price: Money, settings: Settings) -> Decimal:
    """Convert a price for comparing with a threshold. With no home currency or no rate, it counts as it stands."""
    return ((settings.home_currency and convert(price, settings.home_currency)) or price).amount


class Overlaps:
    """Active rows that pay for the same thing."""

    def __init__(self, active: Sequence[Subscription]) -> None:
        self._oldest: dict[tuple[object, ...], Subscription] = {}
        self._bundles: dict[str, Subscription] = {}
        self._groups: dict[str, list[Subscription]] = defaultdict(list)
        for row in sorted(active, key=lambda row: row.charges[0].day if row.charges else date.max):
            self._oldest.setdefault(_product(row), row)
            self._oldest.setdefault((row.reference.vendor, row.in_store), row)
            if service := _service(row):
                self._bundles |= dict.fromkeys(service.includes, row)
                if service.replaces_group:
                    self._groups[service.replaces_group].append(row)

    def duplicate(self, row: Subscription) -> Phrase | None:
        if bundle := self._bundles.get(row.catalogue_id or ""):
            return _("{bundle} already includes it.", bundle=bundle.service)
        twin = self._oldest.get(_product(row), row)
        if twin is row and row.in_store:
            twin = self._oldest.get((row.reference.vendor, False), row)
        if twin is row or not (twin.last_charge and row.last_charge):
            return None
        return _("Paid twice side by side: on {first} and {second}.", first=twin.last_charge, second=row.last_charge)

    def rival(self, row: Subscription) -> Subscription | None:
        service = _service(row)
        group = self._groups.get(service.replaces_group or "", []) if service else []
        return next((other for other in group if other.catalogue_id != row.catalogue_id), None)


def _service(row: Subscription) -> catalogue.Service | None:
    return catalogue.service(row.catalogue_id) if row.catalogue_id else None


def _product(row: Subscription) -> tuple[object, ...]:
    """Return a key that rows share if they are the same thing twice. Two domains at one registrar are not."""
    service = _service(row)
    if service and service.category in ("music", "video"):
        return (service.id,)
    domain = row.account if row.account and "." in row.account and "@" not in row.account else None
    return row.reference.vendor, vendor_key(row.plan or "-"), row.price, domain


def _judged(row: Subscription, overlaps: Overlaps, settings: Settings, today: date) -> Subscription:
    if row.state is State.LAPSED:
        return replace(row, status=Status.LAPSED, reasons=(row.renewal.why,))
    if not row.running:
        return replace(row, reasons=(row.renewal.why,))
    if row.lapsed_on and not row.is_bill:
        quiet = _("It sends no receipts, and nothing has come since {day}. It still warns.", day=row.last_evidence)
        return replace(row, status=Status.LAPSED, reasons=(quiet, *_doubts(row, overlaps, settings, today)))
    if row.kept:
        return replace(row, reasons=(_("You chose to keep it."),))
    if row.is_bill:
        return replace(
            row, reasons=(_("A bill. It does not warn unless you say “warn me about {service}”.", service=row.service),)
        )
    waste = tuple(_waste(row, overlaps, today))
    doubts = tuple(_doubts(row, overlaps, settings, today))
    status = Status.WASTE if waste else Status.REVIEW if doubts else Status.KEEP
    return replace(row, status=status, reasons=waste + doubts)


def _waste(row: Subscription, overlaps: Overlaps, today: date) -> Iterator[Phrase]:
    if row.recharge and row.recharge.charge.day >= today - RECENTLY:
        charged, cancelled = row.recharge.charge.day, row.recharge.cancelled_on
        yield _("Charged on {charged}, after it was cancelled on {cancelled}.", charged=charged, cancelled=cancelled)
    if row.trial and row.trial.converted_on and row.trial.converted_on >= today - RECENTLY:
        yield _("The free trial turned into a paid plan on {day}.", day=row.trial.converted_on)
    if row.state is State.ACTIVE and (duplicate := overlaps.duplicate(row)):
        yield duplicate
    if row.unused_seats:
        yield _n("The latest bill calls {n} seat unused.", "The latest bill calls {n} seats unused.", row.unused_seats)


def _doubts(row: Subscription, overlaps: Overlaps, settings: Settings, today: date) -> Iterator[Phrase]:
    if rise := _rise(row, today):
        yield rise
    if row.failed_on:
        yield _("A payment failed on {day}.", day=row.failed_on)
    if row.cancellation_to_confirm:
        yield _("A mail of {day} says that it is cancelled; please confirm.", day=row.cancellation_to_confirm)
    if row.renewal.basis is Basis.UNKNOWN:
        yield row.renewal.why
    deadline, yearly_or_longer = row.renewal.cancel_by, row.cycle is not None and row.cycle.days >= 360
    if deadline and (yearly_or_longer or row.needs_notice) and (deadline - today).days <= settings.notice_days:
        yield _deadline(row, deadline)
    if row.state is State.ACTIVE and (rival := overlaps.rival(row)):
        yield _("You also pay for {service}, which does the same job.", service=rival.service)
    yearly = row.yearly_cost
    if yearly and settings.review_above is not None and in_home_currency(yearly, settings) > settings.review_above:
        yield _("It costs {price} a year, over your review threshold.", price=yearly)


def _deadline(row: Subscription, day: date) -> Phrase:
    if row.in_term and row.notice is None:
        return _("A new term starts on {day}, and the notice period is not known.", day=row.renewal.stoppable)
    if row.renewal.basis is Basis.LIKELY:
        return _("Cancel by about {day} to avoid another term.", day=day)
    return _("Cancel by {day} to avoid another term.", day=day)


def _rise(row: Subscription, today: date) -> Phrase | None:
    rise = row.rise
    if rise is None or (rise.day or row.last_evidence) < today - RECENTLY:
        return None
    if rise.introductory and rise.announced and rise.day:
        return _("The introductory price of {old} ends: {new} from {day}.", old=rise.old, new=rise.new, day=rise.day)
    if rise.unannounced:
        return _(
            "The price went up from {old} to {new} on {day}, with no notice.", old=rise.old, new=rise.new, day=rise.day
        )
    if not rise.announced:
        return _("The price rose from {old} to {new} on {day}.", old=rise.old, new=rise.new, day=rise.day)
    if rise.day:
        return _("The price rises from {old} to {new} on {day}.", old=rise.old, new=rise.new, day=rise.day)
    return _("The price rises from {old} to {new}.", old=rise.old, new=rise.new)
