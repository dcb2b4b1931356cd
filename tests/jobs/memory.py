"""Both homes with their stores in memory, where a job can be run once for each call that it makes."""

from dataclasses import replace
from datetime import time
from functools import partial

from subsentry.jobs.chat.tasks import run_queued
from subsentry.jobs.check import can_be_warned, check, users_to_check
from subsentry.jobs.links import source_links
from subsentry.jobs.mail.ses import INBOX, Delivery, deliver
from subsentry.jobs.serve_loop import ServeLoop
from subsentry.model import Envelope
from subsentry.storage.users import Users
from tests.chat import Bot, reraise
from tests.jobs.faults import Fault

DOMAIN, BASE_URL = "in.example.com", "https://api.example.com"


class MemoryStore:
    def __init__(self):
        self.records = {}

    def get(self, partition, key):
        return self.records.get((partition, key))

    def query(self, partition, prefix=""):
        found = ((key, text) for (place, key), text in self.records.items() if place == partition)
        return iter(sorted(pair for pair in found if pair[0].startswith(prefix)))

    def put(self, partition, key, value, expires=None):
        self.records[partition, key] = value

    def swap(self, partition, key, old, new, expires=None):
        if unchanged := self.get(partition, key) == old:
            self.put(partition, key, new)
        return unchanged

    def delete(self, partition, key):
        self.records.pop((partition, key), None)

    def scrub(self):
        """Nothing lingers here."""


class MemoryFiles:
    def __init__(self):
        self.files = {}

    def get(self, path):
        return self.files.get(path)

    def put(self, path, data):
        self.files[path] = data

    def list(self, prefix):
        return iter(sorted(path for path in self.files if path.startswith(prefix)))

    def delete(self, path):
        self.files.pop(path, None)

    def clear(self, folder):
        for path in self.list(folder):
            self.delete(path)


class Watched:
    """A port whose every call goes through its home's fault."""

    def __init__(self, port, home):
        self._port, self._home = port, home

    def __getattr__(self, method):
        def call(*arguments):
            name = " ".join([method, *(one for one in arguments[:2] if isinstance(one, str))])
            return self._home.fault.around(name, lambda: getattr(self._port, method)(*arguments))

        return call


class Laptop(Bot):
    """As under `serve`: slow work is done on the spot."""

    def __init__(self, server):
        self.store, self.bucket = MemoryStore(), MemoryFiles()
        self.fault = Fault()
        super().__init__(Users(Watched(self.store, self), Watched(self.bucket, self), "UTC"), server)

    def updating(self, update):
        return lambda: Bot.deliver(self, update)

    def work(self):
        ServeLoop(self.app).finish_erasures()

    def snapshot(self):
        return dict(self.store.records), dict(self.bucket.files)

    def go_back_to(self, snapshot):
        self.store.records, self.bucket.files = map(dict, snapshot)


class Cloud(Laptop):
    """As on AWS: with queues, forwarded mail and links."""

    def __init__(self, server):
        super().__init__(server)
        self.queue, self.mails = [], 0
        self.app = replace(
            self.app,
            source_links=partial(source_links, self.app.users, BASE_URL),
            enqueue=lambda task: self._enqueue(lambda: run_queued(self.app, task, reraise)),
            mail_domain=DOMAIN,
            base_url=BASE_URL,
            daily_check_at=time(9),
            confidential_store="s3://bucket",
        )

    def _enqueue(self, *jobs):
        self.fault.around("enqueue", lambda: self.queue.extend(jobs))

    def deliver(self, raw):
        super().deliver(raw)
        self.work()

    def mailing(self, raw, *recipients):
        self.mails += 1
        self.bucket.put(f"{INBOX}mail{self.mails}", raw)
        delivery = Delivery(f"mail{self.mails}", recipients, Envelope("a@example.org", "", dkim="PASS"), infected=False)
        return lambda: deliver(self.app, delivery)

    def ticking(self):
        return lambda: self._enqueue(*(lambda user=user: self._check(user) for user in users_to_check(self.app)))

    def _check(self, user):
        if can_be_warned((account := self.app.users.account(user)).profile):
            check(self.app, account)

    def work(self):
        while self.queue:
            self.queue[0]()
            self.queue.pop(0)
