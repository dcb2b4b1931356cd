"""What a phrase of billing mail can mean. Each class is a table of `data/words/en.toml`, which explains its lists."""

from enum import StrEnum


class Meaning(StrEnum):
    """A list of phrases, named `table.key`."""


class Event(Meaning):
    """What the mail says has happened."""

    PAID = "event.paid"
    BILL = "event.bill"
    SIGNUP = "event.signup"
    RENEWAL = "event.renewal"
    TRIAL = "event.trial"
    TRIAL_OVER = "event.trial_over"
    PRICE_CHANGE = "event.price_change"
    CANCELLATION = "event.cancellation"
    REFUND = "event.refund"
    FAILURE = "event.failure"
    CONTRACT = "event.contract"
    OFFER = "event.offer"
    UNRELATED = "event.unrelated"
    ISSUED = "event.issued"
    INCOMING = "event.incoming"


class Hint(Meaning):
    """Single words that suggest an event only together with others."""

    PAYMENT = "hint.payment"
    FAILED = "hint.failed"
    CANCELLED = "hint.cancelled"
    LEAVING = "hint.leaving"
    REFUND = "hint.refund"
    CHANGE = "hint.change"
    PAID = "hint.paid"
    RENEW = "hint.renew"
    CARD = "hint.card"
    DECREASE = "hint.decrease"
    RETRY = "hint.retry"


class Tone(Meaning):
    """How a passage speaks, and to whom."""

    CONDITION = "tone.condition"
    FOOTER = "tone.footer"
    NO_REPLY = "tone.no_reply"
    CANCEL_LINK = "tone.cancel_link"
    SMALL_PRINT = "tone.small_print"
    MANAGE_LINK = "tone.manage_link"
    PERSONAL = "tone.personal"
    MARKETING = "tone.marketing"
    YOURS = "tone.yours"
    EDITORIAL = "tone.editorial"
    PITCH = "tone.pitch"
    ELSEWHERE = "tone.elsewhere"
    INVITING = "tone.inviting"
    OTHERS = "tone.others"
    REQUEST = "tone.request"
    FUTURE = "tone.future"
    ORDERS = "tone.orders"


class Link(Meaning):
    """Where a link leads, by its words."""

    ACCOUNT = "link.account"


class Topic(Meaning):
    """What the mail is about."""

    SUBSCRIPTION = "topic.subscription"
    ONE_OFF = "topic.one_off"
    TRIAL = "topic.trial"
    BEGINNING = "topic.beginning"
    ORDER = "topic.order"
    EARLY = "topic.early"
    NO_MORE = "topic.no_more"
    LIFETIME = "topic.lifetime"
    IN_CREDIT = "topic.in_credit"
    PEER = "topic.peer"
    FINAL = "topic.final"
    PRORATION = "topic.proration"
    DISPUTE = "topic.dispute"
    ENDING = "topic.ending"
    SPAN = "topic.span"
    REMINDER = "topic.reminder"
    ANNIVERSARY = "topic.anniversary"
    ASIDE = "topic.aside"
    CARD_STATEMENT = "topic.card_statement"


class Renews(Meaning):
    """Whether the plan renews by itself."""

    AUTOMATIC = "renewal.automatic"
    MANUAL = "renewal.manual"


class Price(Meaning):
    """Labels of amounts."""

    PAID = "price.paid"
    TOTAL = "price.total"
    AMOUNT = "price.amount"
    PRICE = "price.price"
    COMING = "price.coming"
    NEW = "price.new"
    OLD = "price.old"
    REFUND = "price.refund"
    OTHER = "price.other"
    PART = "price.part"
    ADVERT = "price.advert"


class Change(Meaning):
    """Loose labels of the two amounts in a price change."""

    NEW = "change.new"
    OLD = "change.old"


class Tax(Meaning):
    """What is said of the tax on an amount."""

    INCLUDED = "tax.included"


class Day(Meaning):
    """Labels of dates."""

    PAID = "date.paid"
    ISSUED = "date.issued"
    NEXT = "date.next"
    END = "date.end"
    LAST_DAY = "date.last_day"
    TERM_END = "date.term_end"
    TRIAL_END = "date.trial_end"
    DUE = "date.due"
    START = "date.start"
    DEADLINE = "date.deadline"
    OTHER = "date.other"
    REFUND = "date.refund"


class Relative(Meaning):
    """Days that are counted from the day of the mail."""

    AHEAD = "relative.ahead"
    TODAY = "relative.today"
    TOMORROW = "relative.tomorrow"


class Length(Meaning):
    """Labels of lengths of time."""

    BILLING = "length.billing"
    PLAN = "length.plan"
    TRIAL = "length.trial"
    OFFER = "length.offer"
    FIRST_TERM = "length.first_term"
    TERM = "length.term"
    NOTICE = "length.notice"
    OTHER = "length.other"
    YEARS = "length.years"


class Name(Meaning):
    """Labels of names and numbers."""

    MERCHANT = "name.merchant"
    PRODUCT = "name.product"
    OWNER = "name.owner"
    PARTY = "name.party"
    SECOND_PARTY = "name.second_party"
    CUSTOMER = "name.customer"
    PLAN = "name.plan"
    INVOICE = "name.invoice"
    RECEIPT = "name.receipt"
    ACCOUNT = "name.account"
    DOMAIN = "name.domain"
    SEATS = "name.seats"
    UNUSED_SEATS = "name.unused_seats"
    TIER = "name.tier"
    ITEM = "name.item"
    MAKER = "name.maker"
    ADDRESS = "name.address"
    TRADING = "name.trading"


class Cycle(Meaning):
    """Words that make the number beside them a day of every month."""

    DAY_OF_MONTH = "cycle.day_of_month"


class Sender(Meaning):
    """Words in a sender's name or address."""

    ROLE = "sender.role"
    AT = "sender.at"
    SIGNING = "sender.signing"
    BROADCAST = "sender.broadcast"


MEANINGS: dict[str, Meaning] = {meaning: meaning for table in Meaning.__subclasses__() for meaning in table}
