"""The interface that an extractor implements, and the result that it returns."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from subsentry.model import Doubt, Finding
from subsentry.reading.document import Document


class Reason(StrEnum):
    """Why a document has no findings."""

    NOT_BILLING = "not_billing"
    """It has no billing word."""
    OWN = "own"
    """Subsentry wrote it."""
    OTHER_TOPIC = "other_topic"
    """It is plainly about something else: a parcel, income, somebody else's bill."""
    PROMOTION = "promotion"
    """It looks like an advert or a newsletter."""
    STATEMENT = "statement"
    """A bank's, whose lines are no findings."""
    PICTURE = "picture"
    """Only a language model can read it."""
    NOT_UNDERSTOOD = "not_understood"
    """It may be billing mail, but nothing could be read from it."""


@dataclass(frozen=True, slots=True)
class Extraction:
    findings: tuple[Finding, ...] = ()
    reason: Reason | None = None
    """Set when there are no findings."""
    doubt: Doubt | None = None


class Extractor(Protocol):
    def extract(self, document: Document) -> Extraction:
        """Read a document that has passed screening. May raise `TryAgain`."""
