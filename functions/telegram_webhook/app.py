"""Telegram's updates, and the source and calendar links."""

import hmac
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response
from aws_lambda_powertools.utilities.typing import LambdaContext

from subsentry.adapters.aws.telemetry import record
from subsentry.adapters.aws.wiring import stack
from subsentry.adapters.telegram import parse_update
from subsentry.jobs.converse import handle
from subsentry.jobs.links import calendar_at, source_at

INERT = {
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Robots-Tag": "noindex",
}

routes = APIGatewayHttpResolver()


def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    try:
        return routes.resolve(event, context)
    except Exception as error:
        record(error)
        return {"statusCode": 503, "body": ""}  # Telegram delivers it again.


@routes.post("/telegram")
def telegram() -> Response[str]:
    """A failing update holds up its whole chat, so whatever a retry cannot mend is answered with 200."""
    event = routes.current_event
    offered = event.headers.get("x-telegram-bot-api-secret-token", "")
    if not hmac.compare_digest(offered.encode(errors="replace"), stack().webhook_secret().encode()):
        return _empty(403)
    try:
        update = parse_update(event.json_body)
    except (TypeError, ValueError):
        update = None
    if update:
        handle(stack().app(f"https://{event.request_context.domain_name}"), update, record)
    return _empty(200)


@routes.get("/source/<token>/<document>")
def source(token: str, document: str) -> Response[str]:
    return _page(source_at(stack().app(), token, document), "text/plain")


@routes.get("/calendar/<token>")
def calendar(token: str) -> Response[str]:
    feed = calendar_at(stack().app(), token)
    return _page(feed.decode() if feed else None, "text/calendar")


def _page(text: str | None, kind: str) -> Response[str]:
    return _empty(404) if text is None else Response(200, f"{kind}; charset=utf-8", text, dict(INERT))


def _empty(status: int) -> Response[str]:
    return Response(status, "text/plain", "")
