"""The Bot API methods that Subsentry uses."""

import logging
import os
import re
import time
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from subsentry.adapters.telegram.markup import encodable
from subsentry.adapters.telegram.parts import Part, split
from subsentry.adapters.telegram.transport import READ_SECONDS, BadRequest, Transport, check_size
from subsentry.adapters.telegram.updates import KINDS
from subsentry.jobs.ports import Blocked, Rejected, Unreachable
from subsentry.model import Block

log = logging.getLogger(__name__)

_MAX_WEBHOOK_CONNECTIONS = 5
_UPLOAD_SECONDS = 60
_ACKNOWLEDGE_SECONDS = 3
_MAX_NAME_LENGTH = 60
_UNSAFE_IN_NAME = re.compile(r'[\\/:*?"<>|;%]')


class Telegram:
    """A Messenger, with the calls that set a bot up and fetch its updates."""

    is_a_phone = True

    def __init__(
        self, token: str, api: str = "https://api.telegram.org", *, sleep: Callable[[float], object] = time.sleep
    ) -> None:
        self._api = Transport(token, api, sleep)
        self._username: str | None = None

    def send(self, chat: int, blocks: Sequence[Block], sent: Callable[[Sequence[Block]], None] | None = None) -> None:
        for part in split(blocks):
            if part.html().strip() or part.rows():
                self._send_part(chat, part)
            if sent:
                sent(part.finished())

    def _send_part(self, chat: int, part: Part) -> None:
        fields: dict[str, object] = {"chat_id": chat, "link_preview_options": {"is_disabled": True}}
        if part.rows():
            fields["reply_markup"] = _keyboard(part)
        try:
            self._api.call("sendMessage", {**fields, "text": _never_blank(part.html()), "parse_mode": "HTML"})
        except BadRequest as refusal:
            # The reason can quote the message, which may hold mail, so it is not logged.
            log.warning("Telegram refused a formatted message; sending it as plain text")
            if re.search("button|markup|keyboard", str(refusal), re.IGNORECASE):
                fields.pop("reply_markup", None)
            self._send_plain({**fields, "text": _never_blank(part.plain())})

    def _send_plain(self, fields: dict[str, object]) -> None:
        try:
            self._api.call("sendMessage", fields)
        except BadRequest:
            raise Rejected("Telegram refused a message, both formatted and plain.") from None

    def edit(self, chat: int, message: int, blocks: Sequence[Block]) -> bool:
        part, *more = split(blocks)
        fields: dict[str, object] = {"chat_id": chat, "message_id": message, "reply_markup": _keyboard(part)}
        if text := part.html().strip():
            fields |= {"text": text, "parse_mode": "HTML", "link_preview_options": {"is_disabled": True}}
        try:
            return not more and bool(self._api.call("editMessageText" if text else "editMessageReplyMarkup", fields))
        except BadRequest as refusal:
            return "not modified" in str(refusal)

    def send_picture(self, chat: int, png: bytes) -> None:
        self._api.call("sendPhoto", {"chat_id": chat}, files={"photo": ("chart.png", png)}, seconds=_UPLOAD_SECONDS)

    def send_file(self, chat: int, name: str, data: bytes) -> None:
        files = {"document": (_file_name(name), data)}
        self._api.call("sendDocument", {"chat_id": chat}, files=files, seconds=_UPLOAD_SECONDS)

    def acknowledge(self, press: str) -> None:
        with suppress(Unreachable, Blocked, Rejected):
            fields = {"callback_query_id": press}
            self._api.call("answerCallbackQuery", fields, seconds=_ACKNOWLEDGE_SECONDS, max_wait=0)

    def download(self, file_id: str) -> bytes:
        file = self._api.call("getFile", {"file_id": file_id})
        check_size(file.get("file_size", 0))
        if "file_path" not in file:
            raise Rejected("Telegram no longer has the file.")
        return self._api.fetch(file["file_path"])

    def start_link(self, payload: str) -> str:
        return f"https://t.me/{self.username()}?start={quote(payload, safe='')}"

    def username(self) -> str:
        if self._username is None:
            self._username = str(self._api.call("getMe")["username"])
        return self._username

    def poll(self, offset: int | None, wait: int) -> list[dict[str, Any]]:
        """Return raw updates from `offset` on, waiting up to `wait` seconds. Telegram then forgets earlier ones."""
        fields: dict[str, object] = {"timeout": wait, "allowed_updates": KINDS}
        if offset is not None:
            fields["offset"] = offset
        return list(self._api.call("getUpdates", fields, seconds=wait + READ_SECONDS))

    def set_menu(self, commands: Sequence[tuple[str, str]], language: str | None) -> None:
        """Set the commands' names and descriptions. With no language, for everyone whose language has no menu."""
        menu = [{"command": name, "description": description} for name, description in commands]
        self._api.call("setMyCommands", {"commands": menu, "language_code": language or ""})

    def set_webhook(self, url: str, secret: str) -> None:
        if not secret:
            raise Rejected("A webhook needs a secret, or anyone could post updates to it.")
        fields = {"url": url, "secret_token": secret, "allowed_updates": KINDS}
        self._api.call("setWebhook", {**fields, "max_connections": _MAX_WEBHOOK_CONNECTIONS})

    def delete_webhook(self) -> None:
        self._api.call("deleteWebhook")

    def webhook_info(self) -> dict[str, Any]:
        return dict(self._api.call("getWebhookInfo"))


def telegram_at(token: str) -> Telegram:
    """Return a client for Telegram, or for the self-hosted Bot API server that TELEGRAM_API_URL names."""
    api = os.environ.get("TELEGRAM_API_URL")
    return Telegram(token, api) if api else Telegram(token)


def _keyboard(part: Part) -> dict[str, object]:
    keys = [[{"text": encodable(key.label), "callback_data": key.data} for key in row] for row in part.rows()]
    return {"inline_keyboard": keys}


def _never_blank(text: str) -> str:
    """Replace blank text with an ellipsis, since buttons need a message with some text."""
    return text if text.strip() else "…"


def _file_name(name: str) -> str:
    """Make a file name safe: keep letters of every script, but no paths, header syntax or invisible characters."""
    visible = "".join(char for char in unicodedata.normalize("NFC", name) if char.isprintable())
    safe = _UNSAFE_IN_NAME.sub("_", visible).strip(". ") or "file"
    if len(safe) <= _MAX_NAME_LENGTH:
        return safe
    half = _MAX_NAME_LENGTH // 2
    return safe[:half] + safe[-half:]
