"""Files on AWS."""

from collections.abc import Callable, Iterator
from typing import Any

from botocore.exceptions import ClientError

from subsentry.adapters.aws.errors import code_of, retriable


class S3Files:
    def __init__(self, client: Callable[[], Any], bucket: str) -> None:
        """Take a factory for the client, to make it on first use: most bot messages touch no file."""
        self._client, self._bucket = client, bucket

    def get(self, path: str) -> bytes | None:
        """Return a file or None. If the role may not list the bucket, a missing file raises AccessDenied."""
        try:
            with retriable():
                return bytes(self._client().get_object(Bucket=self._bucket, Key=path)["Body"].read())
        except ClientError as error:
            if code_of(error) != "NoSuchKey":
                raise
            return None

    def put(self, path: str, data: bytes) -> None:
        with retriable():
            self._client().put_object(Bucket=self._bucket, Key=path, Body=data)

    def list(self, prefix: str) -> Iterator[str]:
        pages = self._client().get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=prefix)
        with retriable():
            return iter([item["Key"] for page in pages for item in page.get("Contents", [])])

    def delete(self, path: str) -> None:
        with retriable():
            self._client().delete_object(Bucket=self._bucket, Key=path)

    def clear(self, folder: str) -> None:
        for path in self.list(folder):
            self.delete(path)
