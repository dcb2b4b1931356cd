"""Undo a deploy. The token goes last, so that a removal which stops half way can be run again."""

from collections.abc import Callable

from subsentry.adapters.aws.operator import Deployed, Operator, Problem
from subsentry.adapters.aws.s3 import S3Files
from subsentry.adapters.telegram import telegram_at
from subsentry.jobs.ports import Rejected

SECRETS = ("bot-token", "webhook-secret")


def remove(operator: Operator, confirm: Callable[[str], bool], say: Callable[[str], None], *, with_data: bool) -> None:
    deployed, stack = operator.deployed(), f"“{operator.stack}” in {operator.region}"
    if deployed is None and not any(map(operator.secret, SECRETS)):
        raise Problem(f"There is no stack {stack}. If it is elsewhere, pass --stack or --region.")
    fate = "and erase every user's data for good" if with_data else "but keep the data"
    if not confirm(f"Remove {stack}, so that nobody is warned any more, {fate}?"):
        raise Problem("Nothing was changed. Without a terminal, pass --yes.")
    if deployed:
        _unhook(operator, deployed, say)
        _delete_stack(operator)
        _deal_with_data(operator, deployed, say, with_data)
    operator.client("ssm").delete_parameters(Names=[f"/{operator.stack}/{name}" for name in SECRETS])
    say(f"Removed {stack}.")
    if deployed and deployed.domain:
        say(f"Remove the DNS records of {deployed.domain}, and turn mail forwarding off.")


def _unhook(operator: Operator, deployed: Deployed, say: Callable[[str], None]) -> None:
    """Delete the webhook and switch mail off, but only where they are still this stack's."""
    if (token := operator.secret("bot-token")) and deployed.outputs:
        try:
            if (telegram := telegram_at(token)).webhook_info().get("url") == deployed.webhook_url:
                telegram.delete_webhook()
        except Rejected:
            say("Telegram refused the stored token, so its webhook is left as it is.")
    if deployed.domain and operator.active_rule_set()[0] == operator.stack:
        operator.client("ses").set_active_receipt_rule_set()  # An active set cannot be deleted.


def _delete_stack(operator: Operator) -> None:
    cloudformation = operator.client("cloudformation")
    cloudformation.delete_stack(StackName=operator.stack)
    cloudformation.get_waiter("stack_delete_complete").wait(
        StackName=operator.stack, WaiterConfig={"Delay": 5, "MaxAttempts": 360}
    )


def _deal_with_data(operator: Operator, deployed: Deployed, say: Callable[[str], None], erase: bool) -> None:
    if not deployed.outputs:
        return
    table, bucket = deployed.outputs["TableName"], deployed.outputs["BucketName"]
    say(f"{'Erasing' if erase else 'Kept:'} the table {table} and the bucket {bucket}.")
    if erase:
        S3Files(lambda: operator.client("s3"), bucket).clear("")
        operator.client("s3").delete_bucket(Bucket=bucket)
        operator.client("dynamodb").delete_table(TableName=table)
