"""Who may use this installation, and how a chat, an address or a link leads to them."""

import hashlib
import secrets
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from subsentry.model import Profile, Settings
from subsentry.storage.account import Account
from subsentry.storage.ports import Files, Store
from subsentry.storage.records import decode, encode

INVITATION_LIFE = timedelta(days=7)

Token = Literal["address", "link_token"]


@dataclass(frozen=True, slots=True)
class Lookup:
    user: str


@dataclass(frozen=True, slots=True)
class Invitation:
    user: str
    expires: datetime
    taken_by: int | None = None


class Users:
    def __init__(self, store: Store, files: Files, default_zone: str) -> None:
        self.store, self.files, self.default_zone = store, files, default_zone

    def account(self, user: str) -> Account:
        return Account(self.store, self.files, user, self.default_zone)

    def owner(self) -> Account:
        """Return the account that the command line works on. The first call makes it."""
        while not (text := self.store.get("owner", "lookup")):
            self.store.swap("owner", "lookup", None, encode(Lookup(secrets.token_hex(8))))
        return self.account(decode(Lookup, text).user)

    def is_owner(self, account: Account) -> bool:
        return self._leads_to("owner", account)

    def everyone(self) -> list[str]:
        """Return the ids of all users who have a chat to be warned in."""
        return [user for user, _record in self.store.query("directory")]

    def find(self, kind: Token | Literal["chat"], value: str | int) -> Account | None:
        """Return the account with this chat or token. Its profile must agree, since a crash can leave a lookup."""
        text = self.store.get(_lookup(kind, value), "lookup")
        account = self.account(decode(Lookup, text).user) if text else None
        return account if account and getattr(account.profile, kind) == value and not account.profile.leaving else None

    def mend(self, chat: int | None) -> None:
        """Replace the damaged profile of a chat's user, or of the owner, with one that has the default settings."""
        text = self.store.get(_lookup("chat", chat) if chat else "owner", "lookup")
        account = self.account(decode(Lookup, text).user) if text else None
        damaged = account and self.store.get(account.partition, "profile")
        if account and damaged and account.opened(Profile, "profile", damaged) is None:
            self.store.put(account.partition, "damaged#profile", damaged)
            self.store.swap(account.partition, "profile", damaged, encode(Profile(chat=chat)))

    def token(self, account: Account, kind: Token, *, renew: bool = False) -> str:
        """Return the account's token, made on first use. Renewing it revokes the old one."""
        old: str | None = getattr(account.profile, kind)
        fresh = secrets.token_hex(10 if kind == "address" else 16)
        return self.assign(account, kind, old if old and not renew else fresh)

    def assign(self, account: Account, kind: Token, new: str) -> str:
        """Set a token and return the current one. Of two assigned at once, one wins and both callers get it.

        A lookup exists only while the profile names it, so that no crash leaves one that erasing cannot find.
        """
        old: str | None = getattr(account.profile, kind)
        if old and old != new:
            self.store.delete(_lookup(kind, old), "lookup")
        if old != new:
            account.update(lambda p: replace(p, **{kind: new}) if getattr(p, kind) == old else p)  # type: ignore[arg-type]
        current: str = getattr(account.profile, kind) or new
        added = self.store.swap(_lookup(kind, current), "lookup", None, encode(Lookup(account.user)))
        if added and self.find(kind, current) is None:  # It was revoked meanwhile.
            self.store.delete(_lookup(kind, current), "lookup")
        return current

    def invite(self, now: datetime, user: str | None = None) -> str:
        """Make a single-use secret for `/start`. With `user`, it joins a chat to that account, not to a new one."""
        secret = secrets.token_urlsafe(18)
        invitation = Invitation(user or secrets.token_hex(8), now + INVITATION_LIFE)
        self.store.put(_lookup("invitation", secret), "lookup", encode(invitation), invitation.expires)
        return secret

    def accept(self, secret: str, chat: int, now: datetime) -> Account | None:
        """Join a chat by invitation. It is only reserved until `use_up`, so a failure half way does not burn it."""
        partition = _lookup("invitation", secret)
        text = self.store.get(partition, "lookup")
        invitation = decode(Invitation, text) if text else None
        if invitation is None or invitation.expires < now or invitation.taken_by not in (None, chat):
            return None
        taken = encode(replace(invitation, taken_by=chat))
        reserved = self.store.swap(partition, "lookup", text, taken, invitation.expires)
        return self.join(self.account(invitation.user), chat, now) if reserved else None

    def use_up(self, secret: str, chat: int) -> None:
        """Delete an invitation if this chat took it: a member who opens a link to pass on does not spoil it."""
        partition = _lookup("invitation", secret)
        if (text := self.store.get(partition, "lookup")) and decode(Invitation, text).taken_by == chat:
            self.store.delete(partition, "lookup")

    def join(self, account: Account, chat: int, now: datetime) -> Account | None:
        """Link a chat to an account. Return None if it has another: an owner's unused link must not take it over."""
        account.update(lambda profile: replace(profile, chat=profile.chat or chat, joined=profile.joined or now))
        if account.profile.chat != chat or account.profile.leaving:
            return None
        self.store.put("directory", account.user, encode(Lookup(account.user)))
        self.store.put(_lookup("chat", chat), "lookup", encode(Lookup(account.user)))
        return account

    def empty(self, account: Account) -> None:
        """Erase all but the chat and its language, as the first step of erasing. Safe to repeat after a crash."""
        account.update(lambda profile: replace(profile, leaving=True))
        for kind in ("chat", "address", "link_token"):
            if (value := getattr(account.profile, kind)) and self._leads_to(_lookup(kind, value), account):
                self.store.delete(_lookup(kind, value), "lookup")
        account.erase()
        account.update(lambda p: Profile(Settings(language=p.settings.language), chat=p.chat, leaving=True))
        # An owner who comes back gets a new id, which a late or repeated purge cannot touch.
        if self.is_owner(account):
            self.store.delete("owner", "lookup")

    def forget(self, account: Account) -> None:
        """Finish erasing. The directory entry goes last, since `serve` finds an unfinished erasure there."""
        self.store.delete(account.partition, "profile")
        self.store.scrub()
        self.store.delete("directory", account.user)

    def _leads_to(self, partition: str, account: Account) -> bool:
        text = self.store.get(partition, "lookup")
        return text is not None and decode(Lookup, text).user == account.user


def _lookup(kind: str, value: str | int) -> str:
    """Return a lookup's partition, hashed so that it shows no secret and has one length whatever a stranger sends."""
    return f"{kind}#{hashlib.sha256(str(value).encode(errors='replace')).hexdigest()[:32]}"
