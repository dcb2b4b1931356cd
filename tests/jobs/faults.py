"""Every job, run once for each of its calls with that call failing, and then retried as its trigger would.

The calls are counted in a clean run, so a new one is covered by itself. What the user was told and what is stored must
come out as in that run. A message may repeat, since a lost answer looks the same as a lost request.
"""

import re
from datetime import timedelta
from itertools import product

from subsentry.model import TryAgain
from tests.builders import mail
from tests.chat import Chat

FAILS, ANSWER_LOST, OUTAGE = "fails", "takes effect, but its answer is lost", "fails, and so does every call after it"
SENT_TWICE = "takes effect, and boto3 sends it again"
CHATS = (1, 2)
# As the queues wait. It outlasts every lease.
UNTIL_THE_RETRY = timedelta(minutes=12)
# Instants, and the random part of addresses, links, and their lookups.
VARYING = re.compile(r"T\d\d:\d\d:\d\d(?:\.\d+)?|\b[0-9a-f]{20}(?=@)|(?<=\"address\":\")\w+|\b[0-9a-f]{32}\b")


class Fault:
    """Strikes the call with this number, counted from 0. With none, it only takes down the calls' names."""

    def __init__(self, number=None, kind=None):
        self.number, self.kind, self.calls, self.over = number, kind, [], False

    def at(self, name):
        if self.over:
            return None
        self.calls.append(name)
        since = -1 if self.number is None else len(self.calls) - 1 - self.number
        return self.kind if since == 0 or (since > 0 and self.kind == OUTAGE) else None

    def at_telegram(self, method):
        return {FAILS: "500", ANSWER_LOST: "drop-after", OUTAGE: "drop"}.get(self.at(f"Telegram {method}"))

    def around(self, name, call):
        kind = self.at(name)
        result = call() if kind in (None, ANSWER_LOST) else None
        if kind:
            raise TryAgain(name)
        return result


class Sweep:
    def __init__(self, home, job):
        self.home, self.start = home, job(home)
        self._before, self._now = home.snapshot(), home.now
        self._expected = self._outcome(counting := Fault())
        self.calls = counting.calls
        assert self._expected["said"] or self._expected["sent"]

    def harm_from(self, kinds, numbers=None):
        """For each fault that left a trace: what is missing (-) and what is too much (+)."""
        harm = {}
        for number, kind in product(range(len(self.calls)) if numbers is None else numbers, kinds):
            outcome = self._outcome(fault := Fault(number, kind))
            assert len(fault.calls) > number, "The job did not make the calls of its clean run"
            traces = [f"- {one}" for part, ones in self._expected.items() for one in _less(ones, outcome[part])]
            traces += [f"+ {one}" for part, ones in outcome.items() for one in _less(ones, self._expected[part])]
            if traces:
                harm[f"call {number}, {self.calls[number]}, {kind}"] = traces
        return harm

    def _outcome(self, fault):
        home, server = self.home, self.home.server
        home.go_back_to(self._before)
        home.now, home.fault, server.fault_for = self._now, fault, fault.at_telegram
        seen = {chat: (len(server.messages(chat)), len(server.documents(chat))) for chat in CHATS}
        self._run(fault)
        texts = [(chat, one.text) for chat in CHATS for one in server.messages(chat)[seen[chat][0] :]]
        records, files = home.snapshot()
        return {
            "said": {(chat, VARYING.sub("…", line)) for chat, text in texts for line in text.splitlines()},
            "sent": {(chat, name) for chat in CHATS for name, _data in server.documents(chat)[seen[chat][1] :]},
            "records": [
                VARYING.sub("…", f"{partition} {key} {text}")
                for (partition, key), text in records.items()
                if key != "claim"
            ],
            "files": list(files),
            "dead ends": _dead_ends(home.app.users),
        }

    def _run(self, fault):
        started = False
        for _attempt in range(3):
            started = started or _succeeds(self.start)
            finished = _succeeds(self.home.work)
            if fault.over and started and finished:
                return
            fault.over = True
            self.home.now += UNTIL_THE_RETRY
        raise AssertionError("The retries did not finish the job")


def _succeeds(step):
    try:
        step()
    except TryAgain:
        return False
    return True


def _less(these, those):
    rest = list(these)
    for one in those:
        if one in rest:
            rest.remove(one)
    return rest


def _dead_ends(users):
    profiles = [users.account(user).profile for user in users.everyone()]
    ways = [(kind, getattr(profile, kind)) for profile in profiles for kind in ("chat", "address", "link_token")]
    return [kind for kind, value in ways if value and users.find(kind, value) is None]


# The jobs. Each prepares a home whose owner is in chat 1, and returns its trigger.


def receipt(on="20 Feb 2026", total="$9.99", name="Acme"):
    text = f"Thanks for paying for your monthly subscription.\nTotal: {total}"
    return mail(text, sender=f"{name} <billing@{name.lower()}.example>", date=f"{on} 08:00 +0000")


def address_of(chat):
    return re.search(r"\w+@in\.example\.com", chat.say("/address"))[0]


def saying(home, *texts):
    for text in texts[:-1]:
        Chat(home, 1).say(text)
    return home.updating(home.server.say(1, texts[-1]))


def typed_trial(home):
    return saying(home, "trial: Netflix, 14 days")


def button_press(home):
    Chat(home, 1).say("trial: Netflix, 2 days")
    return home.updating(home.server.press(1, "Cancelled"))


def answer(home):
    return saying(home, "trial: Netflix", "14 days")


def answer_that_gets_a_question(home):
    Chat(home, 1).upload("r.eml", receipt())
    return saying(home, "fix Acmee price", "1")


def unspoken_language(home):
    return saying(home, "Покажи мои подписки")


def invitation(home):
    return home.updating(home.server.say(2, f"/start {home.app.users.invite(home.now)}", language="de"))


def first_address(home):
    return saying(home, "/address")


def new_address(home):
    address_of(Chat(home, 1))
    return home.updating(home.server.press(1, "Replace"))


def upload(home):
    return home.updating(home.server.upload(1, "r.eml", receipt()))


def mail_by_hand(home):
    forward = mail("See attached", sender="me@example.org", attachments=[("r.eml", "message/rfc822", receipt())])
    return home.mailing(forward, address_of(Chat(home, 1)))


def mail_of_a_new_subscription(home):
    return home.mailing(receipt(), address_of(Chat(home, 1)))


def mail_of_a_price_rise(home):
    Chat(home, 1).upload("r.eml", receipt("28 Jan 2026"))
    return home.mailing(receipt("28 Feb 2026", "$12.99"), address_of(Chat(home, 1)))


def mail_that_gets_a_question(home):
    trial = mail("Your free trial has started. Enjoy!", subject="Your free trial", date="28 Feb 2026 08:00 +0000")
    return home.mailing(trial, address_of(Chat(home, 1)))


def daily_check(home):
    Chat(home, 1).say("trial: Netflix, 14 days")
    Chat(home, 1).upload("r.eml", receipt("14 Feb 2026"))
    Chat(home, 1).on("2026-03-10")
    return home.ticking()


def report(home):
    Chat(home, 1).upload("r.eml", receipt())
    return saying(home, "/report")


def export(home):
    Chat(home, 1).upload("r.eml", receipt())
    return saying(home, "/export")


def delete(home):
    return saying(home, "trial: Netflix, 14 days", "/address", "/calendar", "/delete", "yes")


JOBS = [
    typed_trial,
    button_press,
    answer,
    answer_that_gets_a_question,
    unspoken_language,
    invitation,
    first_address,
    new_address,
    upload,
    mail_by_hand,
    mail_of_a_new_subscription,
    mail_of_a_price_rise,
    mail_that_gets_a_question,
    daily_check,
    report,
    export,
    delete,
]
