"""Queues on AWS."""

from collections.abc import Sequence
from typing import Any

from subsentry.adapters.aws.errors import retriable
from subsentry.model import TryAgain

MAX_BATCH_SIZE = 10


def send_all(client: Any, queue_url: str, bodies: Sequence[str], delay: int = 0) -> None:
    """Send every batch, then raise `TryAgain` if any message failed: SQS answers 200 to a batch it took part of."""
    failed = 0
    for start in range(0, len(bodies), MAX_BATCH_SIZE):
        batch = enumerate(bodies[start : start + MAX_BATCH_SIZE])
        entries = [{"Id": str(n), "MessageBody": body, "DelaySeconds": delay} for n, body in batch]
        with retriable():
            failed += len(client.send_message_batch(QueueUrl=queue_url, Entries=entries).get("Failed", []))
    if failed:
        raise TryAgain(f"SQS did not take {failed} messages")
