"""The store on AWS. Values are JSON text, so no number ever passes through a float."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from botocore.exceptions import ClientError

from subsentry.adapters.aws.errors import code_of, retriable


class DynamoStore:
    def __init__(self, client: Any, table: str) -> None:
        self._client, self._table = client, table

    def get(self, partition: str, key: str) -> str | None:
        with retriable():
            found = self._client.get_item(TableName=self._table, Key=_key(partition, key), ConsistentRead=True)
        return str(found["Item"]["record"]["S"]) if "Item" in found else None

    def query(self, partition: str, prefix: str = "") -> Iterator[tuple[str, str]]:
        # DynamoDB refuses an empty string in a key condition.
        condition = "pk = :pk AND begins_with(sk, :prefix)" if prefix else "pk = :pk"
        values = {":pk": {"S": partition}} | ({":prefix": {"S": prefix}} if prefix else {})
        pages = self._client.get_paginator("query").paginate(
            TableName=self._table,
            KeyConditionExpression=condition,
            ExpressionAttributeValues=values,
            ConsistentRead=True,
        )
        with retriable():
            items = [(item["sk"]["S"], item["record"]["S"]) for page in pages for item in page["Items"]]
        return iter(items)

    def put(self, partition: str, key: str, value: str, expires: datetime | None = None) -> None:
        with retriable():
            self._client.put_item(TableName=self._table, Item=_item(partition, key, value, expires))

    def swap(self, partition: str, key: str, old: str | None, new: str, expires: datetime | None = None) -> bool:
        condition: dict[str, Any] = {"ConditionExpression": "attribute_not_exists(pk)"}
        if old is not None:
            condition = {
                "ConditionExpression": "#record = :old",
                "ExpressionAttributeNames": {"#record": "record"},  # A reserved word.
                "ExpressionAttributeValues": {":old": {"S": old}},
            }
        try:
            with retriable():
                self._client.put_item(TableName=self._table, Item=_item(partition, key, new, expires), **condition)
        except ClientError as error:
            if code_of(error) != "ConditionalCheckFailedException":
                raise
            # When an answer is lost, boto3 sends the write again, and it then fails against its own first copy.
            return bool(error.response["ResponseMetadata"].get("RetryAttempts")) and self.get(partition, key) == new
        return True

    def delete(self, partition: str, key: str) -> None:
        with retriable():
            self._client.delete_item(TableName=self._table, Key=_key(partition, key))

    def scrub(self) -> None:
        """Do nothing: the only copies are those of point-in-time recovery, which nothing but time removes."""


def _key(partition: str, key: str) -> dict[str, dict[str, str]]:
    return {"pk": {"S": partition}, "sk": {"S": key}}


def _item(partition: str, key: str, value: str, expires: datetime | None) -> dict[str, dict[str, str]]:
    expiry = {"expires": {"N": str(int(expires.timestamp()))}} if expires else {}
    return _key(partition, key) | {"record": {"S": value}} | expiry
