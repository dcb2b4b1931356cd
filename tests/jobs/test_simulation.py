"""Fifty users through a year of outages, doubled checks, Telegram errors and crashes.

What should be sent is worked out here from the calendar alone, with none of the product's date code.
"""

import random
import re
from calendar import monthrange
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from subsentry.jobs.check import check, is_due
from subsentry.jobs.ports import Unreachable
from subsentry.model import Settings
from subsentry.storage.claims import Busy
from tests.evidence import charges, typed

EVE, START, END = date(2025, 12, 31), date(2026, 1, 1), date(2026, 12, 31)
ZONES = "Pacific/Kiritimati Pacific/Pago_Pago Asia/Kathmandu Asia/Tokyo Europe/Berlin America/Santiago UTC".split()
ITEM = re.compile(r"^• (\w+) — .*?\w{3} (\d+ \w{3} \d{4})", re.MULTILINE)
STEPS = 12


class Crash(BaseException):
    pass


class Interfering:
    """A store that lets something happen at one step. After a crash it does nothing more, like a dead process."""

    def __init__(self, store):
        self.store = store
        self.arm(None, None)

    def arm(self, step, happening):
        self.step, self.happening, self.dead = step, happening, False

    def __getattr__(self, method):
        def call(*arguments):
            if self.step is not None:
                self.step -= 1
            if self.step == 0:
                self.step = None
                self.happening(method, arguments)
            if self.dead:
                raise Crash
            return getattr(self.store, method)(*arguments)

        return call


class Person:
    def __init__(self, bot, number, dice):
        self.number, self.zone, self.hour = number, ZoneInfo(dice.choice(ZONES)), dice.randrange(24)
        account = bot.app.users.join(bot.app.users.account(f"u{number}"), number, bot.now)
        account.update(lambda profile: replace(profile, settings=Settings(self.zone.key, self.hour)))
        billing_day, yearly = dice.randint(1, 31), START + timedelta(dice.randrange(40, 360))
        months = [date(2026 + n // 12, n % 12 + 1, 1) for n in range(-3, 13)]
        monthly = [first.replace(day=min(billing_day, monthrange(first.year, first.month)[1])) for first in months]
        self.events = [("Monthly", due, (5,)) for due in monthly[3:]] + [("Yearly", yearly, (30, 5))]
        self.mail = [typed("entry", EVE, "Yearly", period="P1Y", next_date=yearly)]
        if number % 5:
            self.mail.append(typed("entry", EVE, "Monthly", period="P1M", next_date=monthly[3]))
        else:
            self.mail += charges(monthly[:3], service="Monthly", seen=EVE) + charges(monthly[3:], service="Monthly")
        for name in ("Alpha", "Omega"):
            began = START + timedelta(dice.randrange(320))
            self.events.append((name, ends := began + timedelta(dice.choice((7, 14, 30))), (5, 2, 0)))
            self.mail.append(typed("trial", began, name, next_date=ends))
        self.reached, self.away_until = set(), START

    def due(self, today):
        """The most urgent threshold of each date, if it is new."""
        reached = {
            (name, day, min(passed))
            for name, day, thresholds in self.events
            if (passed := [days for days in thresholds if (day - today).days <= days])
        }
        if reached - self.reached:  # A monthly renewal rides along.
            reached |= {
                (name, day, 5) for name, day, _ in self.events if name == "Monthly" and (day - today).days <= 10
            }
        new, self.reached = reached - self.reached, self.reached | reached
        return Counter((name, day) for name, day, _ in new)


class Simulation:
    def __init__(self, bot):
        self.bot, self.dice, self.faults = bot, random.Random(2026), Counter()
        self.store = bot.app.users.store = Interfering(bot.app.users.store)
        self.people = [Person(bot, number, self.dice) for number in range(1, 51)]

    def account(self, person):
        return self.bot.app.users.account(f"u{person.number}")

    def live(self, person, today):
        for source in person.mail:
            if max(source.seen_on, START) == today:
                self.account(person).add_source(source, b"raw")
        if self.dice.random() < 0.04:
            person.away_until = max(person.away_until, today + timedelta(self.dice.choice((1, 1, 2, 9))))
        if today < person.away_until:
            return
        self.bot.now = datetime.combine(today, time(person.hour, 30), person.zone).astimezone(ZoneInfo("UTC"))
        due, seen = person.due(today), len(self.bot.server.messages(person.number))
        may_repeat = self.first_try(person) if due else False
        self.retry_until_done(person)
        texts = [message.text for message in self.bot.server.messages(person.number)[seen:]]
        found = [match for text in texts for match in ITEM.findall(text)]
        got = Counter((name, datetime.strptime(f"{day} Z", "%d %b %Y %z").date()) for name, day in found)
        assert set(got) == set(due), (person.number, today, texts)
        assert max(got.values(), default=1) <= 1 + may_repeat, (person.number, today, texts)
        self.faults["warnings"] += len(due)

    def first_try(self, person):
        """Whether the message may have gone out with no mark to show for it."""
        fault = self.dice.choice(["none", "twice", "429", "500", "drop", "drop-after", "rival", "crash", "crash"])
        step, seen = self.dice.randint(1, STEPS), len(self.bot.server.messages(person.number))
        if fault in ("crash", "rival"):
            self.store.arm(step, self.crash if fault == "crash" else lambda *_: self.attempt(person))
        elif fault not in ("none", "twice"):
            self.bot.server.fail_next("sendMessage", fault)
        self.attempt(person)
        unmarked = self.store.dead and len(self.bot.server.messages(person.number)) > seen
        self.store.arm(None, None)
        if fault == "twice":
            self.attempt(person)
        self.faults[fault] += 1
        return unmarked or fault == "drop-after"

    def crash(self, method, arguments):
        self.store.dead = True
        self.faults[f"crash at {method} {arguments[1].partition('#')[0]}"] += 1

    def attempt(self, person):
        with suppress(Busy, Crash, Unreachable):
            check(self.bot.app, self.account(person))

    def retry_until_done(self, person):
        for _ in range(5):
            if not is_due(self.account(person), self.bot.now):
                return
            self.attempt(person)
            self.bot.now += timedelta(minutes=3)
        raise AssertionError("the check never succeeded")


def test_no_warning_is_lost_and_none_repeats_unless_it_went_out_unmarked(bot):
    simulation = Simulation(bot)
    for offset in range((END - START).days + 1):
        for person in simulation.people:
            simulation.live(person, START + timedelta(offset))
    steps = {"get claim", "swap claim", "query source", "query mark", "put button", "put mark", "swap profile"}
    assert {f"crash at {step}" for step in steps} <= set(simulation.faults)
    assert simulation.faults["warnings"] > 900
