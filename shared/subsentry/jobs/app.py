"""One installation's dependencies (users, messenger, clock and optional features), and the tasks that it queues."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import TYPE_CHECKING

from subsentry.extraction.llm.ports import LanguageModel
from subsentry.jobs.ports import Messenger
from subsentry.model import Action, Source, Upload
from subsentry.storage.account import Account
from subsentry.storage.users import Users

if TYPE_CHECKING:
    from subsentry.jobs.mail.runner import Runner


@dataclass(frozen=True, slots=True)
class Task:
    """Slow work, which on AWS goes through a queue."""

    id: str
    user: str
    action: Action = field(metadata={"stored_as": "errand"})
    upload: Upload | None = None
    text: str | None = None
    delay: int = 0
    """Seconds for which the queue holds it back."""


@dataclass(frozen=True, slots=True)
class App:
    users: Users
    messenger: Messenger
    now: Callable[[], datetime]
    source_links: Callable[[Account], Callable[[Source], str]]
    enqueue: Callable[[Task], None] | None = None
    """None where slow work is simply done on the spot."""
    mail_domain: str | None = None
    base_url: str | None = None
    daily_check_at: time | None = None
    """The UTC time at which everyone is checked. None where each is checked at their own hour."""
    confidential_store: str | None = None
    """Where confidential files stay instead of going to Telegram, as the user should be told it."""
    owner_chat: int | None = None
    """A chat that becomes the owner's with a plain `/start`."""
    llm: LanguageModel | None = None
    runner: "Callable[[], Runner] | None" = None
    """What reads mail and files. It is made on first use, since most messages need no parser."""
