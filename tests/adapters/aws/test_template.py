"""What moto skips and cfn-lint misses."""

import json
import re
import tomllib

import pytest
from packaging.requirements import Requirement

from subsentry.jobs import check
from subsentry.jobs.chat import converse, tasks
from subsentry.jobs.mail import ses
from tests.adapters.aws.policies import granted
from tests.adapters.aws.stack import FUNCTIONS, ROOT, template, transformed

RESOURCES = template()["Resources"]


def properties(name):
    return RESOURCES[name]["Properties"]


def test_the_mail_rule_is_on_scans_and_stores_before_it_invokes():
    rule = properties("MailRule")["Rule"]
    store, invoke = rule["Actions"]
    assert rule["Enabled"] and rule["ScanEnabled"] and invoke["LambdaAction"]["InvocationType"] == "Event"
    assert store["S3Action"] == {"BucketName": {"Ref": "Bucket"}, "ObjectKeyPrefix": ses.INBOX}
    assert set(RESOURCES["MailRule"]["DependsOn"]) == {"BucketPolicy", "MailPermission"}


def test_only_our_rule_may_write_mail_and_invoke():
    statement = properties("BucketPolicy")["PolicyDocument"]["Statement"][1]["Fn::If"][1]
    permission = properties("MailPermission")
    wanted = {"AWS:SourceAccount": permission["SourceAccount"], "AWS:SourceArn": permission["SourceArn"]}
    assert statement["Condition"]["StringEquals"] == wanted
    assert permission["SourceArn"]["Fn::Sub"][0].endswith(":receipt-rule/${AWS::StackName}")
    assert properties("MailRule")["Rule"]["Name"] == {"Ref": "AWS::StackName"}


def test_everything_of_ses_is_left_out_without_a_domain():
    assert all("Condition" in resource for resource in RESOURCES.values() if "::SES::" in resource["Type"])


def test_data_is_private_recoverable_and_outlives_the_stack():
    assert all(RESOURCES[name]["DeletionPolicy"].startswith("Retain") for name in ("Table", "Bucket"))
    assert all(properties("Bucket")["PublicAccessBlockConfiguration"].values())
    assert "AES256" in json.dumps(properties("Bucket")["BucketEncryption"])
    assert properties("Table")["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]
    assert properties("Table")["TimeToLiveSpecification"] == {"AttributeName": "expires", "Enabled": True}


def test_raw_mail_outlives_its_dead_letter():
    inbox = properties("Bucket")["LifecycleConfiguration"]["Rules"][0]
    assert inbox["Prefix"] == ses.INBOX
    assert inbox["ExpirationInDays"] * 86400 > properties("EventDeadLetters")["MessageRetentionPeriod"]


@pytest.mark.parametrize(
    ("function", "queue", "lease"), [("TrialCheck", "CheckQueue", check.LEASE), ("Report", "ReportQueue", tasks.LEASE)]
)
def test_a_queue_retries_after_the_lease_and_ends_in_dead_letters(function, queue, lease):
    timeout, hidden = properties(f"{function}Function")["Timeout"], properties(queue)["VisibilityTimeout"]
    assert timeout < lease.total_seconds() < hidden and hidden >= 6 * timeout and properties(queue)["RedrivePolicy"]
    (event,) = (
        one["Properties"] for one in properties(f"{function}Function")["Events"].values() if one["Type"] == "SQS"
    )
    assert event["FunctionResponseTypes"] == ["ReportBatchItemFailures"]


def test_leases_outlast_the_functions_that_hold_them():
    assert properties("InboundMailFunction")["Timeout"] < ses.LEASE.total_seconds() < 180
    assert properties("TelegramWebhookFunction")["Timeout"] < min(30, converse.LEASE.total_seconds())


@pytest.mark.parametrize("function", ["trial_check", "inbound_mail"])
def test_an_event_that_lambda_gives_up_on_is_kept(function):
    failure = properties(f"{FUNCTIONS[function]}Function")["EventInvokeConfig"]["DestinationConfig"]["OnFailure"]
    assert failure["Destination"] == {"Fn::GetAtt": ["EventDeadLetters", "Arn"]}
    assert "sqs:SendMessage EventDeadLetters" in granted(function)


def test_the_api_is_throttled_on_its_default_stage_and_has_the_handlers_routes():
    resources = json.loads(transformed())["Resources"]
    (stage,) = (one["Properties"] for one in resources.values() if one["Type"] == "AWS::ApiGatewayV2::Stage")
    assert stage["StageName"] == "$default" and stage["DefaultRouteSettings"]["ThrottlingRateLimit"]
    cases = re.findall(r'case "(\w+)", "(\w+)"(.*):', (ROOT / "functions/telegram_webhook/app.py").read_text())
    handled = {(method.lower(), "/" + first + re.sub(r", (\w+)", r"/{\1}", rest)) for method, first, rest in cases}
    paths = resources["Api"]["Properties"]["Body"]["paths"]
    assert {(method, path) for path in paths for method in paths[path]} == handled


def test_nothing_reserves_concurrency_or_puts_a_secret_in_the_environment():
    assert not re.search("ReservedConcurrent|ssm-secure|resolve:", transformed())


def test_silence_sets_off_the_missed_check_alarm(stack, owner, capsys):
    alarm = properties("MissedCheckAlarm")
    assert alarm["TreatMissingData"] == "breaching" and alarm["Period"] * alarm["EvaluationPeriods"] > 86400
    stack.tick()
    (line,) = (json.loads(line) for line in capsys.readouterr().out.splitlines() if "CloudWatchMetrics" in line)
    (metric,) = line["_aws"]["CloudWatchMetrics"]
    assert (metric["Namespace"], metric["Metrics"][0]["Name"]) == (alarm["Namespace"], alarm["MetricName"])
    assert (metric["Dimensions"], line["service"]) == ([["service"]], "subsentry")


def test_the_layer_pins_what_the_package_asks_for():
    lines = (ROOT / "shared/requirements.txt").read_text().splitlines()
    pins = dict(line.lower().replace("_", "-").split("==") for line in lines if line and not line.startswith("#"))
    wanted = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    pinned = [need for need in wanted if need.name in pins]
    assert "tzdata" in pins and all(pins[need.name] in need.specifier for need in pinned)


def test_only_the_two_readers_may_call_the_one_model():
    policy = properties("LanguageModelPolicy")
    assert policy["Roles"] == [{"Ref": "InboundMailRole"}, {"Ref": "ReportRole"}]
    for statement in policy["PolicyDocument"]["Statement"]:
        assert statement["Action"] == "bedrock:InvokeModel"
        assert "*" not in json.dumps(statement["Resource"]) or "${LanguageModel}" in json.dumps(statement["Condition"])
