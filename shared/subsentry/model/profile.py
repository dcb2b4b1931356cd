"""What is kept about a user besides their documents and decisions."""

from dataclasses import dataclass, field

from subsentry.model.settings import Settings


@dataclass(frozen=True, slots=True)
class Profile:
    settings: Settings = field(default_factory=Settings)
    unread_files: int = 0
    """How many files the last scan could not read, so that a later report does not look complete."""
