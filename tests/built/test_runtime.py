"""Each function as `sam build` made it, under the real Lambda runtime client. `make test-built` runs these.

It stands in for `sam local invoke`, which needs Docker. Only the function's folder and the layer are importable.
"""

import json
import os
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = ROOT / ".aws-sam" / "build"


class RuntimeApi(BaseHTTPRequestHandler):
    """Hands out one event, and keeps what comes back."""

    def do_GET(self):
        if self.server.answered.is_set():
            self.server.closing.wait()
            return
        self.send_response(200)
        self.send_header("Lambda-Runtime-Aws-Request-Id", "sample")
        self.send_header("Lambda-Runtime-Deadline-Ms", str(int(time.time() + 120) * 1000))
        self.send_header("Lambda-Runtime-Invoked-Function-Arn", "arn:aws:lambda:us-east-1:123456789012:function:sample")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(self.server.event)))
        self.end_headers()
        self.wfile.write(self.server.event)

    def do_POST(self):
        self.server.outcome = self.path.rpartition("/")[2], self.rfile.read(int(self.headers["Content-Length"]))
        self.server.answered.set()
        self.send_response(202)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


def invoke(function, event):
    with ThreadingHTTPServer(("127.0.0.1", 0), RuntimeApi) as api:
        api.event, api.answered, api.closing = event.read_bytes(), threading.Event(), threading.Event()
        threading.Thread(target=api.serve_forever, daemon=True).start()
        env = {
            "AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{api.server_port}",
            "AWS_SAM_LOCAL": "true",
            "AWS_EC2_METADATA_DISABLED": "true",
            "LANG": "C.UTF-8",
            "PYTHONUNBUFFERED": "1",
            "PYTHONPATH": os.pathsep.join([str(BUILD / "SharedLayer" / "python"), str(BUILD.parent / "runtime")]),
        }
        command = [os.environ["LAMBDA_PYTHON"], "-S", "-m", "awslambdaric", "app.handler"]
        process = subprocess.Popen(command, cwd=BUILD / function, env=env, stdout=subprocess.PIPE, text=True)
        try:
            assert api.answered.wait(60)
        finally:
            process.kill()
            api.closing.set()
            api.shutdown()
    kind, body = api.outcome
    printed = process.communicate()[0]
    assert kind == "response", (body, printed)
    return json.loads(body), printed


@pytest.mark.parametrize(
    ("function", "event", "answer", "shown"),
    [
        ("TrialCheckFunction", "daily-rule", {"queued": 1}, "Free Trial Alert"),
        ("TrialCheckFunction", "check-queue", {"batchItemFailures": []}, "Free Trial Alert"),
        ("InboundMailFunction", "ses-mail", {}, "New trial. Sketchpad"),
        ("ReportFunction", "report-queue", {"batchItemFailures": []}, ".xlsx"),
        ("TelegramWebhookFunction", "telegram-message", {"statusCode": 200}, "Urgent Action Required"),
        ("TelegramWebhookFunction", "calendar-link", {"statusCode": 200}, "BEGIN:VEVENT"),
    ],
)
def test_a_built_function_does_real_work_on_its_sample_event(function, event, answer, shown):
    result, printed = invoke(function, ROOT / "events" / f"{event}.json")
    assert answer.items() <= (result or {}).items()
    assert shown in printed + json.dumps(result)
