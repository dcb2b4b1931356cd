"""Wires the core to the stack that a function runs in, from the environment that the template sets."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime, time
from functools import cache, partial
from typing import Any

import boto3
from aws_lambda_powertools.utilities.parameters import SSMProvider
from aws_lambda_powertools.utilities.parameters.exceptions import GetParameterError
from botocore.config import Config

from subsentry.adapters.aws.dynamodb import DynamoStore
from subsentry.adapters.aws.s3 import S3Files
from subsentry.adapters.aws.sqs import send_all
from subsentry.adapters.llm import llm_from_environment
from subsentry.adapters.runner import runner
from subsentry.adapters.telegram import telegram_at
from subsentry.jobs.app import App, Task
from subsentry.jobs.links import source_links
from subsentry.model import TryAgain
from subsentry.storage.records import encode
from subsentry.storage.users import Users

# boto3's own defaults would outwait the webhook's 28 seconds.
BOTO_CONFIG = Config(connect_timeout=3, read_timeout=8, retries={"mode": "standard", "total_max_attempts": 3})


def now() -> datetime:
    return datetime.now(UTC)


class DeployedStack:
    def __init__(self) -> None:
        self._client = cache(lambda service: boto3.client(service, config=BOTO_CONFIG))
        self._telegram = cache(telegram_at)
        self._parameters = SSMProvider(boto3_client=self._client("ssm"))
        store = DynamoStore(self._client("dynamodb"), os.environ["TABLE_NAME"])
        files = S3Files(lambda: self._client("s3"), os.environ["BUCKET_NAME"])
        self._users = Users(store, files, os.environ["DEFAULT_TIME_ZONE"])
        self._llm = llm_from_environment()

    def app(self, base_url: str | None = None) -> App:
        base_url, owner = base_url or os.environ.get("BASE_URL"), os.environ.get("OWNER_TELEGRAM_ID")
        daily = os.environ["CHECK_SCHEDULE"] == "daily"
        return App(
            users=self._users,
            messenger=self._telegram(self._secret("bot-token")),
            now=now,
            source_links=partial(source_links, self._users, base_url or ""),
            enqueue=self._enqueue,
            mail_domain=os.environ.get("MAIL_DOMAIN") or None,
            base_url=base_url,
            daily_check_at=time.fromisoformat(os.environ["CHECK_TIME_UTC"]) if daily else None,
            confidential_store=f"s3://{os.environ['BUCKET_NAME']}",
            owner_chat=int(owner) if owner else None,
            llm=self._llm,
            runner=runner,
        )

    def webhook_secret(self) -> str:
        return self._secret("webhook-secret")

    def queue_checks(self, users: Sequence[str]) -> None:
        send_all(self._client("sqs"), os.environ["CHECK_QUEUE_URL"], users)

    def _enqueue(self, task: Task) -> None:
        send_all(self._client("sqs"), os.environ["REPORT_QUEUE_URL"], [encode(task)], task.delay)

    def _secret(self, name: str) -> str:
        """Read a secret from SSM. It is cached for five minutes, so a new token takes that long to spread."""
        try:
            value: Any = self._parameters.get(f"/{os.environ['STACK_NAME']}/{name}", decrypt=True, max_age=300)
        except GetParameterError as error:
            raise TryAgain(f"the SSM parameter {name} could not be read") from error
        return str(value)
