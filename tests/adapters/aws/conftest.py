import boto3
import pytest
from moto import mock_aws

from tests.adapters.aws.policies import denied
from tests.adapters.aws.stack import DOMAIN, Stack
from tests.chat import Chat


@pytest.fixture
def aws():
    with mock_aws():
        boto3.setup_default_session()
        yield


@pytest.fixture
def stack(request, aws, telegram):
    """Every test that uses it also checks each call that the functions made against their policies."""
    stack = Stack(telegram, **{"OwnerTelegramId": "1"} | getattr(request, "param", {}))
    yield stack
    assert not denied(stack)


@pytest.fixture
def owner(stack):
    chat = Chat(stack, 1)
    chat.say("/start")
    chat.say("UTC")
    return chat


@pytest.fixture
def address(stack, owner):
    return f"{stack.app.users.token(owner.account, 'address')}@{DOMAIN}"
