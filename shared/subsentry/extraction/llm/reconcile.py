"""Puts the rules' reading and the model's together. Where they disagree, the mail is unsure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from subsentry.extraction.extractor import Extraction, Reason
from subsentry.model import Doubt, Finding, Kind, Money
from subsentry.model.bounds import FIELDS
from subsentry.text.names import vendor_key

DISPUTED = ("kind", "price", "date", "next_date")
COMPARED = (*DISPUTED, "service", "period", "recurring", "old_price", "next_price", "term", "notice")
# Later mail of the vendor may be read by the rules alone, and must come under the same names.
NAMES = ("plan", "account", "invoice", "via")


def reconcile(rules: Extraction, llm: Extraction) -> Extraction:
    """Let the model's checked reading stand, unless that would take away a warning that the rules would give."""
    if llm.doubt:
        return llm
    if not llm.findings:
        return _unconfirmed(rules) if llm.reason is Reason.OTHER_TOPIC else rules
    pairs = [(_counterpart(finding, rules.findings, len(llm.findings)), finding) for finding in llm.findings]
    findings = tuple(_merged(ours, theirs) if ours else theirs for ours, theirs in pairs)
    missed = len(rules.findings) > len(findings)
    if not missed and not any(ours and _disagree(ours, theirs) for ours, theirs in pairs):
        return Extraction(findings)
    silences = missed or any(ours and _warns(ours) and not _warns(theirs) for ours, theirs in pairs)
    return Extraction(rules.findings if silences else findings, doubt=Doubt.about(findings, rules.findings))


def adds_nothing(rules: Sequence[Finding], reconciled: Sequence[Finding]) -> bool:
    def values(findings: Sequence[Finding]) -> list[list[object]]:
        return [[getattr(finding, name) for name in COMPARED] for finding in findings]

    return values(rules) == values(reconciled)


def _unconfirmed(rules: Extraction) -> Extraction:
    """Take the model's word that there is nothing. It can spare the user a question, but not a coming date."""
    if plans := [finding for finding in rules.findings if finding.recurring]:
        return replace(rules, doubt=Doubt.about(plans))
    return rules if rules.doubt and rules.doubt.due else replace(rules, doubt=None)


def _counterpart(finding: Finding, others: Sequence[Finding], count: int) -> Finding | None:
    if len(others) == count == 1:
        return others[0]
    named = [other for other in others if _same_name(other, finding)]
    return next((other for other in named if other.price == finding.price), named[0] if len(named) == 1 else None)


def _same_name(a: Finding, b: Finding) -> bool:
    shorter, longer = sorted((vendor_key(a.service), vendor_key(b.service)), key=len)
    if a.catalogue_id and b.catalogue_id:
        return a.catalogue_id == b.catalogue_id
    return shorter in longer and len(longer) - len(shorter) <= 12


def _disagree(ours: Finding, theirs: Finding) -> bool:
    def differ(a: object, b: object) -> bool:
        return a.amount != b.amount if isinstance(a, Money) and isinstance(b, Money) else None not in (a, b) and a != b

    is_a_plan = ours.recurring is not False or theirs.recurring is not False
    values = (differ(getattr(ours, name), getattr(theirs, name)) for name in DISPUTED)
    return is_a_plan and (any(values) or (ours.recurring is True and theirs.recurring is False))


def _warns(finding: Finding) -> bool:
    return finding.recurring is True and finding.kind not in (Kind.CANCELLATION, Kind.REFUND)


def _merged(ours: Finding, theirs: Finding) -> Finding:
    """Fill the gaps in the model's finding from the rules', whose values count only if they read the same kind."""
    gaps = [name for name in FIELDS if getattr(theirs, name) is None] if ours.kind is theirs.kind else []
    names = ("service", "catalogue_id", *NAMES) if _same_name(ours, theirs) else ()
    flags = ("signup", "final") if ours.kind is theirs.kind else ()
    kept: dict[str, Any] = {
        name: getattr(ours, name) for name in (*gaps, *names, *flags) if getattr(ours, name) is not None
    }
    quotes = {name: words for name, words in ours.quotes.items() if name in kept}
    return replace(theirs, **kept, quotes={**theirs.quotes, **quotes})
