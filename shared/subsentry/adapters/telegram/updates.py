"""Parse Telegram's JSON into an Update. Nothing about its shape is taken on trust."""

from dataclasses import replace
from typing import TypeVar

from subsentry.adapters.telegram.markup import encodable
from subsentry.model import Button, Update, Upload

T = TypeVar("T")

KINDS = ("message", "callback_query", "my_chat_member")
# Any other message is a notice, such as a pin, and wants no answer.
_CONTENT = "text document photo voice sticker audio video video_note animation contact location poll dice story".split()


def parse_update(raw: object) -> Update | None:
    """Return the update, or None for anything malformed or of a kind that we do not handle."""
    number = _at(raw, int, "update_id")
    if number is None:
        return None
    for kind, read in zip(KINDS, (_message, _press, _membership), strict=True):
        if event := _at(raw, dict, kind):
            return read(str(number), event)
    return None


def _message(number: str, message: dict[str, object]) -> Update | None:
    update = _bare(number, message.get("chat"), message.get("from"))
    if update is None or not any(key in message for key in _CONTENT):
        return None
    return replace(update, text=_text(message, "text") or _text(message, "caption"), upload=_upload(message))


def _upload(message: dict[str, object]) -> Upload | None:
    if sizes := _at(message, list, "photo"):
        largest = max(sizes, key=lambda size: (_at(size, int, "width") or 0) * (_at(size, int, "height") or 0))
        file_id = _text(largest, "file_id")
        return Upload(file_id, "photo.jpeg", _at(largest, int, "file_size") or 0) if file_id else None
    file_id = _text(message, "document", "file_id")
    # A GIF carries a document too, for the sake of old bots.
    if not file_id or "animation" in message:
        return None
    name = _text(message, "document", "file_name") or "file"
    return Upload(file_id, name, _at(message, int, "document", "file_size") or 0)


def _press(number: str, query: dict[str, object]) -> Update | None:
    # A message too old to be accessible still names its chat.
    update = _bare(number, _at(query, dict, "message", "chat"), query.get("from"))
    press, data = _text(query, "id"), _text(query, "data")
    if update is None or not press or not data or _at(query, int, "from", "id") != update.chat:
        return None
    rows = (
        row for row in _at(query, list, "message", "reply_markup", "inline_keyboard") or () if isinstance(row, list)
    )
    keyboard = tuple(tuple(Button(_text(key, "text"), _text(key, "callback_data")) for key in row) for row in rows)
    return replace(update, text=data, press=press, message=_at(query, int, "message", "message_id"), keyboard=keyboard)


def _membership(number: str, change: dict[str, object]) -> Update | None:
    update = _bare(number, change.get("chat"), change.get("from"))
    status = _text(change, "new_chat_member", "status")
    if update is None or not update.private or status not in ("kicked", "member"):
        return None
    return replace(update, blocked=status == "kicked")


def _bare(number: str, chat: object, user: object) -> Update | None:
    chat_id = _at(chat, int, "id")
    if chat_id is None:
        return None
    language = _text(user, "language_code").lower().replace("_", "-").partition("-")[0]
    return Update(number, chat_id, private=_text(chat, "type") == "private", language=language or None)


def _text(value: object, *path: str) -> str:
    return encodable(_at(value, str, *path) or "")


def _at(value: object, kind: type[T], *path: str) -> T | None:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, kind) and not isinstance(value, bool) else None
