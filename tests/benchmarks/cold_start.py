"""CPU time to start the built webhook, against importing boto3 and Powertools and making a DynamoDB client.

The start is all that comes before the first call to AWS: the function's imports, and making its clients.
The first Telegram message then loads the bot and the ledger, so that is measured too.
"""

import shutil
import subprocess

from tests.benchmarks.measure import ROOT, Skipped, in_turn, paired_ratio

BUILD = ROOT / ".aws-sam" / "build"
LAYER, FUNCTION = BUILD / "SharedLayer" / "python", BUILD / "TelegramWebhookFunction"
ROUNDS = 9
BARE = "import boto3, aws_lambda_powertools; boto3.client('dynamodb')"
WEBHOOK = "import app; app.stack()"
WITH_BOT = f"{WEBHOOK}; import subsentry.jobs.chat.converse"
# Lambda freezes a process rather than ending it, so the interpreter's shutdown is left out.
STOP = "import os; os._exit(0)"


def lambda_python():
    """The interpreter itself, since a version manager's shim would be measured with it."""
    if found := shutil.which("python3.13"):
        asked = subprocess.run([found, "-c", "import sys; print(sys.executable)"], capture_output=True, text=True)
        if not asked.returncode:
            return asked.stdout.strip()
    raise Skipped("the layer is built for python3.13, which is not on the PATH.")


def figures(folder, options):
    if not (LAYER.is_dir() and FUNCTION.is_dir()):
        raise Skipped("the layer is not built. Run `make test-built` first.")
    env = {
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "PYTHONPATH": str(LAYER),
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "TABLE_NAME": "table",
        "BUCKET_NAME": "bucket",
        "DEFAULT_TIME_ZONE": "UTC",
    }
    # As on Lambda's read-only /opt, no bytecode is written (-B), and only the layer is importable (-S).
    python = [lambda_python(), "-B", "-S", "-c"]
    commands = [[*python, f"{code}; {STOP}"] for code in (BARE, WEBHOOK, WITH_BOT)]
    bare, webhook, with_bot = in_turn(commands, env, FUNCTION, options.rounds or ROUNDS)
    yield paired_ratio("against boto3, Powertools and a client", webhook, bare)
    yield paired_ratio("the same, with the bot loaded", with_bot, bare)
