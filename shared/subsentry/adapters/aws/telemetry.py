"""Logs and metrics that hold no mail and no secret."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from aws_lambda_powertools import Logger
from aws_lambda_powertools.logging.utils import copy_config_to_registered_loggers
from aws_lambda_powertools.metrics import MetricUnit, single_metric

from subsentry.jobs.faults import describe
from subsentry.model import TryAgain

logger = Logger(service="subsentry")
copy_config_to_registered_loggers(logger, include={"subsentry"})


class Failed(Exception):
    """Stands in for an error whose own text might quote mail, since Lambda logs whatever is raised."""


def count(metric: str) -> None:
    """Add one to a metric. The template's alarms watch `Checks` and `Faults`."""
    with single_metric(metric, MetricUnit.Count, 1, namespace="Subsentry") as line:
        line.add_dimension("service", os.environ.get("STACK_NAME", "subsentry"))


def record(error: Exception) -> None:
    if isinstance(error, TryAgain):
        logger.warning("To be retried: %s", describe(error))
    else:
        logger.error("Fault: %s", describe(error))
        count("Faults")


@contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        record(error)
        raise Failed(describe(error)) from None


def each_message(event: dict[str, Any], work: Callable[[str], None]) -> dict[str, Any]:
    """Run `work` on each SQS message, and return the failed ones, so that only they are delivered again."""
    from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response

    def one(record: Any) -> None:
        with reported():
            work(record.body)

    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    return cast(dict[str, Any], process_partial_response(event, one, processor))
