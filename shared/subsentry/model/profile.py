"""What is kept about a user besides their documents and decisions."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime

from subsentry.model.settings import Settings


@dataclass(frozen=True, slots=True)
class Profile:
    settings: Settings = field(default_factory=Settings)
    unread_files: int = 0
    """How many files the last scan could not read, so that a later report does not look complete."""

    chat: int | None = None
    joined: datetime | None = None
    paused: bool = False
    """They blocked the bot. Nothing is sent or marked until they are back."""
    leaving: bool = False
    told_of_languages: bool = False
    told_of_llm: str | None = None
    """The name of the language model that they were told of."""
    address: str | None = None
    """The unguessable part of their forwarding address."""
    link_token: str | None = None

    last_check: datetime | None = None
    last_mail: date | None = None
    """When forwarded or polled mail last came. A scan does not count."""
    longest_gap: int = 0

    def with_mail_on(self, day: date) -> "Profile":
        gap = (day - self.last_mail).days if self.last_mail else 0
        return replace(self, last_mail=max(day, self.last_mail or day), longest_gap=max(gap, self.longest_gap))
