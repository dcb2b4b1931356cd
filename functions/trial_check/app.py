"""Run the daily check: a scheduled event queues the users, and each message from the queue checks one."""

from typing import Any

from subsentry.adapters.aws.stack import stack
from subsentry.adapters.aws.telemetry import count, each_message, logger, record, reported
from subsentry.jobs.check import QUIET, can_be_warned, check, users_to_check
from subsentry.jobs.faults import damage_in


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    if "Records" in event:
        return each_message(event, check_user)
    with reported():
        app = stack().app()
        users = users_to_check(app)
        stack().queue_checks(users)
        if not users and not app.users.everyone():
            count("Checks")  # With nobody to check, no check is missing.
    return {"queued": len(users)}


def check_user(user: str) -> None:
    app = stack().app()
    account = app.users.account(user)
    alerts = check(app, account) if can_be_warned(account.profile) else 0
    if account.damaged:
        record(damage_in(account))  # It sets off the alarm. A retry would mend nothing.
    logger.info("Checked", user=user, result=alerts or QUIET)
    count("Checks")
