"""A Telegram Bot API on loopback that refuses what the real one refuses, and plays the users."""

import json
import re
import socket
import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from email import message_from_bytes, policy
from html import unescape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import unquote, urlsplit

# The fields that this server understands. A star marks a required one.
METHODS = {
    "getMe": "",
    "getUpdates": "offset limit timeout allowed_updates",
    "setWebhook": "url* max_connections allowed_updates secret_token",
    "deleteWebhook": "",
    "getWebhookInfo": "",
    "sendMessage": "chat_id* text* parse_mode link_preview_options disable_notification reply_markup",
    "editMessageText": "chat_id* message_id* text* parse_mode link_preview_options reply_markup",
    "editMessageReplyMarkup": "chat_id* message_id* reply_markup",
    "sendPhoto": "chat_id* photo*",
    "sendDocument": "chat_id* document*",
    "answerCallbackQuery": "callback_query_id*",
    "getFile": "file_id*",
    "setMyCommands": "commands* language_code",
}
TAGS = "b strong i em u ins s strike del a code pre blockquote tg-spoiler".split()
TAG = re.compile(r'<(/?)([a-z-]+)(?: href="([^"]*)")?>')
ESCAPE = re.compile(r"&(?:lt|gt|amp|quot|#\d+|#x[0-9a-fA-F]+);")
MB = 1024 * 1024


class Failure(Exception):
    """An error that a correct client can meet."""

    def __init__(self, status, description, **extra):
        self.status = status
        self.answer = {"ok": False, "error_code": status, "description": description, **extra}


class Refusal(Failure):
    """An error that is the client's fault."""


def require(condition, reason):
    if not condition:
        raise Refusal(400, f"Bad Request: {reason}")


@dataclass
class Message:
    id: int
    text: str
    html: str
    links: list
    buttons: list


def decode(text):
    require("<" not in text, "can't parse entities: unsupported start tag")
    return ESCAPE.sub(lambda found: unescape(found[0]), text)


def parse_html(html):
    """The text as shown, its links and its number of entities."""
    text, links, entities, opened, position = "", [], 0, [], 0
    for tag in TAG.finditer(html):
        text += decode(html[position : tag.start()])
        position = tag.end()
        closing, name, href = tag.groups()
        require(name in TAGS, "can't parse entities: unsupported start tag")
        if closing:
            require(opened and opened.pop() == name, "can't parse entities: unmatched end tag")
            continue
        opened.append(name)
        entities += 1
        if href:
            links.append(decode(href))
    require(not opened, "can't parse entities: can't find end tag")
    return text + decode(html[position:]), links, entities


def parse_keyboard(markup):
    rows = markup.get("inline_keyboard", [])
    require(sum(map(len, rows)) <= 100 and all(len(row) <= 8 for row in rows), "reply markup is too long")
    for key in (key for row in rows for key in row):
        require(set(key) == {"text", "callback_data"} and key["text"].strip(), "can't parse inline keyboard button")
        require(1 <= len(key["callback_data"].encode()) <= 64, "BUTTON_DATA_INVALID")
    return [[(key["text"], key["callback_data"]) for key in row] for row in rows]


def parse_body(content_type, body):
    if not content_type.startswith("multipart/"):
        return json.loads(body or "{}")
    form = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body, policy=policy.HTTP)
    fields = {}
    for part in form.iter_parts():
        name, data = part.get_filename(), part.get_payload(decode=True)
        fields[part.get_param("name", header="content-disposition")] = (name, data) if name else data.decode()
    return fields


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        with suppress(ConnectionError):
            super().handle()
        self.server.connections.discard(self.connection)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.telegram.answer(unquote(self.path), self.headers.get("Content-Type", ""), body)
        if answer is None:
            self.close_connection = True
            return
        status, content = answer
        self.wfile.write(f"HTTP/1.1 {status} -\r\nContent-Length: {len(content)}\r\n\r\n".encode() + content)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        """The default would print the token."""


class TelegramServer:
    token = "123456:made-up-token_for_the_loopback_server"
    username = "SubsentryTestBot"

    def __init__(self):
        self.menus = {}
        """Lists of (command, description) by language, with the default under None."""
        self.webhook = None
        self.refusals = []
        self.acknowledged = []
        self.fault_for = lambda method: None
        """Asked at every call, a file's download included. It may answer as `fail_next` is told."""
        self._messages, self._documents = defaultdict(list), defaultdict(list)
        self.photos, self.shown = defaultdict(list), defaultdict(list)
        """By chat. `shown` has every message as it was sent, and again after each edit."""
        self._faults = defaultdict(deque)
        self._updates, self._files, self._languages, self._blocked = [], {}, {}, set()
        self._update_ids, self._ids = count(1000), count(1)
        self._changed = threading.Condition()
        self._poller = None
        self._closed = False

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.telegram, self._http.connections = self, set()
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()
        return self

    def _accept(self):
        while not self._closed:
            self._http.handle_request()

    def __exit__(self, *_):
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        # A last connection wakes the accepting thread at once.
        socket.create_connection(self._http.server_address).close()
        self._thread.join()
        self._http.server_close()
        for connection in list(self._http.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    # What users do. Each queues an update and returns it.

    def say(self, chat, text, language="en", group=False):
        self._languages[chat] = language
        return self._queue(message={**self._envelope(chat, group), "message_id": next(self._ids), "text": text})

    def upload(self, chat, name, data):
        file_id = f"file{next(self._ids)}"
        self._files[file_id] = data
        document = {"file_id": file_id, "file_unique_id": file_id, "file_name": name, "file_size": len(data)}
        return self._queue(message={**self._envelope(chat), "message_id": next(self._ids), "document": document})

    def press(self, chat, label_substring):
        for message in reversed(self.messages(chat)):
            for label, data in (button for row in message.buttons for button in row):
                if label_substring in label:
                    envelope = self._envelope(chat)
                    query = {"id": str(next(self._ids)), "from": envelope.pop("from"), "chat_instance": str(chat)}
                    shown = {**envelope, "message_id": message.id, "text": message.text}
                    keys = [[{"text": text, "callback_data": key} for text, key in row] for row in message.buttons]
                    shown["reply_markup"] = {"inline_keyboard": keys}
                    return self._queue(callback_query={**query, "message": shown, "data": data})
        raise AssertionError(f"Chat {chat} has no button with {label_substring!r}")

    def block(self, chat):
        self._blocked.add(chat)
        return self._membership(chat, "member", "kicked")

    def unblock(self, chat):
        self._blocked.discard(chat)
        return self._membership(chat, "kicked", "member")

    def _membership(self, chat, old, new):
        bot = self._get_me()
        change = {"old_chat_member": {"user": bot, "status": old}, "new_chat_member": {"user": bot, "status": new}}
        return self._queue(my_chat_member={**self._envelope(chat), **change})

    def _envelope(self, chat, group=False):
        user = {"id": abs(chat) + group, "is_bot": False, "first_name": "User"}
        if language := self._languages.get(chat, "en"):
            user["language_code"] = language
        return {"date": 1_772_323_200, "from": user, "chat": {"id": chat, "type": "group" if group else "private"}}

    def _queue(self, **event):
        with self._changed:
            self._updates.append({"update_id": next(self._update_ids), **event})
            self._changed.notify_all()
            return self._updates[-1]

    # What users see.

    def messages(self, chat):
        return list(self._messages[chat])

    def documents(self, chat):
        return list(self._documents[chat])

    def wait_for(self, chat, count, timeout=10):
        """The chat's messages, once there are at least `count`."""
        with self._changed:
            arrived = self._changed.wait_for(lambda: len(self._messages[chat]) >= count, timeout)
        assert arrived, f"Chat {chat} has {len(self._messages[chat])} of {count} messages"
        return self.messages(chat)

    def fail_next(self, method, kind, retry_after=1):
        """Faults queue up, one a call. "html" is a proxy's error page; "drop-after" delivers, then hangs up."""
        assert method in METHODS and kind in ("400", "429", "500", "html", "drop", "drop-after")
        self._faults[method].append((kind, retry_after))

    # The API.

    def answer(self, path, content_type, body):
        """A status and a body, or None to hang up."""
        with self._changed:
            try:
                return self._route(path, content_type, body)
            except Failure as failure:
                if isinstance(failure, Refusal):
                    self.refusals.append(f"{path.rpartition('/')[2]}: {failure.answer['description']}")
                return failure.status, json.dumps(failure.answer).encode()
            finally:
                self._changed.notify_all()

    def _route(self, path, content_type, body):
        root, _, name = path.rpartition("/")
        if root == f"/file/bot{self.token}/documents" and name in self._files:
            return None if self.fault_for("download") else (200, self._files[name])
        if root != f"/bot{self.token}":
            raise Refusal(401, "Unauthorized")
        if name not in METHODS:
            raise Refusal(404, "Not Found")
        fault, wait = self._faults[name].popleft() if self._faults[name] else (self.fault_for(name), 1)
        if fault == "429":
            raise Failure(429, f"Too Many Requests: retry after {wait}", parameters={"retry_after": wait})
        if fault in ("400", "500"):
            raise Failure(int(fault), "Bad Request: can't parse entities" if fault == "400" else "Internal Error")
        if fault == "html":
            return 200, b"<html>Sign in to this network</html>"
        if fault == "drop":
            return None
        result = self._call(name, parse_body(content_type, body))
        return None if fault == "drop-after" else (200, json.dumps({"ok": True, "result": result}).encode())

    def _call(self, method, fields):
        known = METHODS[method].split()
        for name in fields:
            require(name in known or f"{name}*" in known, f"unknown field {name}")
        for name in known:
            require(not name.endswith("*") or name[:-1] in fields, f"{name[:-1]} is missing")
        require(not re.search("[\ud800-\udfff]", json.dumps(fields, ensure_ascii=False, default=len)), "not UTF-8")
        return getattr(self, "_" + re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), method))(**fields)

    def _get_me(self):
        return {"id": 123456, "is_bot": True, "first_name": "Subsentry", "username": self.username}

    def _get_updates(self, offset=0, limit=100, timeout=0, allowed_updates=()):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        self._updates = [update for update in self._updates if update["update_id"] >= offset]
        self._poller = me = object()
        self._changed.notify_all()
        self._changed.wait_for(lambda: self._updates or self._closed or self._poller is not me, timeout)
        if self._poller is not me:
            raise Failure(409, "Conflict: terminated by other getUpdates request")
        wanted = [update for update in self._updates if not allowed_updates or update.keys() & set(allowed_updates)]
        return wanted[:limit]

    def _set_webhook(self, url, secret_token="", max_connections=40, allowed_updates=()):
        address = urlsplit(url)
        require(address.scheme == "https" and address.port in (None, 443, 80, 88, 8443), "bad webhook")
        require(re.fullmatch(r"[A-Za-z0-9_-]{0,256}", secret_token), "secret token contains unallowed characters")
        require(1 <= max_connections <= 100, "bad max_connections")
        self.webhook = {
            "url": url,
            "secret_token": secret_token,
            "max_connections": max_connections,
            "allowed_updates": list(allowed_updates),
        }
        return True

    def _delete_webhook(self):
        self.webhook = None
        return True

    def _get_webhook_info(self):
        url = self.webhook["url"] if self.webhook else ""
        return {"url": url, "has_custom_certificate": False, "pending_update_count": len(self._updates)}

    def _reachable(self, chat_id):
        if not int(chat_id):
            raise Failure(400, "Bad Request: chat not found")
        if int(chat_id) in self._blocked:
            raise Failure(403, "Forbidden: bot was blocked by the user")
        return int(chat_id)

    def _send_message(self, chat_id, text, parse_mode=None, reply_markup=None, **_):
        message = self._message(next(self._ids), text, parse_mode, reply_markup)
        self._messages[self._reachable(chat_id)].append(message)
        self.shown[chat_id].append(message)
        return {"message_id": message.id}

    def _edit_message_text(self, chat_id, message_id, text=None, parse_mode="HTML", reply_markup=None, **_):
        messages = self._messages[self._reachable(chat_id)]
        at = next((at for at, message in enumerate(messages) if message.id == message_id), None)
        require(at is not None, "message to edit not found")
        edited = self._message(message_id, text or messages[at].html, parse_mode, reply_markup)
        if edited == messages[at]:
            raise Failure(400, "Bad Request: message is not modified")
        messages[at] = edited
        self.shown[chat_id].append(edited)
        return {"message_id": message_id}

    _edit_message_reply_markup = _edit_message_text

    def _send_photo(self, chat_id, photo):
        require(isinstance(photo, tuple) and 0 < len(photo[1]) <= 10 * MB, "PHOTO_INVALID")
        self.photos[self._reachable(chat_id)].append(photo[1])
        return {"message_id": next(self._ids)}

    def _message(self, number, text, parse_mode, reply_markup):
        require(parse_mode in (None, "HTML"), "unsupported parse_mode")
        require(len(text.encode()) <= 32_768, "text is too long")
        shown, links, entities = parse_html(text) if parse_mode else (text, [], 0)
        require(shown.strip(), "message text is empty")
        require(len(shown) <= 4096, "message is too long")
        require(sum(len(link.encode()) for link in links) <= 9500, "ENTITIES_TOO_LONG")
        if entities > 100:
            self.refusals.append("sendMessage: formatting past the 100th entity was dropped")
        return Message(number, shown.strip(), text, links, parse_keyboard(reply_markup or {}))

    def _send_document(self, chat_id, document):
        require(isinstance(document, tuple) and document[1], "file must be non-empty")
        require(len(document[1]) <= 50 * MB, "file is too big")
        self._documents[self._reachable(chat_id)].append(document)
        return {"message_id": next(self._ids)}

    def _answer_callback_query(self, callback_query_id):
        self.acknowledged.append(callback_query_id)
        return True

    def _get_file(self, file_id):
        require(file_id in self._files, "invalid file_id")
        if len(self._files[file_id]) > 20 * MB:
            raise Failure(400, "Bad Request: file is too big")
        return {"file_id": file_id, "file_size": len(self._files[file_id]), "file_path": f"documents/{file_id}"}

    def _set_my_commands(self, commands, language_code=""):
        require(len(commands) <= 100, "too many commands")
        require(re.fullmatch("([a-z]{2})?", language_code), "invalid language code")
        for entry in commands:
            require(re.fullmatch("[a-z0-9_]{1,32}", entry["command"]), "BOT_COMMAND_INVALID")
            require(1 <= len(entry["description"]) <= 256, "BOT_COMMAND_DESCRIPTION_INVALID")
        self.menus[language_code or None] = [(entry["command"], entry["description"]) for entry in commands]
        return True
