"""Chooses what a function runs against: the deployed stack, or the stand-in for `sam local invoke`."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Protocol

from subsentry.adapters.aws.wiring import DeployedStack
from subsentry.jobs.app import App


class Stack(Protocol):
    def app(self, base_url: str | None = None) -> App: ...

    def webhook_secret(self) -> str: ...

    def queue_checks(self, users: Sequence[str]) -> None: ...


@cache
def stack() -> Stack:
    if os.environ.get("AWS_SAM_LOCAL") and os.environ.get("USE_REAL_STACK") != "true":
        from subsentry.adapters.aws.local_invoke import LocalStack

        return LocalStack()
    return DeployedStack()
