"""Statements as a user meets them: uploaded to the bot, and joined with the mail."""

import itertools
from datetime import timedelta

import pytest

from subsentry.model import State, Status
from tests.evidence import charges, day, notice
from tests.statements import everyday, monthly, statement

GYM = monthly("IRONBARK FITNESS 0231", "39.00", "2025-09-20", 6)
NETFLIX = monthly("NETFLIX.COM 866-579-7172 CA", "15.49", "2025-09-05", 6)


def send(chat, *lines, name="export.csv"):
    return chat.upload(name, statement([*everyday(), *lines]))


def facts(chat):
    return [(row.service, str(row.price), str(row.renewal.next), len(row.charges)) for row in chat.rows()]


def test_only_plans_and_bills_make_rows_and_only_plans_warn(chat):
    reply = send(chat, *GYM, *NETFLIX, *monthly("OAKS PROPERTY RENT", "900.00", "2025-09-05", 6))
    assert "2 plans found that send no mail: Netflix, Ironbark Fitness" in reply
    assert [row.service for row in chat.rows()] == ["Netflix", "Oaks Property Rent", "Ironbark Fitness"]
    warning = chat.check()
    assert "Netflix" in warning and "Oaks" not in warning


def test_a_payment_posted_four_days_after_its_receipt_is_the_same_charge(chat):
    chat.has(charges("2025-12-01 2026-01-01 2026-02-01", "15.49", "Netflix", period="P1M"))
    send(chat, *NETFLIX[3:])
    assert facts(chat) == [("Netflix", "15.49 USD", "2026-03-01", 3)]
    assert chat.rows()[0].status is Status.KEEP


def test_a_stores_nameless_line_pairs_with_its_plan_by_amount_and_day(chat):
    chat.has(charges("2025-12-10", "2.99", "Calm", period="P1M", via="Apple"))
    send(chat, *monthly("APPLE.COM/BILL", "2.99", "2025-12-11", 3))
    assert facts(chat) == [("Calm", "2.99 USD", "2026-03-10", 3)]


def test_a_one_off_named_like_the_banks_own_words_takes_no_plans_payments(chat):
    chat.has(charges("2026-01-20", "4.99", "Purchase", recurring=False))
    send(chat, *monthly("DEBIT PURCHASE IRONBARK FITNESS", "39.00", "2025-09-20", 6))
    assert [row.service for row in chat.rows()] == ["Ironbark Fitness"]


def test_a_charge_after_cancelling_is_reported(chat):
    chat.has([*charges("2025-09-05 2025-10-05", "15.49", "Netflix"), notice("cancellation", "2025-10-20", "Netflix")])
    assert "after" in send(chat, *NETFLIX) and chat.rows()[0].status is Status.WASTE


def test_a_trial_is_seen_to_convert(chat):
    chat.has([notice("trial", "2026-01-22", "Netflix", next_date="2026-02-05", price="15.49", period="P1M")])
    assert "trial" in send(chat, NETFLIX[-1]) and chat.rows()[0].state is State.ACTIVE


def test_a_rise_that_no_mail_announced_is_reported(chat):
    assert "with no notice" in send(chat, *NETFLIX[:5], (*NETFLIX[5][:2], "17.99"))


@pytest.mark.parametrize(("paid", "state"), [(3, State.LAPSED), (5, State.ACTIVE)])
def test_a_row_lapses_only_when_two_due_dates_pass_unpaid(chat, paid, state):
    assert ("no payment since" in send(chat, *NETFLIX[:paid])) is (state is State.LAPSED)
    assert chat.rows()[0].state is state


def test_overlapping_exports_in_any_order_give_the_same_rows(bot):
    lines, results = sorted([*everyday(), *GYM, *NETFLIX]), []
    for number, parts in enumerate([[lines], *itertools.permutations([lines[:80], lines[50:130], lines[100:]])], 1):
        chat = bot.join(number)
        for part in parts:
            chat.upload("export.csv", statement(part))
        results.append(facts(chat))
    assert len(results[0]) == 2 and results == [results[0]] * 7


def test_nothing_but_a_possible_plan_is_kept_and_a_row_links_to_its_own_line(chat):
    send(chat, *GYM, *NETFLIX)
    stored = " ".join(text for _key, text in chat.account.store.query(chat.account.partition))
    assert "NETFLIX" in stored and not any(word in stored for word in ("KETTLE", "GREENFIELD", "PAYROLL", "SAVINGS"))
    assert not list(chat.account.files.list(chat.account.folder))
    line = chat.account.raw(chat.rows()[0].source).decode()
    assert "NETFLIX.COM" in line and "IRONBARK" not in line


def test_removing_a_statement_removes_all_that_came_from_it(chat):
    send(chat, *GYM)
    assert "payments kept: 6" in chat.say("/statements")
    assert "removed" in chat.press("Remove export.csv")
    assert not chat.rows() and "IRONBARK" not in str(list(chat.account.store.query(chat.account.partition)))


def test_no_record_nears_the_size_that_dynamodb_refuses(chat):
    triples = itertools.product("あいうえおかきくけこ", repeat=3)
    names = ["".join(letters) + "動画見放題プレミアム会員" for letters in triples]
    rows = "".join(f"{name},990円,毎月,2026-04-01\n" for name in names)
    chat.upload("list.csv", f"Name,Price,Period,Next renewal\n{rows}".encode())
    chat.upload("export.csv", statement([line for name in names for line in monthly(name, "9.90", "2026-01-03", 2)]))
    assert sum(len(source.findings) for source in chat.account.sources()) == 1000
    assert len(chat.account.statements()[0].debits) == 2000
    assert max(len(text.encode()) for _key, text in chat.account.store.query(chat.account.partition)) < 200_000


def test_two_store_plans_at_one_price_each_keep_their_own_lines(chat):
    chat.has(charges("2025-12-10 2026-01-10 2026-02-10", "2.99", "Calm", period="P1M", via="Apple"))
    chat.has(charges("2025-12-22 2026-01-22 2026-02-22", "2.99", "Bear", period="P1M", via="Apple"))
    send(chat, *monthly("APPLE.COM/BILL", "2.99", "2025-12-11", 3), *monthly("APPLE.COM/BILL", "2.99", "2025-12-23", 3))
    assert facts(chat) == [("Calm", "2.99 USD", "2026-03-10", 3), ("Bear", "2.99 USD", "2026-03-22", 3)]


def test_a_fortnightly_plan_survives_a_holiday(chat):
    days = [day("2025-09-05") + timedelta(14 * n + 4 * (n == 8)) for n in range(13)]
    send(chat, *((on, "IRONBARK FITNESS", "19.50") for on in days))
    assert [fact[:3] for fact in facts(chat)] == [("Ironbark Fitness", "19.50 USD", "2026-03-06")]
