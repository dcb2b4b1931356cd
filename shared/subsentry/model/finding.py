"""What one document says about one subscription."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from subsentry.model.money import Money
from subsentry.model.period import Period


class Kind(StrEnum):
    CHARGE = "charge"
    RENEWAL_NOTICE = "renewal_notice"
    TRIAL = "trial"
    PRICE_CHANGE = "price_change"
    CANCELLATION = "cancellation"
    REFUND = "refund"
    PAYMENT_FAILED = "payment_failed"
    CONTRACT = "contract"
    ENTRY = "entry"
    """A subscription that the user typed or listed, rather than one read from mail."""


class Reader(StrEnum):
    RULES = "rules"
    LLM = "llm"


@dataclass(frozen=True, slots=True)
class Finding:
    """The facts that one document states. `None` is unknown, and nothing is worked out from other mail."""

    kind: Kind
    service: str
    """What was bought: the app or merchant, never the platform or the forwarder."""
    catalogue_id: str | None = None
    via: str | None = None
    """The platform that billed it, such as `Apple`, `Google Play`, `PayPal`, `Stripe` or `Paddle`."""
    plan: str | None = None
    account: str | None = None
    """The customer, member or contract number; or the domain or workspace that the plan is for."""

    date: datetime.date | None = None
    """When it happened: the payment or invoice date, else the day that the document was sent."""
    price: Money | None = None
    """Tax included. For a trial the price afterwards, and for a price change the coming price."""
    old_price: Money | None = None
    next_price: Money | None = None
    """What the next renewal will cost, where a charge says that it differs: an offer ends, or this was prorated."""
    next_price_from: datetime.date | None = None
    """When `next_price` starts, if that is not the next renewal: the end of an introductory price."""
    period: Period | None = None
    next_date: datetime.date | None = None
    """The next renewal. For a trial its end, for a price change its start, for a cancellation the day it ends."""
    recurring: bool | None = None
    auto_renews: bool | None = None

    invoice: str | None = None
    """The invoice number, else the receipt or order number."""
    due: datetime.date | None = None
    """When an invoice that is not yet paid will be collected."""
    billing_day: int | None = None
    """The day of each month on which it is collected."""
    signup: bool = False
    """A charge that says it starts a new subscription."""
    final: bool = False
    """A charge that says it is the last bill, or a refund that comes with a cancellation."""

    ends_on: datetime.date | None = None
    """Nothing is charged after this day: a last instalment, a lifetime purchase, a list's end date."""

    start: datetime.date | None = None
    """A contract's or a trial's first day; for a charge that was paid early, the day that it was due."""
    term_end: datetime.date | None = None
    """The end of the minimum term, where a bill or a list states it."""
    first_term: Period | None = None
    term: Period | None = None
    """What a contract renews for."""
    notice: Period | None = None

    seats: int | None = None
    unused_seats: int | None = None
    cancel_url: str | None = None
    """A manage or cancel link on the sender's own domain."""
    contact: str | None = None
    """An address that the vendor gave, and that is not a no-reply."""
    category: str | None = None
    """A guess from the mail's words, for a service that the catalogue lacks."""
    language: str | None = None
    read_by: Reader = Reader.RULES

    quotes: Mapping[str, str] = field(default_factory=dict, compare=False, hash=False)
    """The words that each value was read from, by field name."""


@dataclass(frozen=True, slots=True)
class Doubt:
    """Why a document is unsure: it may tell of a subscription, and only the user can say."""

    sentence: str
    """Its most telling words."""
    guesses: tuple[Finding, ...]
    """What it says if the user agrees. There is at least one."""
    due: datetime.date | None = None
    """The earliest coming date that any reader saw in it."""

    @classmethod
    def about(cls, guesses: Sequence[Finding], others: Sequence[Finding] = ()) -> "Doubt":
        """Make a doubt of one reader's findings. `others` are what another reader found."""
        due = min((finding.next_date for finding in (*guesses, *others) if finding.next_date), default=None)
        return cls(guesses[0].quotes.get("kind", ""), tuple(guesses), due)


def lacks_its_date(finding: Finding) -> bool:
    """Whether it is a trial or a renewal that cannot be warned of."""
    return finding.kind in (Kind.TRIAL, Kind.RENEWAL_NOTICE) and finding.next_date is None
