"""What a user can change."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from subsentry.model.period import MONTH


@dataclass(frozen=True, slots=True)
class Settings:
    timezone: str | None = None
    """Until it is set, the machine's or the stack's zone stands in."""
    check_hour: int = 9
    language: str = "en"
    home_currency: str | None = None
    lookback_months: int = 24
    notice_days: int = 30
    minimum_yearly: Decimal = Decimal(0)
    review_above: Decimal | None = None
    ignore: tuple[str, ...] = ()
    billing_words: tuple[str, ...] = ()
    day_first: bool | None = None
    spending_is_negative: bool | None = None
    """These two settle a statement that does not show its order of dates, or its sign."""
    name: str | None = None
    """What drafts are signed with."""
    use_llm: bool = True
    """Whether the operator's language model, if there is one, may read their mail."""

    def local(self, instant: datetime) -> datetime:
        return instant.astimezone(ZoneInfo(self.timezone or "UTC"))

    def lookback_start(self, today: date) -> date:
        return MONTH.after(today, -self.lookback_months)

    @property
    def are_default(self) -> bool:
        """Whether everything that shapes a report is as it came."""
        return self == Settings(self.timezone, self.check_hour, self.language, name=self.name, use_llm=self.use_llm)
