from icalendar import Calendar

from subsentry.jobs.report import calendar_for
from tests.evidence import charges, ledger, noon


def components(sources, **kind):
    return Calendar.from_ical(calendar_for(ledger(sources, "2026-03-01"), noon("2026-03-01"), **kind)).subcomponents


def test_a_files_events_are_private_and_a_feeds_have_no_class():
    sources = charges("2025-12-09 2026-01-09 2026-02-09")
    assert {event["class"] for event in components(sources)} == {"PRIVATE"}
    assert {event.get("class") for event in components(sources, is_feed=True)} == {None}


def test_with_no_dates_a_feed_still_has_a_component_and_the_bot_says_so(chat):
    assert [each.name for each in components([], is_feed=True)] == ["VTIMEZONE"]
    assert "no dates" in chat.say("/calendar") and not chat.server.documents(1)
