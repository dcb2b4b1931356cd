"""A stack on moto, made from template.yaml itself, with a record of each function's AWS calls."""

import importlib.util
import json
import os
import zipfile
from collections import defaultdict
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from io import BytesIO
from pathlib import Path
from unittest import mock

import boto3
from samtranslator.translator.transform import transform
from samtranslator.yaml_helper import yaml_parse

from subsentry.adapters.aws import wiring
from subsentry.adapters.aws.stack import stack
from tests.evidence import noon

ROOT = Path(__file__).parents[3]
NAME, REGION, ACCOUNT, DOMAIN, HOST = "subsentry", "us-east-1", "123456789012", "in.example.com", "api.example.com"
FUNCTIONS = {
    "trial_check": "TrialCheck",
    "inbound_mail": "InboundMail",
    "report": "Report",
    "telegram_webhook": "TelegramWebhook",
}


@cache
def template():
    return yaml_parse((ROOT / "template.yaml").read_text())


def sample_event(name):
    return json.loads((ROOT / "events" / f"{name}.json").read_text())


@cache
def transformed():
    """As CloudFormation sees it after `sam deploy` has uploaded the code."""
    packaged = deepcopy(template())
    for resource in packaged["Resources"].values():
        for key in {"CodeUri", "ContentUri"} & set(resource.get("Properties", {})):
            resource["Properties"][key] = "s3://code/empty.zip"
    return json.dumps(transform(packaged, {}, mock.Mock(load=dict)))


def create_stack(**parameters):
    s3, cloudformation = boto3.client("s3"), boto3.client("cloudformation")
    with zipfile.ZipFile(code := BytesIO(), "w") as archive:
        archive.writestr("app.py", "")
    s3.create_bucket(Bucket="code")
    s3.put_object(Bucket="code", Key="empty.zip", Body=code.getvalue())
    body = json.loads(transformed())
    # moto skips the HTTP API, so nothing would resolve a reference to it.
    body["Outputs"]["BaseUrl"]["Value"] = f"https://{HOST}"
    body["Resources"]["ReportFunction"]["Properties"]["Environment"]["Variables"]["BASE_URL"] = f"https://{HOST}"
    # It would also try to run a function in Docker for each queued message. `Stack.drain` stands in for the poller.
    mappings = [name for name, one in body["Resources"].items() if one["Type"] == "AWS::Lambda::EventSourceMapping"]
    body["Resources"] = {name: one for name, one in body["Resources"].items() if name not in mappings}
    values = [{"ParameterKey": key, "ParameterValue": value} for key, value in parameters.items()]
    cloudformation.create_stack(StackName=NAME, TemplateBody=json.dumps(body), Parameters=values)


@cache
def handler_of(function):
    spec = importlib.util.spec_from_file_location(function, ROOT / "functions" / function / "app.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.handler


class Stack:
    """Has what `tests.chat.Chat` needs of a bot, so that the same conversations run through the functions."""

    def __init__(self, telegram, **parameters):
        create_stack(**{"MailDomain": DOMAIN} | parameters)
        self.server, self.now, self.secret = telegram, noon("2026-03-01"), "s3cret"
        self.sqs, self.s3 = boto3.client("sqs"), boto3.client("s3")
        for name, value in (("bot-token", telegram.token), ("webhook-secret", self.secret)):
            boto3.client("ssm").put_parameter(Name=f"/{NAME}/{name}", Value=value, Type="SecureString")
        made = boto3.client("lambda").list_functions()["Functions"]
        self.configurations = {
            function: next(one for one in made if f"-{prefix}Function-" in one["FunctionName"])
            for function, prefix in FUNCTIONS.items()
        }
        self.environment = self.configurations["report"]["Environment"]["Variables"]
        self.calls, self.running, self.before_call, self.mails = defaultdict(list), None, None, 0
        boto3.DEFAULT_SESSION.events.register("before-parameter-build", self._record)
        stack.cache_clear()

    def _record(self, params, model, **_):
        if self.running:
            self.calls[self.running].append((model.service_model.service_name, model.name, deepcopy(params)))
            for entry in params.get("Entries", ()):
                entry["DelaySeconds"] = 0  # moto would wait by the real clock.
            if self.before_call:
                self.before_call(model.name)

    @contextmanager
    def inside(self, function):
        variables = self.configurations[function]["Environment"]["Variables"] | {"TELEGRAM_API_URL": self.server.url}
        with mock.patch.dict(os.environ, variables), mock.patch.object(wiring, "now", lambda: self.now):
            yield

    @property
    def app(self):
        with self.inside("report"):
            return stack().app()

    def invoke(self, function, event):
        self.running = function
        try:
            with self.inside(function):
                stack()._parameters.clear_cache()  # Here the four functions share a process.
                return json.loads(json.dumps(handler_of(function)(event, mock.Mock())))
        finally:
            self.running = None

    def request(self, method, path, body=None, secret=None):
        event = sample_event("telegram-message") | {"rawPath": path, "body": body}
        event["requestContext"]["http"] = {"method": method, "path": path}
        event["headers"] = {"x-telegram-bot-api-secret-token": secret} if secret is not None else {}
        return self.invoke("telegram_webhook", event)

    def post(self, update):
        return self.request("POST", "/telegram", json.dumps(update), self.secret)["statusCode"]

    def deliver(self, update):
        assert self.post(update) == 200
        assert not self.drain("report")

    def mail_event(self, raw, *recipients, **verdicts):
        self.mails += 1
        self.s3.put_object(Bucket=self.environment["BUCKET_NAME"], Key=f"inbox/mail{self.mails}", Body=raw)
        event = sample_event("ses-mail")
        ses = event["Records"][0]["ses"]
        ses["mail"]["messageId"], ses["receipt"]["recipients"] = f"mail{self.mails}", list(recipients)
        ses["receipt"] |= {f"{name}Verdict": {"status": status} for name, status in verdicts.items()}
        return event

    def mail(self, raw, *recipients, **verdicts):
        self.invoke("inbound_mail", self.mail_event(raw, *recipients, **verdicts))

    def tick(self):
        self.invoke("trial_check", sample_event("daily-rule"))
        return self.drain("trial_check")

    def drain(self, function):
        """Hands the queue's messages to the function as Lambda would, and returns the bodies of those that failed."""
        url = self.environment["REPORT_QUEUE_URL" if function == "report" else "CHECK_QUEUE_URL"]
        messages = self.sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10).get("Messages", [])
        if not messages:
            return []
        (sample,) = sample_event("check-queue")["Records"]
        records = [sample | {"messageId": one["MessageId"], "body": one["Body"]} for one in messages]
        failed = {item["itemIdentifier"] for item in self.invoke(function, {"Records": records})["batchItemFailures"]}
        for one in messages:
            if one["MessageId"] in failed:
                self.sqs.change_message_visibility(
                    QueueUrl=url, ReceiptHandle=one["ReceiptHandle"], VisibilityTimeout=0
                )
            else:
                self.sqs.delete_message(QueueUrl=url, ReceiptHandle=one["ReceiptHandle"])
        return [one["Body"] for one in messages if one["MessageId"] in failed] or self.drain(function)

    def files(self, prefix):
        return list(self.app.users.files.list(prefix))

    def items(self):
        return boto3.client("dynamodb").scan(TableName=self.environment["TABLE_NAME"])["Items"]
