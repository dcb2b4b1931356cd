"""Plans that do not simply renew each month, from their mail to their row."""

import json

import pytest

from tests.builders import mail

MONTHLY = "Your monthly subscription is paid."


def paid(days, total="$9.00", text="Your subscription is paid.", **headers):
    return [mail(f"{text}\nTotal: {total}", date=f"{day} 10:00 +0000", **headers) for day in days.split(", ")]


RUN = paid("9 Dec 2025, 9 Jan 2026, 9 Feb 2026", text=MONTHLY)
CASES = {
    "offer": (
        paid(
            "9 Jan 2026",
            "$3.00",
            "Thanks for subscribing. You pay $3.00 a month for the first 2 months, then $9.00 a month.",
        ),
        {"amount": "9.00", "next_renewal": "2026-03-09"},
    ),
    "every 45 days": (paid("1 Nov 2025, 16 Dec 2025, 30 Jan 2026"), {"period": "P45D", "next_renewal": "2026-03-16"}),
    "weekends": (paid("15 Dec 2025, 15 Jan 2026, 16 Feb 2026"), {"next_renewal": "2026-03-15"}),
    "early": (
        RUN + paid("27 Feb 2026", text="Thank you for your payment. It pays your bill due on March 9, 2026."),
        {"next_renewal": "2026-04-09"},
    ),
    "paused": (
        [
            *RUN,
            mail(
                "Your plan is paused until May 9, 2026, when billing resumes.",
                subject="Paused",
                date="20 Feb 2026 10:00 +0000",
            ),
        ],
        {"next_renewal": "2026-05-09"},
    ),
    "last instalment": (
        RUN[:2]
        + paid(
            "9 Feb 2026", text="We received your payment. It was the last instalment, and no further payments are due."
        ),
        {"state": "ended"},
    ),
    "lifetime": (
        RUN + paid("20 Feb 2026", "$99.00", "We received your payment for Lifetime, which replaces your monthly plan."),
        {"state": "ended", "amount": "9.00"},
    ),
    "credit": (RUN + paid("27 Feb 2026", "$70.00 CR", "Your monthly bill is ready."), {"amount": "9.00"}),
    "term in a bill": (
        RUN[:2] + paid("9 Feb 2026", text=f"{MONTHLY}\nMinimum term ends on: June 20, 2026\nNotice period: 1 month"),
        {"next_renewal": "2026-06-20", "cancel_by": "2026-05-19", "next_charge": "2026-03-09"},
    ),
    "my own request": (
        [
            *RUN,
            mail(
                "Please cancel my Acme subscription.",
                subject="Cancellation of Acme",
                sender="me@acme.example",
                date="20 Feb 2026 10:00 +0000",
            ),
        ],
        {"state": "active"},
    ),
}


@pytest.fixture
def rows(run, tmp_path):
    def rows(mails):
        for number, data in enumerate(mails):
            (tmp_path / f"{number}.eml").write_bytes(data)
        run("scan", *tmp_path.glob("*.eml"), *tmp_path.glob("*.csv"), on="2026-03-01")
        return json.loads(run("list", "--all", "--json", on="2026-03-01").stdout)

    return rows


@pytest.mark.parametrize("case", CASES)
def test_a_plan_reads_as_its_mail_says(rows, case):
    mails, wanted = CASES[case]
    assert [{key: row[key] for key in wanted} for row in rows(mails)] == [wanted]


@pytest.mark.parametrize(
    "mails",
    [
        paid("9 Dec 2025, 9 Jan 2026, 9 Feb 2026", text="Payment received.", subject="Your order"),
        paid("9 Dec 2025, 9 Jan 2026, 9 Feb 2026", text="You paid Jo Park.", sender="Venmo <venmo@venmo.com>"),
        paid("9 Feb 2026", text="🔔 Renewal Alert\nAcme renews on March 9, 2026."),
    ],
    ids=["a shop", "a friend", "our own warning"],
)
def test_other_payments_make_no_row(rows, mails):
    assert rows(mails) == []


def test_a_list_ends_a_plan_at_its_end_date(rows, run, tmp_path):
    (tmp_path / "a.csv").write_text(
        "Name,Price,Period,Next payment,End date\nPiano,55 USD,monthly,2026-03-05,2026-04-20\n"
    )
    assert rows([])[0]["next_renewal"] == "2026-03-05" and run("list", "--json", on="2026-04-10").stdout.strip() == "[]"


def test_an_unlisted_service_gets_a_category_its_own_link_and_a_signed_draft(rows, tmp_path):
    html = f'<p>{MONTHLY} See you at the gym.</p><p>Total: $9.00</p><a href="https://acme.example/me">My account</a>'
    headers = {
        "to": "Sam Reed <sam@example.org>",
        "list_unsubscribe": "<https://acme.example/u>",
        "date": "9 Feb 2026 10:00 +0000",
    }
    assert rows([mail(html=html, **headers)])[0]["what_for"] == "Fitness"
    (draft,) = (path.read_text() for path in tmp_path.glob("*/drafts/*.eml"))
    assert "Sam Reed" in draft and "To:" not in draft
