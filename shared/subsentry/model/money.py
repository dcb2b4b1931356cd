"""Amounts as written in the mail: exact decimals with an ISO 4217 currency."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

# Exchange rates and rounding move a foreign price a little every month.
SAME_PRICE = Decimal("0.05")

WITHOUT_CENTS = frozenset({"CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF"})
WITH_MILLS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})
# An everyday price in these runs to thousands or millions.
SMALL_UNITS = WITHOUT_CENTS | {"COP", "HUF", "IDR", "IQD", "IRR", "NGN", "TZS", "UZS"}


def decimal_places(currency: str) -> int:
    return 0 if currency in WITHOUT_CENTS else 3 if currency in WITH_MILLS else 2


@dataclass(frozen=True, slots=True)
class Money:
    amount: Decimal
    currency: str
    assumed: bool = field(default=False, compare=False)
    """The mail had only a bare sign, such as `$`, and nothing in it settled the currency."""

    def __str__(self) -> str:
        return f"{self.rounded} {self.currency}"

    @property
    def rounded(self) -> Decimal:
        return self.amount.quantize(Decimal(1).scaleb(-decimal_places(self.currency)), ROUND_HALF_UP)

    def times(self, factor: Decimal | int) -> "Money":
        return Money(self.amount * factor, self.currency, self.assumed)

    def same_price(self, other: "Money") -> bool:
        smaller = min(abs(self.amount), abs(other.amount))
        return self.currency == other.currency and abs(self.amount - other.amount) <= smaller * SAME_PRICE

    def dearer_than(self, other: "Money") -> bool:
        return self.currency == other.currency and self.amount > other.amount and not self.same_price(other)


def totals(prices: Iterable[Money]) -> list[Money]:
    """Sum prices by currency, since adding across currencies would need a rate."""
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for price in prices:
        sums[price.currency] += price.amount
    return [Money(amount, currency) for currency, amount in sorted(sums.items())]
