"""Route mail from SES to its users, and decide whether to open it."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from subsentry.jobs.app import App
from subsentry.jobs.mail.receive import receive
from subsentry.jobs.ports import Blocked
from subsentry.jobs.send import tell
from subsentry.model import Channel, Envelope, TryAgain, _
from subsentry.reading.mail.signatures import signer_of
from subsentry.reading.sources.items import Item
from subsentry.storage.account import Account
from subsentry.storage.claims import once
from subsentry.storage.records import encode

INBOX = "inbox/"
MAX_MAILS_A_DAY = 2000
# Over the function's timeout, and under the time until Lambda's last retry.
LEASE = timedelta(seconds=150)


@dataclass(frozen=True, slots=True)
class Delivery:
    message_id: str
    recipients: Sequence[str]
    """From the envelope: the To header of automatically forwarded mail still names the user's own mailbox."""
    envelope: Envelope
    infected: bool


@dataclass(frozen=True, slots=True)
class MailCount:
    mails: tuple[str, ...] = ()
    """A short digest of each message id, so that a retry finds the number that it had."""


def deliver(app: App, delivery: Delivery) -> None:
    """Deliver a mail to each recipient. All are tried before an error is raised, and a retry skips those done."""
    errors = []
    for recipient in dict.fromkeys(address.lower() for address in delivery.recipients):
        try:
            if account := _account_at(app, recipient):
                work = partial(_deliver_to, app, account, delivery, replace(delivery.envelope, recipient=recipient))
                once(account.store, f"mail#{delivery.message_id}#{account.user}", app.now(), LEASE, work)
        except Exception as error:
            errors.append(error)
    if errors:
        raise errors[0]
    # Each recipient now has their own copy, which `/delete` erases. This one would outlive that.
    app.users.files.delete(INBOX + delivery.message_id)


def _account_at(app: App, address: str) -> Account | None:
    local, _at, domain = address.rpartition("@")
    return app.users.find("address", local.partition("+")[0]) if domain == app.mail_domain else None


def _deliver_to(app: App, account: Account, delivery: Delivery, envelope: Envelope) -> None:
    # They will find out from the daily check that the bot is blocked; the findings are stored by then.
    with suppress(Blocked):
        number = _number_of(app, account, delivery.message_id)
        if number == MAX_MAILS_A_DAY + 1:
            notice = _("Over {count} mails came today, so I'm not reading more until tomorrow.", count=MAX_MAILS_A_DAY)
            tell(app, account, notice)
        if number > MAX_MAILS_A_DAY:
            return
        if delivery.infected:
            tell(app, account, _("A mail failed the virus scan, so I did not open it."))
            return
        data = app.users.files.get(INBOX + delivery.message_id)
        if data is None:
            raise TryAgain("the mail is not in the bucket")
        envelope = replace(envelope, signer=signer_of(data)) if envelope.dkim == "PASS" else envelope
        receive(app, account, Item("mail.eml", data), Channel.SES, envelope)


def _number_of(app: App, account: Account, message_id: str) -> int:
    """Count a mail, and return its place among the day's mails, from 1."""
    key, digest = f"mails#{account.today(app.now())}", hashlib.sha256(message_id.encode()).hexdigest()[:8]
    while True:
        old = account.store.get(account.partition, key)
        mails = (account.opened(MailCount, key, old) or MailCount()).mails
        if digest in mails:
            return mails.index(digest) + 1
        new = encode(MailCount((*mails, digest)))
        flood = len(mails) > MAX_MAILS_A_DAY  # It costs no more writes.
        if flood or account.store.swap(account.partition, key, old, new, app.now() + timedelta(days=2)):
            return len(mails) + 1
