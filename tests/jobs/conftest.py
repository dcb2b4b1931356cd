import pytest

from tests.jobs.memory import Cloud, Laptop


def with_an_owner(home):
    home.join(1, home.app.users.owner().user).say("UTC")
    return home


@pytest.fixture
def cloud(telegram):
    return with_an_owner(Cloud(telegram))


@pytest.fixture
def laptop(telegram):
    return with_an_owner(Laptop(telegram))
