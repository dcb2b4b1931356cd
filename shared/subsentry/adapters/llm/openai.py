"""Any server with OpenAI's `/chat/completions`: Ollama, llama.cpp, OpenAI itself or OpenRouter."""

import base64
import json
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from subsentry.extraction.llm.ports import LlmError, LlmUnavailable, Prompt

OPENAI = "https://api.openai.com/v1"
MAX_ANSWER_TOKENS = 4096
# A model on a laptop's processor is slow.
TIMEOUT = (5, 180)
# Retry-After is not obeyed: it can be hours, and the next scan or reread tries again.
RETRY = Retry(
    total=2,
    read=0,
    backoff_factor=0.5,
    status_forcelist=(408, 409, 429, 500, 502, 503, 504),
    allowed_methods=None,
    raise_on_status=False,
    respect_retry_after_header=False,
)
OPERATORS_FAULTS = (401, 402, 403, 404)
# Keep the mail out of the provider's logs and training, where there is a way to say so.
BY_HOST: dict[str | None, dict[str, Any]] = {
    "api.openai.com": {"store": False, "max_completion_tokens": MAX_ANSWER_TOKENS},
    "openrouter.ai": {
        "provider": {"require_parameters": True, "data_collection": "deny"},
        "max_tokens": MAX_ANSWER_TOKENS,
    },
}


class OpenAiCompatible:
    def __init__(self, model: str, url: str | None = None, key: str | None = None) -> None:
        self._url = (url or OPENAI).strip().rstrip("/")
        host = urlsplit(self._url).hostname
        self.name = f"{model} at {host}"
        self._options = {"model": model, "temperature": 0} | BY_HOST.get(host, {"max_tokens": MAX_ANSWER_TOKENS})
        self._session = requests.Session()
        self._session.mount(self._url, HTTPAdapter(max_retries=RETRY))
        self._session.headers.update({"Authorization": f"Bearer {key.strip()}"} if key else {})

    def complete(self, prompt: Prompt) -> object:
        try:
            choice = self._post(_request(prompt))["choices"][0]
            if choice["finish_reason"] != "stop" or choice["message"].get("refusal"):
                raise LlmError("it refused, or its answer was cut off")
            return json.loads(choice["message"]["content"])
        except requests.JSONDecodeError as error:
            raise LlmError("the server's reply was not JSON") from error
        except requests.RequestException as error:
            raise LlmError(f"the server did not answer ({type(error).__name__})") from error
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise LlmError("its answer was not JSON") from error

    def _post(self, request: dict[str, Any]) -> Any:
        url, body = f"{self._url}/chat/completions", self._options | request
        response = self._session.post(url, json=body, timeout=TIMEOUT, allow_redirects=False)
        # Reasoning models take no temperature.
        if response.status_code == 400 and "temperature" in response.text and "temperature" in self._options:
            del self._options["temperature"]
            return self._post(request)
        if response.status_code in OPERATORS_FAULTS or (not response.ok and "insufficient_quota" in response.text):
            raise LlmUnavailable(f"HTTP {response.status_code}; check its name, URL, key and credit")
        if response.status_code != 200 or response.json().get("error"):  # OpenRouter may send an error as a 200.
            raise LlmError(f"the server reported an error (HTTP {response.status_code})")
        return response.json()


def _request(prompt: Prompt) -> dict[str, Any]:
    content: object = prompt.text
    if picture := prompt.picture:
        url = f"data:image/{picture.format};base64,{base64.b64encode(picture.data).decode()}"
        content = [{"type": "text", "text": prompt.text}, {"type": "image_url", "image_url": {"url": url}}]
    return {
        "messages": [{"role": "system", "content": prompt.instructions}, {"role": "user", "content": content}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "findings", "strict": True, "schema": prompt.schema},
        },
    }
