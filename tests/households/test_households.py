"""Five weeks in the life of a household that answers no question: every charge is warned of, and nothing else."""

from datetime import timedelta

import pytest

from subsentry.model import State
from tests.households.household import Household


def is_named(plan, row):
    return any(name.casefold() in row.service.casefold() for name in plan["names"])


def has_date(row, due, slack):
    days = (row.renewal.next, row.next_charge, row.renewal.cancel_by)
    return any(abs((day - due).days) <= slack for day in days if day)


@pytest.mark.parametrize("with_statement", [False, True], ids=["mail", "mail and statement"])
@pytest.mark.parametrize("name", ["hangzhou", "toronto"])
def test_no_surprise_charge(name, with_statement, chat):
    home = Household(name)
    plans = [plan for plan in home.facts["subscription"] if with_statement or not plan.get("only_in_statement")]
    owed = [(plan, due) for plan in plans for due in plan.get("due", []) + plan.get("deadlines", [])]
    mail, messages = list(home.mail()), 0
    chat.on(home.start).say(f"/settings currency {home.facts['currency']}")
    if with_statement:
        chat.upload("statement.csv", home.statement())
    for today in (home.start + timedelta(n) for n in range(home.facts["days"])):
        if new := [raw for day, raw in mail if max(day, home.start) == today]:
            chat.on(today).upload("mail.mbox", b"".join(b"From x Thu Jan  1 00:00:00 2026\n%s\n" % raw for raw in new))
        warning = chat.on(today).check()
        messages += bool(warning)
        warned = [row for row in chat.rows() if row.service in warning] if warning else []
        owed = [
            (plan, due)
            for plan, due in owed
            if not (0 < (due - today).days <= 10)
            or not any(is_named(plan, row) and has_date(row, due, plan.get("slack", 1)) for row in warned)
        ]
    assert [(plan["names"][0], due) for plan, due in owed] == []
    running = [row for row in chat.rows() if row.state in (State.ACTIVE, State.TRIAL)]
    assert [row.service for row in running if not any(is_named(p, row) for p in home.facts["subscription"])] == []
    assert messages <= 0.45 * home.facts["days"]
