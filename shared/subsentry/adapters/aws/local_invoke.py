"""The stack that `sam local invoke` gets: the demo's data in SQLite, inline queues, and Telegram on stdout."""

import tempfile
from collections.abc import Sequence
from datetime import time
from email.utils import format_datetime
from functools import partial
from pathlib import Path

from subsentry.adapters.aws.wiring import now
from subsentry.adapters.demo.mailbox import write_demo_mailbox
from subsentry.adapters.local.home import open_home
from subsentry.adapters.local.terminal import Terminal
from subsentry.jobs.app import App
from subsentry.jobs.check import check
from subsentry.jobs.links import source_links
from subsentry.jobs.mail.scan import Scan
from subsentry.jobs.mail.ses import INBOX
from subsentry.reading.sources.files import walk

# The sample events in events/ use these.
USER, CHAT, DOMAIN, TOKEN = "sample", 1, "in.example.com", "sample"
SAMPLE_MAIL = Path(__file__).parent / "sample_mail"


class LocalStack:
    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp())
        self._users = users = open_home(self._folder / "home", "UTC")
        account = users.account(USER)
        users.join(account, CHAT, now())
        users.assign(account, "address", TOKEN)
        users.assign(account, "link_token", TOKEN)
        mailbox = self._folder / "mail"
        write_demo_mailbox(mailbox, account.today(now()))
        Scan(account, now(), lambda failure: None).take(walk([mailbox]))
        for mail in SAMPLE_MAIL.glob("*.eml"):
            users.files.put(INBOX + mail.stem, f"Date: {format_datetime(now())}\n".encode() + mail.read_bytes())

    def app(self, base_url: str | None = None) -> App:
        url = base_url or "https://api.example.com"
        return App(
            self._users,
            Terminal(self._folder / "sent"),
            now,
            partial(source_links, self._users, url),
            mail_domain=DOMAIN,
            daily_check_at=time(9),
            base_url=url,
        )

    def webhook_secret(self) -> str:
        return TOKEN

    def queue_checks(self, users: Sequence[str]) -> None:
        for user in users:
            check(self.app(), self._users.account(user))
