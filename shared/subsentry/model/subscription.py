"""One row of the ledger, as of one day. Computed, never stored."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from subsentry.model.decision import Reference
from subsentry.model.money import Money
from subsentry.model.period import Period
from subsentry.model.phrase import Phrase
from subsentry.model.source import Channel, Source

STORES = frozenset({"Apple", "Google Play"})


class State(StrEnum):
    TRIAL = "trial"
    ACTIVE = "active"
    LAPSED = "lapsed"
    CANCELLED = "cancelled"
    ENDED = "ended"


class Basis(StrEnum):
    STATED = "stated"
    OBSERVED = "observed"
    LIKELY = "likely"
    UNKNOWN = "unknown"


class Status(StrEnum):
    WASTE = "Likely waste"
    REVIEW = "Review"
    KEEP = "Keep"
    LAPSED = "Lapsed?"


@dataclass(frozen=True, slots=True)
class Charge:
    day: date
    price: Money | None
    source: Source
    invoice: str | None = None
    refund: bool = False


@dataclass(frozen=True, slots=True)
class Rise:
    old: Money
    new: Money
    day: date | None
    """When the new price starts, if that is known."""
    announced: bool
    """It has not been charged yet."""
    introductory: bool = False
    """The old price was an offer, which ends."""
    unannounced: bool = False
    """Only the bank shows it."""


@dataclass(frozen=True, slots=True)
class Trial:
    ends: date
    typed: bool
    learned_on: date
    converted_on: date | None = None


@dataclass(frozen=True, slots=True)
class Renewal:
    basis: Basis
    why: Phrase
    """Where the date comes from, or why there is none."""
    next: date | None = None
    cancel_by: date | None = None
    stoppable: date | None = None
    """The renewal that cancelling by `cancel_by` stops. Once notice is too late, it is later than `next`."""
    previous: date | None = None
    """The last renewal, if Subsentry knew of it in time to warn."""


@dataclass(frozen=True, slots=True)
class Recharge:
    """A charge that came after a cancellation, and that nothing explains."""

    cancelled_on: date
    charge: Charge


@dataclass(frozen=True, slots=True)
class Subscription:
    reference: Reference
    service: str
    state: State
    renewal: Renewal
    source: Source
    """The best single document to show for the row."""
    sources: tuple[Source, ...]
    """Every document behind the row, oldest first."""
    last_evidence: date
    status: Status = Status.KEEP
    reasons: tuple[Phrase, ...] = ()

    catalogue_id: str | None = None
    plan: str | None = None
    via: str | None = None
    account: str | None = None
    distinction: str | None = None
    price: Money | None = None
    """What the next renewal will cost."""
    usage: bool = False
    rise: Rise | None = None
    period: Period | None = None
    charges: tuple[Charge, ...] = ()
    refunds: tuple[Charge, ...] = ()
    upcoming: tuple[date, ...] = ()
    """The days of the payments expected in the next twelve months."""

    bill: Renewal | None = None
    """The next payment inside a contract's term, where that is not the renewal."""

    contract: bool = False
    in_term: bool = False
    """The next renewal is the end of a contract's term, and not just a bill."""
    term: Period | None = None
    """How long that term is."""
    renews_for: Period | None = None
    """How long the one after it is."""
    notice: Period | None = None
    auto_renews: bool | None = None

    trial: Trial | None = None
    lapsed_on: date | None = None
    """Since when its silence has been too long. A quiet plan stays active all the same."""
    unpaid_since: date | None = None
    """Its last payment, if a statement has since covered two due dates without one."""
    cancelled_on: date | None = None
    runs_until: date | None = None
    cancellation_to_confirm: date | None = None
    recharge: Recharge | None = None
    failed_on: date | None = None
    unused_seats: int | None = None

    is_bill: bool = False
    """Rent, a loan or a utility that only a statement shows. It does not warn unless the user asks."""
    wanted: bool | None = None
    """Whether the user said that they still want it, or that they will cancel it."""
    note: str | None = None
    kept: bool = False
    kept_deadline: date | None = None
    snoozed_on: date | None = None

    cancel_url: str | None = None
    contact: str | None = None
    holder: str | None = None
    """The name that the vendor writes to."""
    category: str | None = None
    language: str | None = None

    @property
    def name(self) -> str:
        """The service, with what tells it from another row of the same vendor."""
        return f"{self.service} ({self.distinction})" if self.distinction else self.service

    @property
    def running(self) -> bool:
        return self.state in (State.TRIAL, State.ACTIVE)

    @property
    def listed(self) -> bool:
        return self.running or self.state is State.LAPSED

    @property
    def in_store(self) -> bool:
        """Whether an app store bills it, which is then the only place to cancel."""
        return self.via in STORES

    @property
    def cycle(self) -> Period | None:
        """The time from one renewal to the next. For a contract that is its term, however often it bills."""
        return self.term if self.in_term else self.period

    @property
    def is_long(self) -> bool:
        """Whether renewals are half a year or more apart. A term of unknown length counts, so no warning is lost."""
        return self.cycle.is_long if self.cycle else self.in_term

    @property
    def is_short(self) -> bool:
        """Whether renewals are under half a year apart. With no known period, a plan is neither short nor long."""
        return self.cycle is not None and not self.cycle.is_long

    @property
    def takes_notice(self) -> bool:
        return self.notice is not None and self.notice.days > 1 and self.auto_renews is not False

    @property
    def needs_notice(self) -> bool:
        """Whether it is a long term whose last day for notice comes well before its renewal."""
        return self.is_long and self.takes_notice and self.renewal.cancel_by is not None

    @property
    def sends_no_mail(self) -> bool:
        return all(source.channel is Channel.BANK for source in self.sources)

    @property
    def next_charge(self) -> date | None:
        return (self.bill or self.renewal).next

    @property
    def last_charge(self) -> date | None:
        return self.charges[-1].day if self.charges else None

    @property
    def yearly_cost(self) -> Money | None:
        return self.price.times(self.period.times_a_year) if self.price and self.period else None

    @property
    def coming_price(self) -> Money | None:
        """The price once any announced rise has come in."""
        return self.rise.new if self.rise and self.rise.announced else self.price

    def price_on(self, day: date) -> Money | None:
        return self.coming_price if self.rise and self.rise.day and day >= self.rise.day else self.price

    @property
    def label(self) -> str | None:
        return next((source.label for source in reversed(self.sources) if source.label), None)
