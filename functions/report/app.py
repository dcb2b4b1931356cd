"""Slow work from the report queue: workbooks, uploads, exports and purges."""

from typing import Any

from subsentry.adapters.aws.telemetry import each_message, record
from subsentry.adapters.aws.wiring import stack
from subsentry.jobs.app import Task
from subsentry.jobs.records import decode
from subsentry.jobs.tasks import run_queued


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return each_message(event, lambda body: run_queued(stack().app(), decode(Task, body), record))
