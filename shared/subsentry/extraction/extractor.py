"""The interface that an extractor implements, and the result that it returns."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from subsentry.model import Finding
from subsentry.reading.document import Document


class Reason(StrEnum):
    """Why a document has no findings."""

    NOT_BILLING = "not_billing"
    """It has no billing word, or Subsentry wrote it."""
    OTHER_TOPIC = "other_topic"
    """A promotion, a parcel, somebody else's bill."""
    NOT_UNDERSTOOD = "not_understood"
    """It may be billing mail, but nothing could be read from it."""


@dataclass(frozen=True, slots=True)
class Extraction:
    findings: tuple[Finding, ...] = ()
    reason: Reason | None = None
    """Set when there are no findings."""


class Extractor(Protocol):
    def extract(self, document: Document) -> Extraction:
        """Read a document that has passed screening. May raise `TryAgain`."""
