"""Lengths of time on the calendar: billing periods, terms and notice periods."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Literal, cast

from dateutil.relativedelta import relativedelta

Unit = Literal["D", "W", "M", "Y"]

AVERAGE_DAYS = {"D": 1.0, "W": 7.0, "M": 365.25 / 12, "Y": 365.25}
TIMES_A_YEAR = {"D": 365, "W": 52, "M": 12, "Y": 1}


@dataclass(frozen=True, slots=True)
class Period:
    count: int
    unit: Unit

    def __post_init__(self) -> None:
        if self.count < 1:
            raise ValueError(f"a period of {self.count} is no period")
        if self.unit == "M" and self.count % 12 == 0:
            object.__setattr__(self, "count", self.count // 12)
            object.__setattr__(self, "unit", "Y")

    @classmethod
    def parse(cls, iso: str) -> "Period":
        """Parse an ISO 8601 duration with one unit, such as `P3M`."""
        match = re.fullmatch(r"P(\d+)([DWMY])", iso)
        if not match:
            raise ValueError(f"{iso!r} is not a duration such as P1M")
        return cls(int(match[1]), cast(Unit, match[2]))

    def __str__(self) -> str:
        return f"P{self.count}{self.unit}"

    @property
    def days(self) -> float:
        """The average length, for comparing periods. Dates come from `after`."""
        return self.count * AVERAGE_DAYS[self.unit]

    @property
    def months(self) -> int:
        """The length in months; 0 for a period that is counted in days."""
        return self.count * {"M": 1, "Y": 12}.get(self.unit, 0)

    @property
    def times_a_year(self) -> Decimal:
        return Decimal(TIMES_A_YEAR[self.unit]) / self.count

    @property
    def is_long(self) -> bool:
        """Whether it is half a year or more."""
        return self.days >= 180

    def after(self, start: date, times: int = 1, billing_day: int | None = None) -> date:
        """Return the date `times` periods on. Count from the first date: steps from 28 February lose the 31st."""
        if not self.months:
            return start + timedelta(days=int(self.days) * times)
        return start + _months(self.months * times, billing_day)

    def before(self, end: date) -> date:
        return self.after(end, -1)


DAY = Period(1, "D")
WEEK = Period(1, "W")
MONTH = Period(1, "M")
QUARTER = Period(3, "M")
HALF_YEAR = Period(6, "M")
YEAR = Period(1, "Y")


@lru_cache(maxsize=4096)
def _months(count: int, day: int | None) -> relativedelta:
    return relativedelta(months=count, day=day)
