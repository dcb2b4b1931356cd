"""Handle mail that SES has put in the bucket. On an error Lambda retries, and then keeps the event as a dead letter."""

from typing import Any

from subsentry.adapters.aws.stack import stack
from subsentry.adapters.aws.telemetry import logger, reported
from subsentry.jobs.mail.ses import Delivery, deliver
from subsentry.model import Envelope


def handler(event: dict[str, Any], context: object) -> None:
    with reported():
        for record in event["Records"]:
            delivery = delivery_in(record["ses"])
            deliver(stack().app(), delivery)
            logger.info("Mail handled", message_id=delivery.message_id)


def delivery_in(ses: dict[str, Any]) -> Delivery:
    """Read an SES event as a plain dict: verdicts can be absent, or have values that Powertools' model refuses."""
    mail, receipt = ses["mail"], ses["receipt"]
    spf, dkim, dmarc, spam, virus = (
        (receipt.get(f"{name}Verdict") or {}).get("status") for name in ("spf", "dkim", "dmarc", "spam", "virus")
    )
    envelope = Envelope(mail.get("source") or "", "", spf, dkim, dmarc, spam)
    return Delivery(mail["messageId"], receipt.get("recipients") or [], envelope, infected=virus == "FAIL")
