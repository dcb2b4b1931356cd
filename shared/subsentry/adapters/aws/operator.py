"""A stack as its operator sees it, with their own AWS credentials."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from subsentry.adapters.aws.dynamodb import DynamoStore
from subsentry.adapters.aws.errors import code_of
from subsentry.adapters.aws.s3 import S3Files
from subsentry.adapters.llm.bedrock import Bedrock
from subsentry.extraction.llm.ports import LlmError
from subsentry.jobs.ports import Rejected
from subsentry.model import TryAgain
from subsentry.storage.users import Users

FAILED_FOR_GOOD = ("CREATE_FAILED", "ROLLBACK_COMPLETE", "ROLLBACK_FAILED", "DELETE_FAILED")


class Problem(Exception):
    """Something that the operator must mend. The message says how."""


@contextmanager
def as_problems() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise Problem(f"AWS: {error}") from None
    except (Rejected, TryAgain) as error:
        raise Problem(str(error)) from None


@dataclass(frozen=True, slots=True)
class Deployed:
    status: str
    created: datetime
    parameters: dict[str, str]
    outputs: dict[str, str]

    @property
    def domain(self) -> str:
        return self.parameters.get("MailDomain", "")

    @property
    def webhook_url(self) -> str:
        return f"{self.outputs['BaseUrl']}/telegram"


class Operator:
    def __init__(self, stack: str, region: str | None) -> None:
        session: Any = boto3.Session(region_name=region)
        if not session.region_name:
            raise Problem("No AWS region is set. Pass --region, or set AWS_REGION.")
        self.stack, self.region = stack, str(session.region_name)
        self._session, self.client = session, cache(session.client)

    def deployed(self) -> Deployed | None:
        try:
            (stack,) = self.client("cloudformation").describe_stacks(StackName=self.stack)["Stacks"]
        except ClientError as error:
            if "does not exist" not in str(error):
                raise
            return None
        return Deployed(
            stack["StackStatus"],
            stack["CreationTime"].astimezone(UTC),
            {item["ParameterKey"]: item["ParameterValue"] for item in stack.get("Parameters", [])},
            {item["OutputKey"]: item["OutputValue"] for item in stack.get("Outputs", [])},
        )

    def working_stack(self) -> Deployed:
        deployed = self.deployed()
        if deployed is None:
            raise Problem(f"There is no stack “{self.stack}” in {self.region}. Run `subsentry deploy`.")
        if not deployed.outputs:
            raise Problem(self.cure_for(deployed) or f"The stack is {deployed.status}. Run `subsentry deploy`.")
        return deployed

    def cure_for(self, deployed: Deployed) -> str | None:
        """Say what to do about a stack that cannot be deployed as it stands, or return None if it can."""
        status, where = deployed.status, f"--region {self.region}"
        if status in FAILED_FOR_GOOD:
            return f"The stack is {status}. Run `subsentry remove --stack {self.stack} {where}`, then deploy again."
        if status == "UPDATE_ROLLBACK_FAILED":
            command = f"aws cloudformation continue-update-rollback --stack-name {self.stack} {where}"
            return f"The stack is {status}. Mend the cause in its events, run `{command}`, then deploy again."
        # A stack whose first change set was never run stays in review until it is deployed.
        is_busy = status.endswith("_IN_PROGRESS") and status != "REVIEW_IN_PROGRESS"
        return f"The stack is {status}. Wait until that ends." if is_busy else None

    def users(self, deployed: Deployed) -> Users:
        store = DynamoStore(self.client("dynamodb"), deployed.outputs["TableName"])
        files = S3Files(lambda: self.client("s3"), deployed.outputs["BucketName"])
        return Users(store, files, deployed.parameters["TimeZone"])

    def secret(self, name: str) -> str | None:
        try:
            found = self.client("ssm").get_parameter(Name=f"/{self.stack}/{name}", WithDecryption=True)
        except ClientError as error:
            if code_of(error) != "ParameterNotFound":
                raise
            return None
        return str(found["Parameter"]["Value"])

    def store_secret(self, name: str, value: str) -> None:
        if self.secret(name) != value:
            path = f"/{self.stack}/{name}"
            self.client("ssm").put_parameter(Name=path, Value=value, Type="SecureString", Overwrite=True)

    def model(self, name: str) -> Bedrock:
        return Bedrock(name, self._session)

    def try_model(self, name: str) -> str:
        """Have a Bedrock model read one made-up line, with the operator's own rights."""
        from subsentry.extraction.llm.prompt import prompt_of  # It loads the mail parser.

        prompt = prompt_of("Subject: Your receipt\n\nAcme Music: 9.99 USD a month, paid today.")
        try:
            prompt.check(self.model(name).complete(prompt))
        except LlmError as error:
            raise Problem(f"{name} failed: {error}. Check its id, and its access in the Bedrock console.") from None
        return f"{name} answers."

    def active_rule_set(self) -> tuple[str | None, list[dict[str, Any]]]:
        """Return the active SES rule set's name and rules. An account has one for each region, or none."""
        active = self.client("ses").describe_active_receipt_rule_set()
        return active.get("Metadata", {}).get("Name"), active.get("Rules", [])

    def identity(self, domain: str) -> dict[str, Any] | None:
        try:
            return dict(self.client("sesv2").get_email_identity(EmailIdentity=domain))
        except ClientError as error:
            if code_of(error) != "NotFoundException":
                raise
            return None

    def dns_records(self, domain: str) -> list[tuple[str, str, str]]:
        tokens = (self.identity(domain) or {}).get("DkimAttributes", {})
        zone = tokens.get("SigningHostedZone") or DKIM_ZONES.get(self.region, "dkim.amazonses.com")
        dkim = [(f"{token}._domainkey.{domain}", "CNAME", f"{token}.{zone}") for token in tokens.get("Tokens", [])]
        return [(domain, "MX", f"10 {self.mail_host}"), *dkim]

    @property
    def mail_host(self) -> str:
        return f"inbound-smtp.{self.region}.amazonaws.com"


# For when SES does not name the zone itself.
DKIM_ZONES = {
    region: f"dkim.{region}.amazonses.com"
    for region in ("af-south-1", "ap-northeast-3", "ap-southeast-3", "eu-south-1", "il-central-1")
}
