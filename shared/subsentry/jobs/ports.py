"""What the jobs need from the outside world."""

from collections.abc import Callable, Sequence
from typing import Protocol

from subsentry.model import Block, TryAgain


class Unreachable(TryAgain):
    """Telegram did not answer, or asked us to wait."""


class Blocked(Exception):
    """The user has blocked the bot or left Telegram."""


class Rejected(Exception):
    """Telegram refused the request itself, so the same request would fail again."""


class Messenger(Protocol):
    """A way to reach a user. Each method may raise any of the three errors above."""

    is_a_phone: bool
    """Whether it has a small screen, buttons and pictures."""

    def send(self, chat: int, blocks: Sequence[Block], sent: Callable[[Sequence[Block]], None] | None = None) -> None:
        """Send a message, in parts if long. After each, `sent` is told which blocks are now delivered in full."""

    def edit(self, chat: int, message: int, blocks: Sequence[Block]) -> bool:
        """Replace a message, or only its buttons if the blocks have no text. Return whether that could be done."""

    def send_picture(self, chat: int, png: bytes) -> None: ...

    def send_file(self, chat: int, name: str, data: bytes) -> None: ...

    def acknowledge(self, press: str) -> None:
        """Stop a button spinning. Never raises: a late or lost answer does no harm."""

    def download(self, file_id: str) -> bytes: ...

    def start_link(self, payload: str) -> str:
        """Return a link that opens the bot and sends `/start payload`."""
