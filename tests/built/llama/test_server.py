"""The OpenAI adapter against a real llama-server (`make test-llm`). A model this small proves the protocol only."""

import os
import socket
import subprocess
import time

import pytest
import requests

from subsentry.adapters.llm.openai import OpenAiCompatible
from subsentry.extraction.llm.ports import LlmError, Picture
from subsentry.extraction.llm.prompt import SCHEMA, prompt_of
from tests.builders import mail
from tests.llm import PICTURE


@pytest.fixture(scope="module")
def url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 4096 --parallel 1 --api-key secret --offline".split()
    command = [f"{os.environ['LLAMA']}/bin/llama-server", "--model", f"{os.environ['LLAMA']}/model.gguf", *options]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        while not is_ready(port):
            assert server.poll() is None
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
        server.terminate()


@pytest.fixture(autouse=True)
def one_finding(monkeypatch):
    """Left to itself, so small a model repeats its finding until it is cut off."""
    monkeypatch.setitem(SCHEMA["properties"]["findings"], "maxItems", 1)


def is_ready(port):
    try:
        return requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok
    except requests.ConnectionError:
        return False


def test_the_server_holds_its_answer_to_our_schema(url):
    answer = OpenAiCompatible("small", url, "secret").complete(prompt_of("Acme Music: 9.99 USD a month, paid today."))
    assert answer["findings"] and set(answer["findings"][0]) == set(
        SCHEMA["properties"]["findings"]["items"]["required"]
    )


@pytest.mark.parametrize(
    ("key", "prompt"),
    [
        ("wrong", prompt_of("A mail")),
        ("secret", prompt_of("word " * 9000)),
        ("secret", prompt_of("", Picture(PICTURE, "png"))),
    ],
    ids=["a bad key", "too long", "a picture without vision"],
)
def test_its_refusals_are_errors(url, key, prompt):
    with pytest.raises(LlmError, match="HTTP"):
        OpenAiCompatible("small", url, key).complete(prompt)


def test_a_poor_model_costs_no_warning(url, run, tmp_path, monkeypatch):
    for name, value in {"": "openai:small", "_URL": url, "_KEY": "secret"}.items():
        monkeypatch.setenv(f"SUBSENTRY_LLM{name}", value)
    (tmp_path / "a.eml").write_bytes(mail("Your subscription is paid.\nTotal: $9.99\nIt renews on April 4, 2026."))
    assert run("scan", "a.eml").stderr.endswith("Calls to the language model: 1\n")
    assert "Acme" in run("check", on="2026-03-31").stdout
