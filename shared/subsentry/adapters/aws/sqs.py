"""Queues on AWS."""

from collections.abc import Sequence
from typing import Any

from subsentry.adapters.aws.errors import retriable
from subsentry.model import TryAgain

BATCH = 10


def send_all(client: Any, queue_url: str, bodies: Sequence[str], delay: int = 0) -> None:
    """SQS answers 200 to a batch that it took only part of. The later batches still go before that is raised."""
    failed = 0
    for start in range(0, len(bodies), BATCH):
        batch = enumerate(bodies[start : start + BATCH])
        entries = [{"Id": str(n), "MessageBody": body, "DelaySeconds": delay} for n, body in batch]
        with retriable():
            failed += len(client.send_message_batch(QueueUrl=queue_url, Entries=entries).get("Failed", []))
    if failed:
        raise TryAgain(f"SQS did not take {failed} messages")
