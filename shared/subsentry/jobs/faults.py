"""Naming an error in a log without quoting anybody's mail."""

from subsentry.jobs.ports import Blocked, Rejected, TryAgain
from subsentry.jobs.records import DamagedRecord, NewerFormat

OUR_OWN_WORDS = (Blocked, DamagedRecord, NewerFormat, Rejected, TryAgain)


def describe(error: BaseException) -> str:
    """Any other error's text may hold the value that it choked on, so it gets only its type, code and place."""
    if isinstance(error, OUR_OWN_WORDS):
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
