"""Which of AWS's errors a retry can mend."""

from collections.abc import Iterator
from contextlib import contextmanager

from botocore.exceptions import ClientError, ConnectionError, HTTPClientError, IncompleteReadError

from subsentry.model import TryAgain

TRANSIENT_CODES = ("Throttl", "LimitExceeded", "ThroughputExceeded", "SlowDown", "RequestTimeout")


def code_of(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code", ""))


@contextmanager
def retriable() -> Iterator[None]:
    """Turn transient AWS errors into `TryAgain`, for the queue or Telegram to retry. boto3 has retried by now."""
    try:
        yield
    except (ConnectionError, HTTPClientError, IncompleteReadError) as error:
        raise TryAgain(f"AWS did not answer ({type(error).__name__})") from error
    except ClientError as error:
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        if status >= 500 or any(word in code_of(error) for word in TRANSIENT_CODES):
            raise TryAgain(f"{error.operation_name}: {code_of(error)}") from error
        raise
