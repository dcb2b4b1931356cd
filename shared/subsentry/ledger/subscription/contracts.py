"""The term that binds a row, which is not its billing period: a gym bills monthly on a 24-month term."""

from dataclasses import replace
from datetime import date

from subsentry.ledger.grouping.cadence import Grid
from subsentry.ledger.grouping.evidence import Evidence, in_order
from subsentry.ledger.grouping.history import History
from subsentry.ledger.grouping.payments import combined
from subsentry.ledger.subscription.choices import Choices
from subsentry.ledger.subscription.schedule import Schedule, StatedDate
from subsentry.model import Basis, Field, Finding, Kind, Period, _


def binding_in(history: History, period: Period | None) -> list[Evidence]:
    """Return the contracts, and the notices, entries and latest bill that tell of a term."""
    notices = history.of_kind(Kind.CONTRACT, Kind.RENEWAL_NOTICE, Kind.PRICE_CHANGE, Kind.ENTRY)
    binding = [notice for notice in notices if notice.kind is Kind.CONTRACT or _tells_of_a_term(notice, period)]
    last = next((item for item in reversed(history.evidence) if item.finding.term_end), None)
    return in_order([*binding, _as_contract(last)]) if last else binding


def _as_contract(bill: Evidence) -> Evidence:
    stated = bill.finding
    terms = Finding(Kind.CONTRACT, stated.service, next_date=stated.term_end, term=stated.term, notice=stated.notice)
    return replace(bill, finding=terms)


def _tells_of_a_term(notice: Evidence, period: Period | None) -> bool:
    finding = notice.finding
    if finding.next_date is None or period is None:
        return False
    if finding.term:
        return finding.term.days > period.days
    # Lists seldom have a column for the term. A monthly plan that "renews" in three months, with notice, has one.
    return finding.notice is not None and not StatedDate(finding.next_date, notice.day).is_within(period)


def contract_of(binding: list[Evidence], choices: Choices) -> Finding | None:
    findings = [item.finding for item in binding]
    if term := choices.fixed(Field.TERM, Period):
        findings.append(Finding(Kind.ENTRY, choices.history.vendor, term=term))
    if not findings:
        return None
    contract = combined(findings)
    # Unlike a contract's, a term that the user or a renewal notice gives is one that renews.
    renews = contract.auto_renews is None and any(f.term and f.kind is not Kind.CONTRACT for f in findings)
    return replace(contract, auto_renews=True) if renews else contract


def term_end(contract: Finding, choices: Choices) -> date | None:
    length = contract.first_term or contract.term
    implied = length.after(contract.start) if length and contract.start else None
    return choices.fixed(Field.NEXT, date) or contract.next_date or implied


def term_schedule(contract: Finding, ends: date, today: date) -> Schedule | None:
    """Return the schedule of a contract's terms, or None once it is over and nothing says that another follows."""
    why = _("You gave the date {day}.", day=ends) if contract.kind is Kind.ENTRY else _("The contract gives the date.")
    if contract.auto_renews is not False and contract.term and (contract.auto_renews or ends >= today):
        return Schedule(Basis.STATED, why, Grid(ends, contract.term))
    return Schedule(Basis.STATED, why, once=ends) if ends >= today else None
