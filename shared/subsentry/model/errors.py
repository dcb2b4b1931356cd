"""The two kinds of error that cross packages."""

from subsentry.model.phrase import Phrase


class Refusal(Exception):
    """Input that cannot be used, with a cause that its sender can act on."""

    def __init__(self, cause: Phrase) -> None:
        super().__init__(cause)
        self.cause = cause


class TryAgain(Exception):
    """A temporary failure, which a retry can fix. Any port may raise it."""
