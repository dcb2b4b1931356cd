"""The record that a warning was sent."""

import hashlib
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from subsentry.model.decision import Reference


class Topic(StrEnum):
    TRIAL = "trial"
    RENEWAL = "renewal"
    BILL = "bill"
    """A payment inside a contract's term."""
    DEADLINE = "deadline"
    SNOOZE = "snooze"
    LAPSED = "lapsed"
    QUIET = "quiet"
    """Whether a plan that sends no receipts is still paid."""
    RECHARGE = "recharge"
    CANCELLATION = "cancellation"
    TRIAL_END = "trial_end"
    """The question of when a trial ends, since its mail did not say."""
    UNSURE = "unsure"
    KEPT_TRIAL = "kept_trial"
    SILENCE = "silence"


@dataclass(frozen=True, slots=True)
class Mark:
    topic: Topic
    day: date
    """The date that it warned of, not the date that it was sent."""
    row: Reference | None = None
    threshold: int = 0
    estimate: bool = False

    @property
    def id(self) -> str:
        return f"{self.day}.{self.topic}.{self.threshold}.{hashlib.sha256(repr(self.row).encode()).hexdigest()[:16]}"
