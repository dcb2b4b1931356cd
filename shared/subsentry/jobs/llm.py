"""One user's use of the language model: no answer is paid for twice, and calls are capped."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from subsentry.extraction.llm.ports import LanguageModel, LlmError, LlmUnavailable, Prompt
from subsentry.storage.account import Account
from subsentry.storage.records import encode

MAX_CALLS_A_DAY = 500
MAX_FAILURES_IN_A_ROW = 3


@dataclass(frozen=True, slots=True)
class StoredAnswer:
    json: str


@dataclass(frozen=True, slots=True)
class CallCount:
    calls: int = 0


class MeteredModel:
    """A language model that remembers its answers, and stops calling at the cap, the deadline or a run of failures."""

    def __init__(
        self, llm: LanguageModel, account: Account, now: Callable[[], datetime], budget: timedelta | None = None
    ) -> None:
        self._llm, self._account, self._now = llm, account, now
        self._deadline = now() + budget if budget else None
        self._failures: list[LlmError] = []
        self.calls = 0
        self.on_call: Callable[[], None] = lambda: None

    @property
    def name(self) -> str:
        return self._llm.name

    def complete(self, prompt: Prompt) -> object:
        account, asked = self._account, (self.name, prompt.instructions, prompt.text)
        digest = hashlib.sha256(repr(asked).encode() + (prompt.picture.data if prompt.picture else b""))
        key = f"answer#{digest.hexdigest()[:32]}"
        if stored := account.get(StoredAnswer, key):
            return json.loads(stored.json)
        self._admit()
        self.on_call()
        try:
            answer = self._llm.complete(prompt)
            prompt.check(answer)
        except LlmError as error:
            self._failures.append(error)
            raise
        self._failures.clear()
        account.store.put(account.partition, key, encode(StoredAnswer(json.dumps(answer))))
        return answer

    def _admit(self) -> None:
        """Count a call, or raise `LlmError` if none is to be made."""
        failures = self._failures
        if failures and (len(failures) >= MAX_FAILURES_IN_A_ROW or isinstance(failures[-1], LlmUnavailable)):
            raise failures[-1]
        if self._deadline and self._now() > self._deadline:
            raise LlmError("there was no time left for it")
        account, key = self._account, f"calls#{self._account.today(self._now())}"
        while True:
            old = account.store.get(account.partition, key)
            calls = (account.opened(CallCount, key, old) or CallCount()).calls
            if calls >= MAX_CALLS_A_DAY:
                raise LlmError(f"today's {MAX_CALLS_A_DAY} calls are used up")
            if account.store.swap(
                account.partition, key, old, encode(CallCount(calls + 1)), self._now() + timedelta(days=2)
            ):
                self.calls += 1
                return
