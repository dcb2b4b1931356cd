"""Describe faults without quoting anybody's mail."""

from subsentry.jobs.ports import Blocked, Rejected
from subsentry.model import Phrase, TryAgain, _
from subsentry.storage.account import Account
from subsentry.storage.records import DamagedRecord, NewerFormat

SAFE_TO_QUOTE = (Blocked, DamagedRecord, NewerFormat, Rejected, TryAgain)


def describe(error: BaseException) -> str:
    """Describe an error for the log. Most get only type, code and place: their text may hold the offending value."""
    if isinstance(error, SAFE_TO_QUOTE):
        return f"{type(error).__name__}: {error}"
    place, trace = "", error.__traceback__
    while trace:
        module = trace.tb_frame.f_globals.get("__name__", "")
        place = f" in {module}, line {trace.tb_lineno}" if module.startswith("subsentry") else place
        trace = trace.tb_next
    response = getattr(error, "response", None)
    code = response.get("Error", {}).get("Code") if isinstance(response, dict) else None
    code = code or getattr(error, "sqlite_errorname", None) or getattr(error, "strerror", None)
    return f"{type(error).__name__}{f' ({code})' if code else ''}{place}"


def damage_notice(account: Account) -> Phrase:
    return _(
        "Damaged records were left out ({count}), so a subscription or a date may be missing or wrong. "
        "The owner can mend this with “subsentry reread”.",
        count=len(account.damaged),
    )


def damage_in(account: Account) -> DamagedRecord:
    """Return an error for the log that lists the damaged keys. They hold ids, dates and digests, and no mail."""
    return DamagedRecord(_("{name}: {cause}", name=account.partition, cause=", ".join(sorted(account.damaged))))
