"""HTTP to Telegram. The token is part of every URL, so no URL and no error from requests leaves this module."""

import json
import logging
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from subsentry.jobs.ports import Blocked, Rejected, Unreachable

if TYPE_CHECKING:
    import requests

MAX_DOWNLOAD = 20 * 1024 * 1024
READ_SECONDS = 15
_CONNECT_SECONDS = 5
_MAX_WAIT_SECONDS = 10
_TOKEN = re.compile(r"[\w:-]+", re.ASCII)
_TOKEN_IN_URL = re.compile(r"/bot[\w:%-]+/")
_URL_LOGGERS = ("connection", "connectionpool", "poolmanager", "response", "util.retry")
_BAD_TOKEN = "Telegram does not accept the bot token. Copy it again from @BotFather."


class BadRequest(Rejected):
    """Telegram found fault with what the request held."""


class Transport:
    def __init__(self, token: str, api: str, sleep: Callable[[float], object]) -> None:
        self._token = token.strip()
        self._api = api.rstrip("/")
        self._sleep = sleep

    def call(
        self,
        method: str,
        fields: Mapping[str, object] | None = None,
        *,
        files: Mapping[str, tuple[str, bytes]] | None = None,
        seconds: float = READ_SECONDS,
        max_wait: float = _MAX_WAIT_SECONDS,
    ) -> Any:
        """Call a Bot API method. Only a 429 is retried: after any other failure the request may have taken effect."""
        body = {"data": fields, "files": files} if files else {"json": fields or {}}
        while True:
            status, content = self._exchange("POST", "bot", method, seconds, body)
            answer = _decode(status, content)
            if answer["ok"]:
                return answer.get("result")
            if status != 429:
                raise _failure(method, status, self._without_token(str(answer.get("description", ""))))
            wait = _retry_after(answer)
            if wait > max_wait:
                raise Unreachable(f"Telegram asked us to wait {wait} s.")
            max_wait -= wait
            self._sleep(wait)

    def fetch(self, path: str) -> bytes:
        status, content = self._exchange("GET", "file/bot", quote(path), READ_SECONDS, {})
        if status == 200:
            return content
        error = Rejected if 400 <= status < 500 and status != 429 else Unreachable
        raise error(f"Telegram did not hand over the file (HTTP {status}).")

    def _exchange(self, verb: str, root: str, path: str, seconds: float, body: Mapping[str, Any]) -> tuple[int, bytes]:
        from urllib3.exceptions import HTTPError

        if not _TOKEN.fullmatch(self._token):
            raise Rejected(_BAD_TOKEN)
        try:
            with self._session.request(
                verb,
                f"{self._api}/{root}{self._token}/{path}",
                timeout=(_CONNECT_SECONDS, seconds),
                allow_redirects=False,
                stream=True,
                **body,
            ) as response:
                return response.status_code, _read(response)
        except (OSError, ValueError, HTTPError) as error:
            cause = type(error).__name__
        # Raised out here because `from None` only hides the first error: it would stay in `__context__`.
        raise Unreachable(f"Telegram did not answer ({cause}).")

    @cached_property
    def _session(self) -> "requests.Session":
        import requests

        for name in _URL_LOGGERS:
            logging.getLogger(f"urllib3.{name}").addFilter(_hide_token)
        return requests.Session()

    def _without_token(self, text: str) -> str:
        return text.replace(self._token, "<token>")


def _hide_token(record: logging.LogRecord) -> bool:
    message, found = _TOKEN_IN_URL.subn("/bot<token>/", record.getMessage())
    if found:
        record.msg, record.args, record.exc_info = message, (), None
    return True


def _read(response: "requests.Response") -> bytes:
    content = bytearray()
    for chunk in response.iter_content(1 << 16):
        content += chunk
        check_size(len(content))
    return bytes(content)


def check_size(size: int) -> None:
    if size > MAX_DOWNLOAD:
        raise Rejected("The file is too big: a Telegram bot can fetch 20 MB at most.")


def _decode(status: int, content: bytes) -> dict[str, Any]:
    try:
        answer = json.loads(content)
    except ValueError:
        answer = None
    if not isinstance(answer, dict) or "ok" not in answer:
        raise Unreachable(f"The answer was not from Telegram's Bot API (HTTP {status}).")
    return answer


def _retry_after(answer: dict[str, Any]) -> int:
    match answer:
        case {"parameters": {"retry_after": int(seconds)}} if seconds > 0:
            return seconds
    return 1


def _failure(method: str, status: int, description: str) -> Exception:
    if status == 403 or (status == 400 and "chat not found" in description.lower()):
        return Blocked(description)
    if status in (401, 404):
        return Rejected(_BAD_TOKEN)
    if status == 409 and "webhook" in description.lower():
        return Rejected("This bot has a webhook, so it cannot be polled. Delete the webhook or use another bot.")
    if status == 409:
        return Rejected("Another program is polling this bot. Stop it or use another bot.")
    if 400 <= status < 500 and status != 408:
        return (BadRequest if status == 400 else Rejected)(f"Telegram refused {method}: {description}")
    return Unreachable(f"Telegram failed on {method} (HTTP {status}).")
