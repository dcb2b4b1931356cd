"""What `--json` prints. Programs rely on it, so it is apart from the stored format and only ever gains keys."""

from typing import Any

from subsentry.i18n.translator import Translator
from subsentry.importers.statements.lines import Outgoing
from subsentry.model import Finding, Money, Subscription
from subsentry.reports.wording import what_for


def finding_json(finding: Finding) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "service": finding.service,
        "via": finding.via,
        **_money(finding.price),
        "date": text_or_null(finding.date),
        "period": text_or_null(finding.period),
        "next_date": text_or_null(finding.next_date),
        "recurring": finding.recurring,
        "term": text_or_null(finding.term),
        "notice": text_or_null(finding.notice),
        "plan": finding.plan,
        "account": finding.account,
        "invoice": finding.invoice,
        "old_amount": _money(finding.old_price)["amount"],
        "start": text_or_null(finding.start),
        "first_term": text_or_null(finding.first_term),
        "auto_renews": finding.auto_renews,
        "seats": finding.seats,
        "cancel_url": finding.cancel_url,
        "read_by": finding.read_by,
    }


def payment_json(payment: Outgoing) -> dict[str, Any]:
    amount = Money(payment.amount, payment.currency or "").rounded
    return {"date": str(payment.day), "amount": str(amount), "currency": payment.currency, "text": payment.text}


def row_json(row: Subscription, source: str, tr: Translator) -> dict[str, Any]:
    return {
        "service": row.service,
        "what_for": what_for(row, tr),
        "via": row.via,
        **_money(row.price),
        "period": text_or_null(row.period),
        "last_charge": text_or_null(row.last_charge),
        "charges": len(row.charges),
        "next_renewal": text_or_null(row.renewal.next),
        "next_charge": text_or_null(row.next_charge),
        "basis": row.renewal.basis,
        "cancel_by": text_or_null(row.renewal.cancel_by),
        "auto_renews": row.auto_renews,
        "notice": text_or_null(row.notice),
        "state": row.state,
        "status": row.status,
        "reasons": [tr(reason) for reason in row.reasons],
        "source": source,
    }


def text_or_null(value: object) -> str | None:
    return None if value is None else str(value)


def _money(price: Money | None) -> dict[str, str | None]:
    return {"amount": str(price.rounded) if price else None, "currency": price.currency if price else None}
