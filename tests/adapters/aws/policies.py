"""What the template lets each function do, beside what it did. moto's own IAM checks are too partial to rely on."""

import re
from fnmatch import fnmatchcase

from tests.adapters.aws.stack import FUNCTIONS, NAME, template

IAM_ACTIONS = {"ListObjectsV2": "ListBucket", "SendMessageBatch": "SendMessage"}
# Lambda itself makes these calls with the function's role: logging, polling, and the on-failure destination.
LAMBDAS_OWN = re.compile(
    r"logs:|sqs:(ReceiveMessage|DeleteMessage|GetQueueAttributes)|sqs:SendMessage EventDeadLetters"
)


def listed(value):
    return value if isinstance(value, list) else [value]


def granted(function):
    """Such as "s3:GetObject Bucket/users/*"."""
    resources = template()["Resources"]
    role = resources[resources[f"{FUNCTIONS[function]}Function"]["Properties"]["Role"]["Fn::GetAtt"][0]]["Properties"]
    policies = role["Policies"] + [resources[managed["Ref"]]["Properties"] for managed in role["ManagedPolicyArns"]]
    statements = [statement for policy in policies for statement in policy["PolicyDocument"]["Statement"]]
    return {
        f"{action} {_resource(resource)}"
        for statement in statements
        for action in listed(statement["Action"])
        for resource in listed(statement["Resource"])
    }


def _resource(value):
    if "Fn::GetAtt" in value:
        return value["Fn::GetAtt"][0]
    text = value["Fn::Sub"].replace("${Bucket.Arn}", "Bucket").replace("${AWS::StackName}", NAME)
    return text.removeprefix("arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter")


def used(stack, function):
    variables = template()["Globals"]["Function"]["Environment"]["Variables"]
    logical = {stack.environment[name]: value["Ref"] for name, value in variables.items() if "Ref" in value}

    def resource(service, params):
        if service == "ssm":
            return params["Name"]
        name = logical[params.get("TableName") or params.get("Bucket") or params["QueueUrl"]]
        return f"{name}/{params['Key']}" if service == "s3" and "Key" in params else name

    calls = stack.calls[function]
    return {f"{service}:{IAM_ACTIONS.get(call, call)} {resource(service, params)}" for service, call, params in calls}


def denied(stack):
    return {
        (function, call)
        for function in list(stack.calls)
        for grants in [granted(function)]
        for call in used(stack, function)
        if not any(fnmatchcase(call, grant) for grant in grants)
    }


def unused(stack):
    return {
        (function, grant)
        for function in FUNCTIONS
        for calls in [used(stack, function)]
        for grant in granted(function)
        if not LAMBDAS_OWN.match(grant) and not any(fnmatchcase(call, grant) for call in calls)
    }
