"""The Telegram Bot API: a client that is a Messenger, and a reader for what Telegram sends us."""

from subsentry.adapters.telegram.client import Telegram, telegram_at
from subsentry.adapters.telegram.updates import parse_update

__all__ = ["Telegram", "parse_update", "telegram_at"]
