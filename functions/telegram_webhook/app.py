"""Serve Telegram's webhook, and the source and calendar links."""

import base64
import hmac
import json
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from subsentry.adapters.aws.stack import stack
from subsentry.adapters.aws.telemetry import record
from subsentry.adapters.telegram import parse_update
from subsentry.jobs.links import calendar_at, source_at

SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Robots-Tag": "noindex",
}

Event = dict[str, Any]
Response = dict[str, Any]


def handler(event: Event, context: LambdaContext) -> Response:
    try:
        return _route(event)
    except Exception as error:
        record(error)
        return _empty(503)  # Telegram delivers it again.


def _route(event: Event) -> Response:
    """Dispatch a request. Importing Powertools' router would add a tenth to every cold start, for three routes."""
    match event["requestContext"]["http"]["method"], *event["rawPath"].split("/")[1:]:
        case "POST", "telegram":
            return _telegram(event)
        case "GET", "source", token, document:
            return _page(source_at(stack().app(), token, document), "text/plain")
        case "GET", "calendar", token:
            feed = calendar_at(stack().app(), token)
            return _page(feed.decode() if feed else None, "text/calendar")
    return _empty(404)


def _telegram(event: Event) -> Response:
    """Authenticate and handle an update. A failing one holds up its chat, so what a retry cannot mend gets 200."""
    headers = {name.lower(): value for name, value in (event.get("headers") or {}).items()}
    offered = headers.get("x-telegram-bot-api-secret-token", "")
    if not hmac.compare_digest(offered.encode(errors="replace"), stack().webhook_secret().encode()):
        return _empty(403)
    body = event.get("body") or ""
    try:
        update = parse_update(json.loads(base64.b64decode(body) if event.get("isBase64Encoded") else body))
    except (TypeError, ValueError):
        update = None
    if update:
        from subsentry.jobs.chat.converse import handle  # Calendar polls, links and strangers never need the bot.

        handle(stack().app(f"https://{event['requestContext']['domainName']}"), update, record)
    return _empty(200)


def _page(text: str | None, kind: str) -> Response:
    if text is None:
        return _empty(404)
    return {"statusCode": 200, "headers": {"Content-Type": f"{kind}; charset=utf-8", **SECURITY_HEADERS}, "body": text}


def _empty(status: int) -> Response:
    return {"statusCode": status, "body": ""}
