"""The two adapters against replies as their services document them. `tests/built` has a real server."""

import pytest
from botocore.stub import ANY, Stubber

from subsentry.adapters.llm import llm_from_environment, openai
from subsentry.adapters.llm.bedrock import TOOL, Bedrock
from subsentry.extraction.llm.ports import LlmError, LlmUnavailable, Picture
from subsentry.extraction.llm.prompt import SCHEMA, prompt_of
from subsentry.model import Refusal
from tests.llm import PICTURE, LlmServer, completion

PROMPT, NOTHING = prompt_of("A mail", Picture(PICTURE, "png")), {"findings": []}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(openai, "RETRY", openai.RETRY.new(backoff_factor=0))
    with LlmServer() as server:
        settings = {"SUBSENTRY_LLM": "openai:qwen3:4b", "SUBSENTRY_LLM_URL": server.url, "SUBSENTRY_LLM_KEY": "secret"}
        server.model = llm_from_environment(settings)
        yield server


def test_it_is_off_unless_set_and_a_bad_setting_is_named():
    assert llm_from_environment({}) is None
    with pytest.raises(Refusal, match="gpt"):
        llm_from_environment({"SUBSENTRY_LLM": "gpt"})


def test_the_request_has_the_schema_the_picture_and_the_key(server):
    assert server.model.complete(PROMPT) == NOTHING
    (request,) = server.requests
    assert (request["path"], request["model"], request["key"]) == ("/v1/chat/completions", "qwen3:4b", "Bearer secret")
    assert request["response_format"]["json_schema"]["schema"] == SCHEMA and request["max_tokens"]
    assert request["messages"][1]["content"][1]["image_url"]["url"].startswith("data:image/png;base64,iVBOR")


def test_a_throttle_is_retried_and_a_refused_temperature_is_dropped(server):
    server.replies = [(429, {}), (400, {"error": {"param": "temperature", "code": "unsupported_value"}})]
    assert server.model.complete(PROMPT) == NOTHING
    assert ["temperature" in request for request in server.requests] == [True, True, False]


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (completion("{"), LlmError),
        (completion("{}", "length"), LlmError),
        (completion(None, refusal="No."), LlmError),
        ((200, {"error": {"code": 502}}), LlmError),
        ((200, b"<html>"), LlmError),
        ((200, []), LlmError),
        ((503, {}), LlmError),
        ((401, {"error": "Bad key: secret"}), LlmUnavailable),
        ((429, {"error": {"code": "insufficient_quota"}}), LlmUnavailable),
    ],
)
def test_each_failure_is_an_error_that_shows_no_key(server, reply, error):
    server.replies = [reply] * 3
    with pytest.raises(LlmError) as raised:
        server.model.complete(PROMPT)
    assert raised.type is error and "secret" not in str(raised.value)


def reply(*content, stop="tool_use"):
    usage = {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}
    message = {"role": "assistant", "content": list(content)}
    return {"output": {"message": message}, "stopReason": stop, "usage": usage, "metrics": {"latencyMs": 1}}


CALL = {"toolUse": {"toolUseId": "1", "name": TOOL, "input": NOTHING}}


def request(choice):
    content = [{"image": {"format": "png", "source": {"bytes": PICTURE}}}, {"text": "A mail"}]
    sent = {"messages": [{"role": "user", "content": content}], "toolConfig": {"tools": ANY, "toolChoice": choice}}
    return {"modelId": "us.acme.small", "system": ANY, "inferenceConfig": ANY} | sent


def test_bedrock_leaves_the_tool_to_a_model_that_will_not_be_told():
    with Stubber((model := Bedrock("us.acme.small")).client) as stub:
        refusal, forced = "This model doesn't support toolConfig.toolChoice.tool", request({"tool": {"name": TOOL}})
        stub.add_client_error("converse", "ValidationException", refusal, expected_params=forced)
        stub.add_response("converse", reply({"text": "Here."}, CALL), request({"auto": {}}))
        assert model.complete(PROMPT) == NOTHING


@pytest.mark.parametrize(
    ("code", "error"),
    [("ThrottlingException", LlmError), ("ModelTimeoutException", LlmError), ("AccessDeniedException", LlmUnavailable)],
)
def test_bedrocks_errors_are_named(code, error):
    with Stubber((model := Bedrock("us.acme.small")).client) as stub, pytest.raises(error, match=code):
        stub.add_client_error("converse", code)
        model.complete(PROMPT)


@pytest.mark.parametrize("answer", [reply(CALL, stop="max_tokens"), reply({"text": "No."}, stop="end_turn")])
def test_bedrock_takes_only_a_finished_tool_call(answer):
    with Stubber((model := Bedrock("us.acme.small")).client) as stub, pytest.raises(LlmError):
        stub.add_response("converse", answer)
        model.complete(PROMPT)
