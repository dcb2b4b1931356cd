"""What one document says about one subscription."""

import datetime
from collections.abc import Mapping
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
    period: Period | None = None
    next_date: datetime.date | None = None
    """The next renewal. For a trial its end, for a price change its start, for a cancellation the day it ends."""
    recurring: bool | None = None
    auto_renews: bool | None = None

    invoice: str | None = None
    """The invoice number, else the receipt or order number."""
    due: datetime.date | None = None
    """When an invoice that is not yet paid will be collected."""
    signup: bool = False
    """A charge that says it starts a new subscription."""
    final: bool = False
    """A charge that says it is the last bill, or a refund that comes with a cancellation."""

    start: datetime.date | None = None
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
    language: str | None = None

    quotes: Mapping[str, str] = field(default_factory=dict, compare=False, hash=False)
    """The words that each value was read from, by field name."""
