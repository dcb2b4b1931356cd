import json
from dataclasses import replace

import pytest

from subsentry.model import Profile, Source
from subsentry.storage.records import DamagedRecord, NewerFormat, decode, encode
from tests.evidence import charges


def test_a_source_comes_back_as_it_went_in():
    (source,) = charges("2026-03-09", "1200 JPY", "そら\ud800", period="P1M", next_date="2026-04-09")
    assert decode(Source, encode(source)) == source


def test_fields_from_a_later_release_survive_a_rewrite():
    old = json.dumps({"format": 1, "pet": "cat", "settings": {"theme": "dark", "check_hour": 7}})
    profile = decode(Profile, old)
    new = encode(replace(profile, settings=replace(profile.settings, check_hour=9)), over=old)
    assert json.loads(new) == {"format": 1, "pet": "cat", "settings": {"theme": "dark"}}


def test_a_newer_format_is_refused_and_left_unharmed(account):
    account.store.put(account.partition, "profile", '{"format": 2}')
    with pytest.raises(NewerFormat, match="format 2"):
        account.update(lambda profile: profile)
    assert account.store.get(account.partition, "profile") == '{"format": 2}'


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"format": 1, "settings": {"check_hour": "nine"}}'])
def test_a_damaged_record_is_named_as_such(text):
    with pytest.raises(DamagedRecord):
        decode(Profile, text)
