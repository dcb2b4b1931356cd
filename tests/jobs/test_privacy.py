"""One user never reaches another's data, and an erased user's data stays erased."""

import zipfile
from dataclasses import replace
from io import BytesIO
from itertools import product

import pytest

from subsentry.adapters.telegram import parse_update
from subsentry.bot.intents import Command
from subsentry.bot.memory import Press
from subsentry.jobs.app import Task
from subsentry.jobs.chat.converse import handle
from subsentry.jobs.chat.tasks import run_queued
from subsentry.jobs.links import calendar_at, source_at
from subsentry.model import Action
from subsentry.storage.claims import Busy
from tests.chat import Chat, reraise
from tests.jobs import faults
from tests.jobs.faults import Fault, address_of, receipt


def traces_of(home, user):
    """All but the claims, which hold only ids and expire."""
    records, files = home.snapshot()
    held = {place: text for place, text in records.items() if user in f"{place} {text}" and place[1] != "claim"}
    return held | {path: data for path, data in files.items() if user in path}


class Neighbours:
    """Chat 2 has something to hide from chat 1, who as the owner may do the most."""

    def __init__(self, home):
        self.home, self.curious, self.private = home, Chat(home, 1), home.join(2)
        self.curious.upload("r.eml", receipt())
        self.curious.say("/address")
        self.private.upload("r.eml", receipt(name="Hushly", total="$73.21"))
        for text in ("trial: Quietflix, 2 days", "/address", "/calendar", "/list", "fix Hushly", "/delete"):
            self.private.say(text)
        self.account, self._own = self.private.account, self.curious.account.user
        self.ids = [source.id for source in self.account.sources()]
        self._before = traces_of(home, self.account.user), len(home.server.messages(2))

    def assert_apart(self, typed=()):
        """`typed` is what the curious one supplied, and may be told back."""
        server, profile = self.home.server, self.account.profile
        seen = " ".join([*(message.html for message in server.messages(1)), *map(_text_of, server.documents(1))])
        hidden = {"Hushly", "Quietflix", "73.21", profile.address, profile.link_token, self.account.user, *self.ids}
        assert not [secret for secret in hidden - set(typed) if secret in seen]
        own = self._own  # Their own records may hold what they typed.
        traces = {at: held for at, held in traces_of(self.home, self.account.user).items() if own not in str(at)}
        assert (traces, len(server.messages(2))) == self._before


def _text_of(document):
    name, data = document
    if name.endswith((".zip", ".xlsx")):
        archive = zipfile.ZipFile(BytesIO(data))
        data = b" ".join(member.encode() + archive.read(member) for member in archive.namelist())
    return data.decode(errors="replace")


@pytest.fixture
def neighbours(cloud):
    return Neighbours(cloud)


def test_no_command_shows_or_changes_another_users_data(neighbours):
    profile = neighbours.account.profile
    known = ["Hushly", profile.address, profile.link_token, neighbours.account.user, neighbours.ids[0]]
    for action in Command:
        neighbours.curious.say(f"/{action}")
    neighbours.assert_apart()
    for action in Command:
        for word in known:
            neighbours.curious.say(f"/{action} {word}")
    neighbours.assert_apart(typed=known)


def test_no_button_shows_or_changes_another_users_data(cloud, neighbours):
    buttons = [data for message in cloud.server.messages(2) for row in message.buttons for _label, data in row]
    names = {data.partition(":")[2] for data in buttons} | {f"../{neighbours.account.user}"}
    assert len(names) > 10
    press = parse_update(cloud.server.press(1, "UTC"))
    for number, (name, verb) in enumerate(product(sorted(names), dict.fromkeys([*Action, *Press, *Command]))):
        handle(cloud.app, replace(press, id=f"press{number}", text=f"{verb}:{name}", press="1"), reraise)
        cloud.work()
    assert neighbours.curious.account
    neighbours.assert_apart()


def test_a_press_in_another_users_chat_is_not_heard(cloud, neighbours):
    press = cloud.server.press(2, "Erase")
    press["callback_query"]["from"]["id"] = 1
    assert parse_update(press) is None


def test_a_token_opens_only_what_it_was_made_for(cloud, neighbours):
    theirs, mine = neighbours.account.profile, neighbours.curious.say("/calendar").rpartition("/")[2]
    assert all(source_at(cloud.app, theirs.link_token, one) for one in neighbours.ids)
    for token in (mine, theirs.address, neighbours.account.user, "2", "None", ""):
        assert not any(source_at(cloud.app, token, one) for one in neighbours.ids)
        assert b"Hushly" not in (calendar_at(cloud.app, token) or b"")
    for local in (theirs.link_token, neighbours.account.user, "2", "None", ""):
        cloud.mailing(receipt(name="Beta"), f"{local}@in.example.com")()
    neighbours.assert_apart()


def test_a_mail_to_two_users_tells_neither_the_others_address(cloud, neighbours):
    mine, theirs = address_of(neighbours.curious), f"{neighbours.account.profile.address}@in.example.com"
    cloud.mailing(receipt(name="Beta"), theirs, mine)()
    stored = str(traces_of(cloud, neighbours.curious.account.user))
    assert mine in stored and theirs not in stored


def test_erasing_one_user_leaves_the_other_whole(cloud, neighbours):
    neighbours.curious.say("/delete")
    assert "erased" in neighbours.curious.say("yes")
    neighbours.assert_apart()
    assert neighbours.private.account and cloud.app.users.everyone() == [neighbours.account.user]


class Erasure(Fault):
    """The user is erased, from start to end, just before the job's call with this number."""

    def __init__(self, home, user, number):
        super().__init__(number)
        self.home, self.task = home, Task("goodbye", user, Action.ERASE)

    def around(self, name, call):
        if not self.over and len(self.calls) == self.number:
            self.over = True
            try:
                run_queued(self.home.app, self.task, reraise)
            except Busy:
                self.home.app.enqueue(self.task)
        return super().around(name, call)


@pytest.mark.parametrize(
    "job",
    [faults.typed_trial, faults.new_address, faults.upload, faults.mail_by_hand, faults.daily_check, faults.report],
)
def test_work_that_is_under_way_during_an_erasure_leaves_nothing(cloud, job):
    start, user, before = job(cloud), Chat(cloud, 1).account.user, cloud.snapshot()
    for number in range(100):
        cloud.go_back_to(before)
        cloud.fault = Erasure(cloud, user, number)
        start()
        cloud.work()
        if not cloud.fault.over:
            break
        assert not traces_of(cloud, user), f"Erased before call {number}"
    assert 10 < number < 99


def test_an_erasure_that_comes_again_spares_the_owner_who_came_back(cloud):
    owner = Chat(cloud, 1)
    task = Task("goodbye", owner.account.user, Action.ERASE)
    run_queued(cloud.app, task, reraise)
    second_pass, cloud.queue = cloud.queue, []
    cloud.join(1, cloud.app.users.owner().user).say("trial: Netflix, 14 days")
    cloud.queue = second_pass
    cloud.work()
    assert second_pass == [] and len(owner.rows()) == 1
