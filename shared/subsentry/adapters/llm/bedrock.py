"""Amazon Bedrock's Converse API. The answer is the input of a tool that the model is made to call."""

from functools import cached_property
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, NoRegionError

from subsentry.extraction.llm.ports import LlmError, LlmUnavailable, Prompt

TOOL = "report_findings"
MAX_ANSWER_TOKENS = 4096
CONFIG = Config(connect_timeout=3, read_timeout=30, retries={"mode": "standard", "total_max_attempts": 2})
OPERATORS_FAULTS = ("AccessDenied", "ResourceNotFound", "UnrecognizedClient", "ExpiredToken")


class Bedrock:
    def __init__(self, model: str, session: boto3.Session | None = None) -> None:
        self.name, self._model, self._session = f"bedrock:{model}", model, session
        self._tool_choice: dict[str, Any] = {"tool": {"name": TOOL}}

    @cached_property
    def client(self) -> Any:
        return (self._session or boto3.Session()).client("bedrock-runtime", config=CONFIG)

    def complete(self, prompt: Prompt) -> object:
        try:
            reply = self._converse(prompt)
        except ClientError as error:
            code = str(error.response.get("Error", {}).get("Code"))
            raise (LlmUnavailable if code.startswith(OPERATORS_FAULTS) else LlmError)(f"Bedrock said {code}") from error
        except (NoCredentialsError, NoRegionError) as error:
            raise LlmUnavailable("no AWS credentials or region are set") from error
        except BotoCoreError as error:
            raise LlmError(f"Bedrock did not answer ({type(error).__name__})") from error
        calls = [
            block["toolUse"] for block in reply["output"].get("message", {}).get("content", ()) if "toolUse" in block
        ]
        if reply["stopReason"] != "tool_use" or not calls:
            raise LlmError(f"it stopped with {reply['stopReason']}")
        return calls[0]["input"]

    def _converse(self, prompt: Prompt) -> Any:
        """Make the call. Some models refuse to be told which tool to call, and are then left to choose."""
        picture = prompt.picture
        image = [{"image": {"format": picture.format, "source": {"bytes": picture.data}}}] if picture else []
        tool = {"name": TOOL, "description": "Report what the document says.", "inputSchema": {"json": prompt.schema}}
        try:
            return self.client.converse(
                modelId=self._model,
                system=[{"text": f"{prompt.instructions}\nAnswer by calling {TOOL}."}],
                messages=[{"role": "user", "content": [*image, {"text": prompt.text}]}],
                inferenceConfig={"maxTokens": MAX_ANSWER_TOKENS},
                toolConfig={"tools": [{"toolSpec": tool}], "toolChoice": self._tool_choice},
            )
        except ClientError as error:
            if "toolChoice" not in str(error) or "auto" in self._tool_choice:
                raise
        self._tool_choice = {"auto": {}}
        return self._converse(prompt)
