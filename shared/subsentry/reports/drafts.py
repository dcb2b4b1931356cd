"""Unsent mails to vendors: a cancellation, a request for better terms, or a request for a refund."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum

from subsentry.i18n.translator import LANGUAGES, translator_for
from subsentry.model import Basis, Phrase, Settings, State, Status, Subscription, _
from subsentry.reports.file_names import slug


class Purpose(StrEnum):
    CANCEL = "cancel"
    RENEGOTIATE = "renegotiate"
    REFUND = "refund"


@dataclass(frozen=True, slots=True)
class Draft:
    row: Subscription
    purpose: Purpose
    subject: str
    body: str


def needs_action(row: Subscription, settings: Settings, today: date) -> bool:
    horizon = today + timedelta(days=settings.notice_days)
    soon = any(day and day <= horizon for day in (row.renewal.next, row.renewal.cancel_by))
    return row.running and not row.is_bill and (soon or row.status is Status.WASTE)


def why_no_draft(row: Subscription) -> Phrase | None:
    if row.kept:
        return _("You chose to keep it.")
    if row.in_store:
        return _("Cancel it in the store ({store}).", store=row.via)
    if row.auto_renews is False and row.status is not Status.WASTE:
        return _("It does not renew by itself.")
    return None


def purpose_for(row: Subscription, today: date) -> Purpose:
    if row.status is Status.WASTE:
        return Purpose.REFUND if row.recharge and (today - row.recharge.charge.day).days <= 90 else Purpose.CANCEL
    recent_rise = row.rise and (row.rise.announced or (row.rise.day and (today - row.rise.day).days <= 90))
    return Purpose.RENEGOTIATE if row.contract or recent_rise else Purpose.CANCEL


def draft_for(row: Subscription, purpose: Purpose, settings: Settings) -> Draft:
    """Write a draft in the vendor's language: English as a guess if we lack it, and the user's own with no mail."""
    known = row.language if row.language in LANGUAGES else "en"
    tr = translator_for(known if row.language else settings.language)
    write = {Purpose.CANCEL: _cancel, Purpose.RENEGOTIATE: _renegotiate, Purpose.REFUND: _refund}[purpose]
    subject, request = write(row)
    paragraphs = [
        tr(_("Hello,")),
        "\n".join(map(tr, request)),
        "\n".join(map(tr, _particulars(row, purpose))),
        tr(_("Please confirm in writing.")),
        "\n".join(filter(None, (tr(_("Thank you,")), settings.name or row.holder))),
    ]
    title = f"[{tr(row.label)}] {tr(subject)}" if row.label else tr(subject)
    return Draft(row, purpose, " ".join(title.split()), "\n\n".join(filter(None, paragraphs)) + "\n")


def _cancel(row: Subscription) -> tuple[Phrase, list[Phrase]]:
    request = [_("Please cancel my {service} subscription at the earliest possible date.", service=row.service)]
    day = row.renewal.stoppable or row.renewal.next
    if row.state is State.TRIAL and row.trial:
        request.append(_("My free trial ends on {day}, and I do not want a paid plan.", day=row.trial.ends))
    elif day and row.renewal.basis is Basis.LIKELY:
        request.append(_("It must not renew again; I expect the next renewal around {day}.", day=day))
    elif day:
        request.append(_("It must not renew on {day}.", day=day))
    return _("Cancellation of {service}", service=row.service), request


def _renegotiate(row: Subscription) -> tuple[Phrase, list[Phrase]]:
    request = [_("I am reviewing my {service} subscription before it renews.", service=row.service)]
    if row.rise and row.rise.announced:
        request.append(_("The price is due to rise from {old} to {new}.", old=row.rise.old, new=row.rise.new))
    elif row.rise:
        request.append(_("The price has been raised from {old} to {new}.", old=row.rise.old, new=row.rise.new))
    if row.renewal.cancel_by:
        request.append(_("Please send me your best offer before {day}, when I must decide.", day=row.renewal.cancel_by))
    else:
        request.append(_("Please send me your best offer."))
    return _("Renewal terms for {service}", service=row.service), request


def _refund(row: Subscription) -> tuple[Phrase, list[Phrase]]:
    assert row.recharge
    charge = row.recharge.charge
    return _("Refund request for {service}", service=row.service), [
        _("I cancelled my {service} subscription on {day}.", service=row.service, day=row.recharge.cancelled_on),
        _("You charged me again on {day}.", day=charge.day),
        _("Please refund that charge, and stop all further billing."),
    ]


def _particulars(row: Subscription, purpose: Purpose) -> Iterator[Phrase]:
    charge = row.recharge.charge if row.recharge else row.charges[-1] if row.charges else None
    if row.account:
        yield _("Account: {account}", account=row.account)
    if row.plan:
        yield _("Plan: {plan}", plan=row.plan)
    if charge and charge.price:
        yield _("Charge: {price} on {day}", price=charge.price, day=charge.day)
    if charge and charge.invoice:
        yield _("Invoice: {number}", number=charge.invoice)
    if row.notice and row.renewal.cancel_by and purpose is not Purpose.REFUND:
        yield _("Last day for notice: {day}", day=row.renewal.cancel_by)


def as_mail(draft: Draft, now: datetime) -> bytes:
    from email.message import EmailMessage
    from email.policy import SMTP
    from email.utils import format_datetime

    message = EmailMessage(SMTP)
    if draft.row.contact and draft.row.contact.isascii() and not re.search(r"\s|=\?", draft.row.contact):
        message["To"] = draft.row.contact
    # The library would decode an encoded word, line breaks and all.
    message["Subject"] = draft.subject.replace("=?", "= ?")
    message["Date"] = format_datetime(now)
    message["X-Unsent"] = "1"  # Mail programs then open it for editing.
    message["X-Subsentry"] = "draft"
    if draft.row.label:
        message["Sensitivity"] = "Company-Confidential"
    message.set_content(draft.body)
    return message.as_bytes()


def draft_files(drafts: Sequence[Draft], now: datetime) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for draft in drafts:
        stem = f"{draft.purpose}-{slug(draft.row.name)}"
        name = f"{stem}-{len(files) + 1}.eml" if f"{stem}.eml" in files else f"{stem}.eml"
        files[name] = as_mail(draft, now)
    return files
