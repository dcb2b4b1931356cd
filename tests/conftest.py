import os

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from subsentry.adapters.local.folder import Folder
from subsentry.adapters.local.sqlite import SqliteStore
from subsentry.cli.main import subsentry
from subsentry.storage.users import Users
from tests.chat import Bot
from tests.telegram_server import TelegramServer

# No test may find real credentials, a real bot or the user's own data.
for name in [name for name in os.environ if name.startswith(("AWS_", "SUBSENTRY_", "TELEGRAM_"))]:
    del os.environ[name]
os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    SAM_CLI_TELEMETRY="0",
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def users(tmp_path):
    return Users(SqliteStore(tmp_path / "store"), Folder(tmp_path / "files"), "UTC")


@pytest.fixture
def account(users):
    return users.owner()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The command line, in a folder of its own."""
    monkeypatch.chdir(tmp_path)

    def run(*words, on="2026-03-20", status=0):
        env = {"SUBSENTRY_HOME": str(tmp_path / "home"), "SUBSENTRY_NOW": f"{on}T12:00:00Z", "TZ": "UTC"}
        result = CliRunner().invoke(subsentry, list(map(str, words)), env=env, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def telegram():
    with TelegramServer() as server:
        yield server
        assert not server.refusals


@pytest.fixture
def bot(users, telegram):
    return Bot(users, telegram)


@pytest.fixture
def chat(bot):
    """The owner's chat, on 1 March 2026, with the time zone set."""
    chat = bot.join(1, bot.app.users.owner().user)
    chat.say("UTC")
    return chat
