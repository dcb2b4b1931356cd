"""This process's one worker for reading single mails and uploads."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subsentry.jobs.mail.runner import Runner


@cache
def runner() -> "Runner":
    from subsentry.adapters.workers import Workers  # Most messages never need it.

    return Workers(1)
