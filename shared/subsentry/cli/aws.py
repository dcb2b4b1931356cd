"""`subsentry deploy`, `doctor` and `remove`."""

import re
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from subsentry.adapters.local.home import machine_zone
from subsentry.cli.context import Command, Context, pass_context, shared_options
from subsentry.text.zones import find_zone

if TYPE_CHECKING:
    from subsentry.adapters.aws.operator import Operator


def _matching(pattern: str, example: str, clean: Callable[[str], str] = str.strip) -> Callable[..., str | None]:
    def check(ctx: click.Context, option: click.Parameter, value: str | None) -> str | None:
        if value is not None and not re.fullmatch(pattern, clean(value)):
            raise click.BadParameter(f"it should look like {example}")
        return value and clean(value)

    return check


def stack_options(command: Command) -> Command:
    # SSM keeps names that start with "aws" or "ssm" for itself.
    name = _matching(r"(?i)(?!aws|ssm)[a-z][a-z0-9-]{0,38}[a-z0-9]", "subsentry-home")
    stack = click.option("--stack", default="subsentry", show_default=True, callback=name, help="The stack's name.")
    region = click.option("--region", envvar="AWS_REGION", help="By default that of your AWS profile.")
    return stack(region(shared_options(command)))


@contextmanager
def operating(stack: str, region: str | None) -> Iterator["Operator"]:
    from subsentry.adapters.aws.operator import Operator, Problem, as_problems  # `--help` need not wait for boto3.

    try:
        with as_problems():
            yield Operator(stack, region)
    except Problem as problem:
        raise click.ClickException(str(problem)) from None


@click.command()
@click.option("--token", envvar="TELEGRAM_BOT_TOKEN", show_envvar=True, help="From @BotFather. Needed the first time.")
@click.option(
    "--domain",
    callback=_matching(r"([a-z0-9-]+\.)+[a-z0-9-]{2,}", "in.example.com", lambda text: text.strip(" .").lower()),
    help="A subdomain for forwarded mail. Without one: trials and uploads only.",
)
@click.option("--alarm-email", callback=_matching(r'[^@\s"]+@[^@\s"]+', "you@example.com"), help="Who hears of faults.")
@click.option(
    "--timezone",
    "zone",
    callback=_matching(".+", "Europe/Berlin", lambda text: find_zone(text) or ""),
    help="The daily check is at 09:00 there. At first, this machine's.",
)
@click.option("--schedule", type=click.Choice(["daily", "hourly"]), help="hourly checks each user at their own hour.")
@click.option(
    "--rule-set", type=click.Choice(["join", "replace"]), help="What to do if another SES rule set is active."
)
@click.option(
    "--llm",
    callback=_matching(
        r"off|[a-z0-9-]+\.[a-z0-9:.-]+", "us.amazon.nova-lite-v1:0", lambda text: text.removeprefix("bedrock:")
    ),
    help="A Bedrock model that helps to read mail and pictures, or off. Users are told.",
)
@click.option("--dry-run", is_flag=True, help="Print the steps. Calls neither AWS nor Telegram.")
@stack_options
@pass_context
def deploy(context: Context, /, stack: str, region: str | None, dry_run: bool, **chosen: Any) -> None:
    """Set Subsentry up on AWS, or upgrade it. Run it in a clone.

    It is safe to run again: an option that is left out keeps its last value.

    \b
    Examples:
      TELEGRAM_BOT_TOKEN=123456:ABC subsentry deploy --alarm-email you@example.com
      subsentry deploy --domain in.example.com
    """
    from subsentry.adapters.aws.deploy import Deployment, DeployOptions, sam_commands, stack_parameters

    options = DeployOptions(**chosen)
    with operating(stack, region) as operator:
        if dry_run:
            parameters = stack_parameters(options, {}, machine_zone(), context.now())
            _print_steps(stack, sam_commands(stack, operator.region, parameters), options.domain)
        else:
            Deployment(operator, options, click.echo, _ask_about_rule_set).run(machine_zone(), context.now())


def _print_steps(stack: str, commands: list[list[str]], domain: str | None) -> None:
    mail = [f"Activate the SES rule set, asking first if another is active; print the DNS records for {domain}"]
    steps = [
        "Check the tools, the AWS credentials and the bot token",
        f"Store the SecureStrings /{stack}/bot-token and /{stack}/webhook-secret in SSM",
        *map(shlex.join, commands),
        "Set Telegram's webhook and command menu",
        *(mail if domain else []),
        "Print the owner's link, unless there is an owner",
    ]
    click.echo("Dry run; nothing is changed. A first deploy would:")
    for number, step in enumerate(steps, start=1):
        click.echo(f"  {number}. {step}")


def _ask_about_rule_set(active: str) -> str | None:
    if not sys.stdin.isatty():
        return None
    question = f"The SES rule set “{active}” is active. Add a rule to it, or switch it off?"
    return str(click.prompt(question, type=click.Choice(["join", "replace"]), default="join"))


@click.command()
@click.option("--replay", is_flag=True, help="First send every dead letter back to be tried again.")
@stack_options
@pass_context
def doctor(context: Context, stack: str, region: str | None, replay: bool) -> None:
    """Test each link of a stack on AWS, and say how to mend it.

    \b
    Examples:
      subsentry doctor
      subsentry doctor --replay
    """
    from subsentry.adapters.aws.doctor import Doctor

    healthy = True
    with operating(stack, region) as operator:
        examiner = Doctor(operator, operator.working_stack(), context.now())
        if replay:
            click.echo(f"Dead letters sent again: {examiner.replay()}")
        for name, sound, text in examiner.examine():
            verdict = click.style("ok  ", fg="green") if sound else click.style("FAIL", fg="red")
            click.echo(f"{verdict} {name:<13} " + text.replace("\n", "\n" + " " * 19))
            healthy = healthy and sound
    if not healthy:
        sys.exit(1)


@click.command()
@click.option("--delete-data", is_flag=True, help="Also erase the table and the bucket. This cannot be undone.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@stack_options
def remove(stack: str, region: str | None, delete_data: bool, yes: bool) -> None:
    """Undo a deploy: the webhook, the mail rule, the stack and its secrets. The data is kept.

    \b
    Example:
      subsentry remove --region eu-west-1
    """
    from subsentry.adapters.aws import removal

    def confirm(question: str) -> bool:
        return yes or (sys.stdin.isatty() and click.confirm(question))

    with operating(stack, region) as operator:
        removal.remove(operator, confirm, click.echo, with_data=delete_data)
