"""CPU time of a whole command with 40 subscriptions, against `python -c "import boto3"`."""

import sys

from subsentry.adapters.local.home import open_home
from tests.benchmarks.ledger import monthly
from tests.benchmarks.measure import SUBSENTRY, environment, in_turn, paired_ratio, run

SUBSCRIPTIONS = 40
RECEIPTS_EACH = 12
ROUNDS = 9
COMMANDS = {'subsentry say "/list"': [SUBSENTRY, "say", "/list"], "subsentry list": [SUBSENTRY, "list"]}


def figures(folder, options):
    names = [f"Vendor{number}x" for number in range(SUBSCRIPTIONS - 1)] + ["Netflix"]
    account = open_home(folder / "home", "UTC").owner()
    for number, name in enumerate(names):
        # One known service is enough to make a command load the catalogue.
        for source in monthly(
            number, RECEIPTS_EACH, service=name, catalogue_id="netflix" if name == "Netflix" else None
        ):
            account.add_source(source, b"")

    env, baseline = environment(folder), [sys.executable, "-c", "import boto3"]
    run(baseline, env, folder)
    for command in COMMANDS.values():
        output = run(command, env, folder).output
        assert all(name in output for name in names), output

    boto3, *costs = in_turn([baseline, *COMMANDS.values()], env, folder, options.rounds or ROUNDS)
    for name, cost in zip(COMMANDS, costs, strict=True):
        yield paired_ratio(name, cost, boto3)
