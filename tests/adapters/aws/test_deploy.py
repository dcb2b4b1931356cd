"""`deploy` and `doctor` on moto. Only SAM itself is replaced: by making the stack from the same parameters."""

import json
import re
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import boto3
import pytest

from subsentry.adapters.aws import deploy, doctor
from subsentry.adapters.aws.operator import Operator
from subsentry.extraction.llm.ports import LlmUnavailable
from tests.adapters.aws.stack import DOMAIN, HOST, NAME, REGION, create_stack
from tests.llm import FakeModel


@pytest.fixture
def sam(aws, telegram, monkeypatch):
    deploys = []

    def run(command, **_):
        if command[1] == "deploy":
            deploys.append(dict(re.findall(r'(\w+)="(.*?)"', " ".join(command))))
            if len(deploys) == 1:
                create(deploys[0])
        return subprocess.CompletedProcess(command, 0)

    def create(parameters):
        create_stack(**parameters)
        if parameters.get("MailDomain"):  # moto skips SES resources in a stack.
            rule_set, ses = parameters.get("ExistingRuleSet") or NAME, boto3.client("ses")
            boto3.client("sesv2").create_email_identity(EmailIdentity=DOMAIN)
            if rule_set == NAME:
                ses.create_receipt_rule_set(RuleSetName=NAME)
            ses.create_receipt_rule(RuleSetName=rule_set, Rule={"Name": NAME, "Enabled": True})

    monkeypatch.setattr(deploy.subprocess, "run", run)
    monkeypatch.setattr(deploy.shutil, "which", lambda tool: tool)
    monkeypatch.setattr(doctor, "mail_hosts", lambda domain: [])
    monkeypatch.setenv("TELEGRAM_API_URL", telegram.url)
    monkeypatch.setenv("TELEGRAM_BOT_TOKEN", telegram.token)
    return deploys


@pytest.fixture
def rival(aws):
    boto3.client("ses").create_receipt_rule_set(RuleSetName="theirs")
    boto3.client("ses").set_active_receipt_rule_set(RuleSetName="theirs")


def operator():
    return Operator(NAME, REGION)


def test_deploy_makes_a_working_bot_and_is_safe_to_repeat(run, sam, telegram, monkeypatch):
    printed = run("deploy", "--domain", "In.Example.com.", "--timezone", "kolkata").stdout
    secret = operator().secret("webhook-secret")
    assert sam[0] == {
        "TimeZone": "Asia/Kolkata",
        "CheckTimeUtc": "03:30",
        "MailDomain": DOMAIN,
        "CreateMailIdentity": "true",
    }
    assert (telegram.webhook["url"], telegram.webhook["secret_token"]) == (f"https://{HOST}/telegram", secret)
    assert operator().active_rule_set()[0] == NAME and "ja" in telegram.menus
    assert f"{DOMAIN}  MX  10 inbound-smtp.us-east-1.amazonaws.com" in printed and "?start=" in printed
    assert telegram.token not in printed and secret not in printed

    monkeypatch.delenv("TELEGRAM_BOT_TOKEN")
    run("deploy")
    assert (
        sam[1] == {"TimeZone": "Asia/Kolkata", "CheckTimeUtc": "03:30"} and telegram.webhook["secret_token"] == secret
    )


def test_an_active_rule_set_is_never_displaced_unasked(run, sam, rival):
    assert "--rule-set join" in run("deploy", "--domain", DOMAIN, status=1).stderr
    assert not sam and operator().secret("bot-token") is None
    run("deploy", "--domain", DOMAIN, "--rule-set", "join")
    run("deploy")
    assert operator().active_rule_set()[0] == "theirs"


def test_a_region_that_receives_no_mail_is_refused(run, sam):
    assert "no mail in ap-east-1" in run("deploy", "--domain", DOMAIN, "--region", "ap-east-1", status=1).stderr


def test_a_dry_run_changes_nothing(run, sam, telegram):
    assert "sam deploy --stack-name subsentry" in run("deploy", "--dry-run").stdout
    assert not sam and operator().secret("bot-token") is None and not telegram.menus


def test_doctor_names_each_broken_link_until_it_is_mended(run, sam, telegram, monkeypatch):
    def failing(status=1, on="2026-03-20"):
        return [
            line[5:18].strip() for line in run("doctor", status=status, on=on).stdout.splitlines() if line[:4] == "FAIL"
        ]

    assert "subsentry deploy" in run("doctor", status=1).stderr
    secret = re.search(r"start=(\S+)", run("deploy", "--domain", DOMAIN).stdout)[1]
    monkeypatch.setattr(Operator, "identity", lambda self, domain: {"VerifiedForSendingStatus": False})
    boto3.client("ssm").delete_parameter(Name=f"/{NAME}/webhook-secret")
    assert failing() == ["DNS", "SES identity", "Webhook", "Last check", "Alarms"]

    run("deploy")
    deployed = operator().deployed()
    assert operator().users(deployed).accept(secret, 1, deploy.datetime.fromisoformat("2026-03-20T12:00Z"))
    boto3.client("sns").subscribe(TopicArn=deployed.outputs["AlarmTopic"], Protocol="email", Endpoint="me@example.com")
    monkeypatch.setattr(Operator, "identity", lambda self, domain: {"VerifiedForSendingStatus": True})
    monkeypatch.setattr(doctor, "mail_hosts", lambda domain: ["inbound-smtp.us-east-1.amazonaws.com"])
    assert failing(status=0) == []
    assert failing(on="2026-03-22") == ["Last check"]


def test_replay_sends_each_dead_letter_back(run, sam, monkeypatch):
    run("deploy")
    outputs, sqs, invoked = operator().deployed().outputs, boto3.client("sqs"), []
    event = {"requestContext": {"functionArn": "arn:mail"}, "requestPayload": {"Records": []}}
    sqs.send_message(QueueUrl=outputs["CheckDeadLettersUrl"], MessageBody="user1")
    sqs.send_message(QueueUrl=outputs["EventDeadLettersUrl"], MessageBody=json.dumps(event))
    assert "2 are waiting" in run("doctor", status=1).stdout

    from moto.awslambda.responses import LambdaResponse  # It would need Docker to run the function.

    monkeypatch.setattr(LambdaResponse, "invoke", lambda self, *_: invoked.append(self.body) or (202, {}, ""))
    assert "Dead letters  None." in run("doctor", "--replay", status=1).stdout
    assert sqs.receive_message(QueueUrl=outputs["CheckQueueUrl"])["Messages"][0]["Body"] == "user1"
    assert list(map(json.loads, invoked)) == [{"Records": []}]


def test_push_copies_to_the_owner_once(run, sam):
    run("deploy")
    run("say", "trial: Netflix, 14 days")
    assert [run("push").stdout for _ in range(2)] == ["Records added: 2\n", "Records added: 0\n"]
    owner = operator().users(operator().deployed()).owner()
    assert b"Netflix" in owner.raw(owner.sources()[0])


def test_a_language_model_is_tried_before_it_is_deployed_and_by_the_doctor(run, sam, monkeypatch):
    monkeypatch.setattr(Operator, "model", lambda self, name: model)
    (model := FakeModel()).answer = LlmUnavailable("Bedrock said AccessDeniedException")
    assert "AccessDenied" in run("deploy", "--llm", "us.acme.small-v1:0", status=1).stderr and not sam
    model.answer = {"findings": []}
    run("deploy", "--llm", "us.acme.small-v1:0")
    assert "us.acme.small-v1:0 answers" in run("doctor", status=1).stdout
    run("deploy", "--llm", "off")
    assert [parameters["LanguageModel"] for parameters in sam] == ["us.acme.small-v1:0", ""]


@pytest.mark.parametrize(
    ("status", "cure"),
    [
        ("ROLLBACK_FAILED", "subsentry remove --stack subsentry --region us-east-1"),
        ("CREATE_FAILED", "subsentry remove"),
        ("UPDATE_ROLLBACK_FAILED", "continue-update-rollback --stack-name subsentry --region us-east-1"),
        ("UPDATE_IN_PROGRESS", "Wait"),
    ],
)
def test_each_stuck_state_gets_its_cure_before_anything_changes(run, sam, monkeypatch, status, cure):
    run("deploy")
    stuck = replace(operator().deployed(), status=status)
    monkeypatch.setattr(Operator, "deployed", lambda self: stuck)
    assert cure in run("deploy", status=1).stderr and cure in run("doctor", status=1).stdout and len(sam) == 1


def test_a_verification_that_ses_gave_up_must_be_restarted(run, sam, monkeypatch):
    run("deploy", "--domain", DOMAIN)
    monkeypatch.setattr(Operator, "identity", lambda self, domain: {"DkimAttributes": {"Status": "FAILED"}})
    assert "Restart its verification" in run("doctor", status=1).stdout


def test_windows_is_sent_to_wsl(run, sam, monkeypatch):
    monkeypatch.setattr(deploy, "sys", SimpleNamespace(platform="win32"))
    assert "WSL" in run("deploy", status=1).stderr


@pytest.fixture
def retaining(monkeypatch):
    """moto knows only the policy `Retain`, and would delete the table and the bucket with the stack."""
    monkeypatch.setattr("moto.cloudformation.parsing.ResourceMap.delete", lambda self: None)


@pytest.mark.parametrize("flags", [[], ["--delete-data"]])
def test_remove_undoes_a_deploy_and_keeps_the_data_unless_told(run, sam, telegram, retaining, flags):
    run("deploy", "--domain", DOMAIN)
    run("say", "trial: Netflix, 14 days")
    run("push")
    stores = {operator().deployed().outputs[name] for name in ("TableName", "BucketName")}
    assert "--yes" in run("remove", *flags, status=1).stderr and telegram.webhook
    assert "no stack" in run("remove", "--yes", "--region", "eu-west-1", status=1).stderr
    run("remove", "--yes", *flags)
    left = (operator().deployed(), operator().secret("bot-token"), operator().active_rule_set()[0], telegram.webhook)
    assert left == (None, None, None, None)
    buckets = [bucket["Name"] for bucket in boto3.client("s3").list_buckets()["Buckets"]]
    assert stores & {*buckets, *boto3.client("dynamodb").list_tables()["TableNames"]} == (set() if flags else stores)


def test_remove_leaves_anothers_rule_set_and_webhook_alone(run, sam, rival, telegram, retaining):
    run("deploy", "--domain", DOMAIN, "--rule-set", "join")
    telegram.webhook["url"] = "https://elsewhere.example/telegram"
    run("remove", "--yes")
    assert operator().active_rule_set()[0] == "theirs" and telegram.webhook
