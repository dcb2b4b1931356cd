"""Has a language model read a document too, where that is worth a call. A failure leaves the rules' reading."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from subsentry.extraction.extractor import Extraction, Reason
from subsentry.extraction.llm.extractor import GivesOrders, LlmExtractor
from subsentry.extraction.llm.ports import LanguageModel, LlmError
from subsentry.extraction.llm.reconcile import adds_nothing, reconcile
from subsentry.jobs.llm import MeteredModel
from subsentry.jobs.mail.ingest import Reading
from subsentry.model import Kind, Phrase, Reader, Settings, _
from subsentry.storage.account import Account
from subsentry.storage.records import encode

# After this many mails of one sort to which the model added nothing, the rules are trusted with the rest.
ENOUGH_AGREEMENT = 2
MAX_PICTURE_BYTES = 3_750_000


@dataclass(frozen=True, slots=True)
class Agreement:
    documents: tuple[str, ...] = ()


def is_for_the_model(reading: Reading) -> bool:
    """Whether a document may go to a model at all: billing-like mail or a picture, and never a confidential one."""
    is_mail = any(finding.kind is not Kind.ENTRY for finding in reading.findings)
    may_be = reading.reason in (Reason.NOT_UNDERSTOOD, Reason.PROMOTION, Reason.PICTURE)
    return (is_mail or may_be) and reading.document.label is None


def second_reading(reading: Reading, llm: LanguageModel, settings: Settings, today: date) -> Reading:
    """Return the reading of the rules and the model together. May raise `LlmError`."""
    document = reading.document
    if document.is_picture and len(document.raw) > MAX_PICTURE_BYTES:
        return replace(reading, problems=[_("The picture is too large. Send it as a photo, or make it smaller.")])
    try:
        dated = replace(document, date=today) if document.is_picture else document
        theirs = LlmExtractor(llm, settings.home_currency).extract(dated)
    except GivesOrders:
        return reading
    both = reconcile(Extraction(reading.findings, reading.reason, reading.doubt), theirs)
    return replace(reading.with_extraction(both), read_by=Reader.LLM)


def failure(error: LlmError) -> Phrase:
    return _("The language model failed: {cause}.", cause=str(error))


class SecondReader:
    """The model's part in one job for one user: a scan, a mail, an upload or a reread."""

    def __init__(self, llm: MeteredModel, account: Account, today: date) -> None:
        self.llm, self._account, self._today = llm, account, today
        self.failed = 0
        """How many documents it should have read, and did not."""
        self.cause: Phrase | None = None

    @classmethod
    def of(
        cls, llm: LanguageModel | None, account: Account, now: Callable[[], datetime], budget: timedelta | None = None
    ) -> "SecondReader | None":
        """Return a reader, unless there is no model or the user opted out. It starts no call once `budget` is spent."""
        if llm is None or not account.settings.use_llm:
            return None
        return cls(MeteredModel(llm, account, now, budget), account, account.today(now()))

    def read(self, reading: Reading) -> Reading:
        if not is_for_the_model(reading):
            return reading
        key, document = _sort_of(reading), reading.document.id
        agreed = ((key and self._account.get(Agreement, key)) or Agreement()).documents
        if len(agreed) >= ENOUGH_AGREEMENT and document not in agreed:
            return reading
        try:
            both = second_reading(reading, self.llm, self._account.settings, self._today)
        except LlmError as error:
            self.failed, self.cause = self.failed + 1, failure(error)
            return replace(reading, problems=[self.cause]) if reading.document.is_picture else reading
        if key and document not in agreed and not both.doubt and adds_nothing(reading.findings, both.findings):
            self._account.store.put(self._account.partition, key, encode(Agreement((*agreed, document))))
        return both


def _sort_of(reading: Reading) -> str | None:
    """Return a key that a sender's routine mail shares: whole receipts, or adverts. Other mail is always read."""
    is_routine = not reading.unsure and all(f.kind is Kind.CHARGE and f.price for f in reading.findings)
    if not is_routine or reading.document.sender is None:
        return None
    values = [(f.recurring and f.service, f.recurring, f.period, f.next_date is None) for f in reading.findings]
    return "agreed#" + hashlib.sha256(repr((reading.document.sender, reading.reason, values)).encode()).hexdigest()[:32]
