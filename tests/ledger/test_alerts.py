from dataclasses import replace
from datetime import timedelta

from subsentry.ledger.alerts import due_alerts
from subsentry.model import Profile
from tests.evidence import charges, day, decide, ledger, notice, only_row, typed

QUARTER = "2026-01-09 2026-02-09 2026-03-09"
GYM = {"start": "2025-06-01", "first_term": "P1Y", "term": "P1Y", "notice": "P1M", "auto_renews": True}


def sent(mail, first, last, decisions=(), skip=(), profile=None):
    """Checks each day, with only the mail and decisions that had come by then."""
    marks, log, today = [], [], day(first)
    mail = [replace(one, seen_on=max(one.seen_on, today)) for one in mail]
    while today <= day(last):
        if not skip or not day(skip[0]) <= today <= day(skip[1]):
            book = ledger([m for m in mail if m.seen_on <= today], today, [d for d in decisions if d.day < today])
            for alert in due_alerts(book, marks, profile or Profile()):
                marks += alert.marks
                log.append(f"{today:%m-%d} {alert.topic} {alert.day:%m-%d}")
        today += timedelta(1)
    return log


def test_a_contract_warns_of_its_deadline_and_then_of_its_renewal():
    assert sent([notice("contract", "2025-06-01", **GYM)], "2026-03-01", "2026-06-10") == [
        "03-31 deadline 04-30",
        "04-25 deadline 04-30",
        "04-28 deadline 04-30",
        "05-27 renewal 06-01",
    ]


def test_a_renewal_missed_in_an_outage_is_announced_once_with_or_without_its_receipt():
    for mail in (charges(QUARTER), charges(QUARTER + " 2026-04-09")):
        assert sent(mail, "2026-03-20", "2026-04-20", skip=("2026-04-01", "2026-04-11")) == ["04-12 renewal 04-09"]


def test_a_date_that_had_passed_when_it_was_learned_is_not_announced():
    assert sent(charges(QUARTER, seen="2026-04-15"), "2026-04-15", "2026-04-20") == []


def test_an_estimate_that_moves_a_little_does_not_warn_again():
    mail = [*charges(QUARTER), notice("renewal_notice", "2026-04-05", next_date="2026-04-11")]
    assert sent(mail, "2026-04-01", "2026-04-15") == ["04-04 renewal 04-09"]


def test_a_changed_stated_date_warns_again():
    mail = [
        notice("renewal_notice", on, next_date=due)
        for on, due in (("2026-04-01", "2026-04-09"), ("2026-04-05", "2026-04-11"))
    ]
    assert sent(mail, "2026-04-01", "2026-04-15") == ["04-04 renewal 04-09", "04-06 renewal 04-11"]


def test_a_weekly_plan_warns_each_week():
    mail = [typed("entry", "2026-03-01", period="P1W", next_date="2026-03-09")]
    assert sent(mail, "2026-03-01", "2026-03-17") == ["03-04 renewal 03-09", "03-11 renewal 03-16"]


def test_keep_silences_a_monthly_plan_until_its_price_rises():
    mail = charges(QUARTER + " 2026-04-09") + charges("2026-05-09", "14.99")
    keep = decide("keep", only_row(mail[:3], "2026-03-20"), "2026-03-20")
    assert sent(mail, "2026-03-20", "2026-06-08", [keep]) == ["06-04 renewal 06-09"]


def test_keep_silences_a_yearly_plan_for_one_date():
    mail = [typed("entry", "2026-03-01", period="P1Y", next_date="2026-04-09")]
    keep = decide("keep", only_row(mail, "2026-03-02"), "2026-03-02")
    assert sent(mail, "2026-03-03", "2027-04-10", [keep]) == ["03-10 renewal 04-09", "04-04 renewal 04-09"]


def test_snooze_repeats_once_at_tomorrows_check():
    snooze = decide("snooze", only_row(charges(QUARTER), "2026-04-04"), "2026-04-04")
    assert sent(charges(QUARTER), "2026-04-01", "2026-04-10", [snooze]) == [
        "04-04 renewal 04-09",
        "04-05 renewal 04-09",
    ]


def test_a_row_that_lapses_later_is_asked_about_once():
    assert sent(charges(QUARTER), "2026-04-01", "2026-06-30")[2:] == ["05-10 lapsed 03-09"]


def test_a_typed_trials_reply_stands_for_thresholds_already_reached():
    assert sent([typed("trial", "2026-03-01", next_date="2026-03-04")], "2026-03-01", "2026-03-06") == [
        "03-02 trial 03-04",
        "03-04 trial 03-04",
    ]


def test_a_trial_mail_with_no_end_is_asked_about_only_while_recent():
    assert sent([notice("trial", "2026-03-01")], "2026-03-01", "2026-03-05") == ["03-01 trial_end 03-01"]
    assert sent([notice("trial", "2026-01-01")], "2026-03-01", "2026-03-05") == []


def test_silence_is_reported_once_when_it_is_unusual():
    for gap, reported in ((3, "01-31"), (20, "02-11")):
        profile = Profile(last_mail=day("2026-01-01"), longest_gap=gap)
        assert sent([], "2026-01-01", "2026-04-01", profile=profile) == [f"{reported} silence 01-01"]
