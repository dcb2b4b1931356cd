"""The extractor that asks a language model."""

from dataclasses import dataclass, replace

from subsentry.extraction.extractor import Extraction, Reason
from subsentry.extraction.llm.checking import Checker
from subsentry.extraction.llm.ports import LanguageModel
from subsentry.extraction.llm.prompt import findings_in, prompt_for
from subsentry.extraction.rules.extractor import finding_from
from subsentry.extraction.rules.page.layout import lay_out
from subsentry.model import Doubt, Reader
from subsentry.reading.document import Document
from subsentry.text.meanings import Tone


class GivesOrders(Exception):
    """The document speaks to a language model, and so is not shown to one."""


@dataclass(frozen=True, slots=True)
class LlmExtractor:
    llm: LanguageModel
    home_currency: str | None = None

    def extract(self, document: Document) -> Extraction:
        """Read a document. A picture's values cannot be checked, so they are only guesses. May raise `LlmError`."""
        rows = [*document.rows, *(row for attachment in document.attachments for row in attachment.rows)]
        page = lay_out(document, rows, self.home_currency)
        if page.saying(Tone.ORDERS):
            raise GivesOrders
        prompt = prompt_for(page)
        checker = Checker(page, None if prompt.picture else prompt.text)
        claimed = findings_in(self.llm.complete(prompt))
        read = [
            facts if len(claimed) > 1 else replace(facts, plan=None)
            for facts in filter(None, map(checker.facts, claimed))
        ]
        findings = tuple(replace(f, read_by=Reader.LLM) for facts in read if (f := finding_from(facts, page)))
        if not findings:
            return Extraction(reason=Reason.NOT_UNDERSTOOD if claimed else Reason.OTHER_TOPIC)
        if prompt.picture:
            return Extraction((), Reason.PICTURE, Doubt.about(findings))
        return Extraction(findings)
