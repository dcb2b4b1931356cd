"""Unsure mail: applies the user's answers to it, and picks the questions that are still worth asking."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from subsentry.ledger.grouping.cadence import period_of_days
from subsentry.ledger.grouping.evidence import Evidence, vendor_of
from subsentry.ledger.grouping.senders import claims_to_be_the_vendor
from subsentry.model import Decision, Doubt, Finding, Kind, Reference, Source, State, Subscription, Verb, lacks_its_date
from subsentry.text.months import month_number
from subsentry.text.names import words_of

MAX_AGE_DAYS = 30
# A plan with a price and a period may send one mail, and then bill in silence.
MAX_PLAN_AGE_DAYS = 400
DATE_SLACK_DAYS = 3
MIN_REGULAR = 3


@dataclass(frozen=True, slots=True)
class Unsure:
    """One document that the user can be asked about."""

    source: Source
    doubt: Doubt
    is_a_claim: bool = False
    """It was read, and the doubt is whether it is really from the vendor."""

    @classmethod
    def of(cls, source: Source) -> "Unsure | None":
        undated = tuple(filter(lacks_its_date, source.findings))
        doubt = source.doubt or (Doubt("", undated) if undated else None)
        return cls(source, doubt) if doubt else None

    @property
    def guess(self) -> Finding:
        return self.doubt.guesses[0]

    @property
    def day(self) -> date:
        return self.source.date or self.guess.date or self.source.seen_on

    @property
    def reference(self) -> Reference:
        return Reference(self.source.id, self.source.id, vendor_of(self.guess))

    @property
    def shape(self) -> tuple[object, ...]:
        """What mail of the same sort has in common: sender, kind, and subject less its numbers and months."""
        words = (word for word in words_of(self.source.subject or "") if not month_number(word))
        subject = "".join(letter for word in words for letter in word if letter.isalpha())
        return self.source.sender or self.source.id, vendor_of(self.guess), self.guess.kind, subject


def with_answers(sources: Iterable[Source], decisions: Sequence[Decision]) -> list[Source]:
    """Settle each unsure source by the user's answer on it, or else by their last on mail of its shape."""
    sources = list(sources)
    answers = {d.row.latest: d.verb for d in decisions if d.row and d.verb in (Verb.ACCEPT, Verb.REJECT)}
    unsure = {source.id: item for source in sources if (item := Unsure.of(source))}
    taught = dict.fromkeys(_regular_shapes(unsure.values()), Verb.ACCEPT)
    taught |= {unsure[document].shape: verb for document, verb in answers.items() if document in unsure}

    def settled(source: Source) -> Source:
        item = unsure.get(source.id)
        verb = item and (answers.get(source.id) or taught.get(item.shape))
        if item and verb is Verb.ACCEPT and source.doubt:
            return replace(source, findings=item.doubt.guesses, doubt=None)
        if item and verb is Verb.REJECT:
            others = () if source.doubt else tuple(f for f in source.findings if f not in item.doubt.guesses)
            return replace(source, findings=others, doubt=None, dismissed=not others)
        return source

    return list(map(settled, sources))


def _regular_shapes(unsure: Iterable[Unsure]) -> Iterator[tuple[object, ...]]:
    """Yield the shapes of unsure bills that come as regularly as only a real bill does. They need no question."""
    days = defaultdict(list)
    for item in unsure:
        if item.guess.kind in (Kind.CHARGE, Kind.RENEWAL_NOTICE) and item.guess.price and not item.source.findings:
            days[item.shape].append(item.day)
    for shape, seen in days.items():
        if len(set(seen)) >= MIN_REGULAR and (period := period_of_days(seen)) and period.months:
            yield shape


def open_questions(
    sources: Iterable[Source], vendors: Mapping[str, Sequence[Evidence]], rows: Sequence[Subscription], today: date
) -> list[Unsure]:
    """Return the unsure mail that could still matter, one for each vendor, the most pressing first."""
    unsure = sorted(filter(None, map(Unsure.of, sources)), key=lambda item: (item.day, item.source.id))
    latest = {vendor_of(item.guess): item for item in unsure if _could_matter(item, today)}
    asked = [
        item
        for vendor, item in latest.items()
        if len(item.doubt.guesses) > 1 or not _is_settled(item, vendors.get(vendor, ()), rows, today)
    ]
    return sorted(asked, key=lambda item: (max(item.doubt.due or date.max, today), item.source.id))


def open_claim(
    claims: Sequence[Evidence], running: Sequence[Subscription], rejected: Collection[str], today: date
) -> list[Unsure]:
    """Return the last mail that is not known to be the vendor's and would change its running rows, if there is one."""
    # Through SES anyone can write in the vendor's own name, so a refusal there holds for that mail alone.
    refused = {item.source.sender for item in claims if item.source.id in rejected and not item.source.envelope}
    for item in reversed(claims if running else ()):
        finding, is_recent = item.finding, (today - item.day).days <= MAX_AGE_DAYS
        is_open = item.source.id not in rejected and item.source.sender not in refused and is_recent
        if is_open and claims_to_be_the_vendor(item) and all(_would_change(row, finding) for row in running):
            # Only a date before the row's own is a reason to raise it again.
            due = finding.next_date if finding.kind is not Kind.CANCELLATION else None
            is_earlier = due and all(due < (row.next_charge or date.max) for row in running)
            return [Unsure(item.source, Doubt("", (finding,), due if is_earlier else None), is_a_claim=True)]
    return []


def _would_change(row: Subscription, finding: Finding) -> bool:
    dates = [day for day in (row.renewal.next, row.next_charge) if day]
    moves = finding.next_date and all(abs((finding.next_date - day).days) > 1 for day in dates)
    reprices = finding.price and not (row.price and row.price.same_price(finding.price))
    recycles = finding.period and finding.period != row.period
    return bool(finding.kind is Kind.CANCELLATION or finding.ends_on or moves or reprices or recycles)


def _could_matter(item: Unsure, today: date) -> bool:
    guess, age = item.guess, (today - item.day).days
    is_a_plan = guess.price and guess.period and guess.kind in (Kind.CHARGE, Kind.TRIAL) and not item.source.findings
    return age >= -1 and (
        (item.doubt.due or date.min) >= today or age <= (MAX_PLAN_AGE_DAYS if is_a_plan else MAX_AGE_DAYS)
    )


def _is_settled(item: Unsure, evidence: Sequence[Evidence], rows: Sequence[Subscription], today: date) -> bool:
    """Whether an answer would change no warning: newer evidence has come, or a row warns of the same thing."""
    kind, due = item.guess.kind, item.doubt.due
    if any(
        other.day >= item.day and other.source.id != item.source.id and not _is_undated(other) for other in evidence
    ):
        return True
    running = [row for row in _rows_of(item, rows) if row.running]
    if kind in (Kind.CANCELLATION, Kind.REFUND):
        return not running or kind is Kind.REFUND
    if kind is Kind.PRICE_CHANGE or (item.source.doubt and item.source.findings):
        return False
    dates = [
        row.renewal.next for row in running if row.renewal.next and (kind is not Kind.TRIAL or row.state is State.TRIAL)
    ]
    return any(due is None or due < today or (day - due).days <= DATE_SLACK_DAYS for day in dates)


def _is_undated(item: Evidence) -> bool:
    return lacks_its_date(item.finding)


def _rows_of(item: Unsure, rows: Sequence[Subscription]) -> Iterator[Subscription]:
    """Yield the rows of the guessed vendor, and those that the same address bills for itself."""
    vendor, sender = vendor_of(item.guess), item.source.sender
    for row in rows:
        if row.reference.vendor == vendor or (sender and not row.via and row.source.sender == sender):
            yield row
