"""Language models: Amazon Bedrock, and any server with OpenAI's chat API. `docs/language-model.md` has the setup."""

import os
from collections.abc import Mapping

from subsentry.extraction.llm.ports import LanguageModel
from subsentry.model import Refusal, _


def llm_from_environment(environment: Mapping[str, str] = os.environ) -> LanguageModel | None:
    """Return the model that `SUBSENTRY_LLM` names, if it is set."""
    setting = environment.get("SUBSENTRY_LLM", "").strip()
    provider, _colon, model = setting.partition(":")
    if not setting:
        return None
    if provider == "bedrock" and model:
        from subsentry.adapters.llm.bedrock import Bedrock

        return Bedrock(model)
    if provider == "openai" and model:
        from subsentry.adapters.llm.openai import OpenAiCompatible

        return OpenAiCompatible(model, environment.get("SUBSENTRY_LLM_URL"), environment.get("SUBSENTRY_LLM_KEY"))
    raise Refusal(_("SUBSENTRY_LLM should be bedrock:<model id> or openai:<model name>, not “{text}”.", text=setting))
