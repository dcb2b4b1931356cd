"""Run slow work from the report queue: workbooks, uploads, exports and purges."""

from typing import Any

from subsentry.adapters.aws.stack import stack
from subsentry.adapters.aws.telemetry import each_message, record
from subsentry.jobs.app import Task
from subsentry.jobs.chat.tasks import run_queued
from subsentry.storage.records import decode


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    return each_message(event, lambda body: run_queued(stack().app(), decode(Task, body), record))
