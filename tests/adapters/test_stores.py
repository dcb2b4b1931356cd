"""Every store and every file adapter must pass the same cases."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from moto import mock_aws

from subsentry.adapters.aws.operator import Operator
from subsentry.adapters.local.folder import Folder
from subsentry.adapters.local.home import open_home
from subsentry.adapters.local.sqlite import SqliteStore
from tests.adapters.aws.stack import NAME, REGION, create_stack
from tests.evidence import charges


@pytest.fixture(scope="module")
def deployed():
    with mock_aws():
        create_stack()
        operator = Operator(NAME, REGION)
        yield operator.users(operator.working_stack())


@pytest.fixture(params=["sqlite", "dynamodb"])
def store(request, tmp_path):
    if request.param == "sqlite":
        return SqliteStore(tmp_path / "store")
    store = request.getfixturevalue("deployed").store
    for key, _ in store.query("a"):
        store.delete("a", key)
    return store


@pytest.fixture(params=["folder", "s3"])
def files(request, tmp_path):
    return Folder(tmp_path) if request.param == "folder" else request.getfixturevalue("deployed").files


def test_a_value_is_put_replaced_and_deleted(store):
    assert store.get("a", "k") is None
    store.put("a", "k", "one")
    store.put("a", "k", "två")
    assert store.get("a", "k") == "två"
    store.delete("a", "k")
    store.delete("a", "k")
    assert store.get("a", "k") is None


def test_a_query_keeps_to_its_partition_and_takes_its_prefix_literally(store):
    for partition, key in [("a", "x%2"), ("a", "x%1"), ("a", "xy"), ("b", "x%3")]:
        store.put(partition, key, key)
    assert [key for key, _ in store.query("a", "x%")] == ["x%1", "x%2"]
    assert len(list(store.query("a"))) == 3


def test_a_query_returns_more_than_a_page(store):
    for number in range(7):
        store.put("a", f"k{number}", "x" * 300_000)
    assert [key for key, _ in store.query("a", "k")] == [f"k{number}" for number in range(7)]


def test_swap_writes_only_over_the_expected_value(store):
    tries = [("ghost", "0"), (None, "1"), (None, "2"), ("2", "3"), ("1", "4")]
    assert [store.swap("a", "k", old, new) for old, new in tries] == [False, True, False, False, True]
    assert store.get("a", "k") == "4"


def test_files_are_put_listed_and_deleted(files):
    for path in ("users/a/one", "users/a/deep/two", "users/ab/three"):
        files.put(path, path.encode())
    assert list(files.list("users/a/")) == ["users/a/deep/two", "users/a/one"]
    assert files.get("users/a/one") == b"users/a/one"
    files.delete("users/a/one")
    assert (files.get("users/a/one"), list(files.list("nobody/"))) == (None, [])


def test_a_listing_returns_more_than_a_page(files, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")
    for number in range(5):
        files.put(f"many/{number}", b"")
    assert len(list(files.list("many/"))) == 5


def test_of_many_connections_one_wins_a_claim(tmp_path):
    def claim(number):
        return SqliteStore(tmp_path / "store").swap("a", "lease", None, str(number))

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(claim, range(8))) == 1


def test_a_source_is_on_the_disk_before_its_record(tmp_path, monkeypatch):
    account, synced = open_home(tmp_path).owner(), []
    monkeypatch.setattr("os.fsync", lambda descriptor: synced.append(len(account.sources())))
    account.add_source(*charges("2026-03-01"), b"raw")
    assert synced == [0, 0] and len(account.sources()) == 1  # The file, and then its folder.
