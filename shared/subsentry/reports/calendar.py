"""Renewals and cancel-by dates as an iCalendar file."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, timedelta

from icalendar import Alarm, Calendar, Event, Timezone

from subsentry.i18n.translator import Translator
from subsentry.model import Basis, Phrase, Settings, State, Subscription, _
from subsentry.reports import wording
from subsentry.reports.cancelling import way_for

UTC_ZONE = """BEGIN:VTIMEZONE
TZID:UTC
BEGIN:STANDARD
DTSTART:19700101T000000
TZOFFSETFROM:+0000
TZOFFSETTO:+0000
END:STANDARD
END:VTIMEZONE"""


def calendar(
    rows: Sequence[Subscription], settings: Settings, tr: Translator, now: datetime, *, is_feed: bool
) -> bytes:
    """Return the calendar. A file's events are private; a feed's are not, since Google would show only "Busy"."""
    feed = Calendar()
    feed.add("prodid", "-//Subsentry//Renewals//EN")
    feed.add("version", "2.0")
    feed.add("x-wr-calname", tr(_("Subscriptions")))
    feed.add("x-published-ttl", "PT12H")
    for row in rows:
        way = way_for(row, settings, tr)
        for kind, day, title in _dates(row):
            event = Event()
            # Nothing here changes when mail is added, so a calendar updates the event instead of doubling it.
            identity = f"{row.reference.vendor}|{row.distinction}|{kind}|{day}"
            event.add("uid", f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}@subsentry")
            event.add("dtstamp", now.astimezone(UTC))
            event.add("dtstart", day)
            event.add("dtend", day + timedelta(days=1))
            estimate = row.renewal.basis is Basis.LIKELY
            event.add("summary", tr(_("{day} (estimate)", day=title) if estimate else title))
            event.add("description", f"{wording.cost(row, tr)}\n{tr(way.steps)}\n{way.url}")
            event.add("transp", "TRANSPARENT")
            if not is_feed:
                event.add("class", "CONFIDENTIAL" if row.label else "PRIVATE")
            if kind != "renewal":
                event.add_component(_alarm(tr(title)))
            feed.add_component(event)
    if not feed.subcomponents:  # RFC 5545 requires one.
        feed.add_component(Timezone.from_ical(UTC_ZONE))
    return bytes(feed.to_ical())


def _alarm(title: str) -> Alarm:
    alarm = Alarm()
    alarm.add("action", "DISPLAY")
    alarm.add("description", title)
    alarm.add("trigger", timedelta(days=-2, hours=9))  # An all-day event starts at midnight.
    return alarm


def _dates(row: Subscription) -> Iterator[tuple[str, date, Phrase]]:
    renewal = row.renewal
    if renewal.next is None:
        return
    if row.state is State.TRIAL:
        yield "trial", renewal.next, _("{service} trial ends", service=row.name)
    elif row.auto_renews is False:
        yield "renewal", renewal.next, _("{service} expires", service=row.name)
    else:
        for day in sorted({renewal.next, *(() if row.in_term else row.upcoming)}):
            yield "renewal", day, _("{service} renews", service=row.name)
    # A monthly plan with no notice would only get a second event on the eve of each renewal.
    if renewal.cancel_by and (row.notice or row.is_long):
        yield "deadline", renewal.cancel_by, _("Last day to cancel {service}", service=row.name)
