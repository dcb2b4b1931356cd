"""Stand-ins for a language model: one in process, and one behind OpenAI's chat API on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(20)


def said(kind, evidence, service, **values):
    """One finding as a model gives it. A value is `(value, quote)`."""
    quoted = {k: {"value": v[0], "quote": v[1]} if isinstance(v, tuple) else v for k, v in values.items()}
    return {"kind": kind, "evidence": evidence, "service": service, "recurring": True} | quoted


class FakeModel:
    name = "fake"

    def __init__(self, *findings):
        self.answer, self.prompts = {"findings": list(findings)}, []

    def complete(self, prompt):
        self.prompts.append(prompt)
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


def completion(content, finish_reason="stop", **message):
    return 200, {"choices": [{"finish_reason": finish_reason, "message": {"content": content} | message}]}


class LlmServer(ThreadingHTTPServer):
    """Gives the replies that are queued, and after them whatever `answer` makes of the user's message."""

    def __init__(self, answer=lambda text: {"findings": []}):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.replies, self.requests = answer, [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request | {"path": self.path, "key": self.headers["Authorization"]})
        text = request["messages"][-1]["content"]
        status, body = server.replies.pop(0) if server.replies else completion(json.dumps(server.answer(text)))
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
