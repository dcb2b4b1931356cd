"""What a language model is to Subsentry: a prompt in, JSON out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True, slots=True)
class Picture:
    data: bytes = field(repr=False)
    format: str
    """`png`, `jpeg`, `gif` or `webp`."""


@dataclass(frozen=True, slots=True)
class Prompt:
    instructions: str
    schema: Mapping[str, Any]
    """The JSON Schema of the answer, within the limits of OpenAI's strict mode."""
    check: Callable[[object], object]
    """Raises `LlmError` for an answer that is not worth keeping."""
    text: str
    picture: Picture | None = None


class LlmError(Exception):
    """The model gave no usable answer. The text names the cause, and holds neither mail nor a key."""


class LlmUnavailable(LlmError):
    """No call will work until the operator mends something: the key, the model's name, access or credit."""


class LanguageModel(Protocol):
    @property
    def name(self) -> str:
        """What users are told that it is, such as `bedrock:us.amazon.nova-lite-v1:0`."""

    def complete(self, prompt: Prompt) -> object:
        """Return the answer as parsed JSON, of any shape, or raise `LlmError`."""
