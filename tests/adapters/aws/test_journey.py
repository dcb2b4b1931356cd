import re
from io import BytesIO

import openpyxl

from tests.adapters.aws.policies import unused
from tests.adapters.aws.stack import HOST
from tests.builders import mail
from tests.chat import Chat
from tests.statements import monthly, statement

RECEIPT = "Thank you. Your monthly subscription renews on March 15, 2026.\nTotal: $9.99"


def test_from_an_invitation_to_erasing_everything(stack, owner):
    before = len(stack.items())
    friend = Chat(stack, 2)
    assert "time zone" in friend.say("/start " + owner.say("/invite").rpartition("start=")[2])
    assert "10:00 (Europe/Berlin)" in friend.say("Berlin")
    assert friend.say("trial: Netflix, 14 days").startswith("Saved.")

    address = re.search(r"\w+@in\.example\.com", friend.say("/address"))[0]
    original = mail(RECEIPT, html=f"<img src='https://t.example/p'><p>{RECEIPT}</p>", date="15 Feb 2026 08:00 +0000")
    forward = mail("See attached", sender="me@example.org", attachments=[("r.eml", "message/rfc822", original)])
    assert "Read: charge, 9.99 USD" in friend.after(lambda: stack.mail(forward, address.upper(), dkim="GRAY"))

    warning = friend.on("2026-03-10").after(stack.tick)
    assert "Netflix — ends Sun 15 Mar" in warning and "Acme — 9.99 USD monthly" in warning
    assert friend.after(stack.tick) == ""
    assert "marked as cancelled" in friend.press("Cancelled: Netflix")

    assert "Renewing in the next 30 days: 1" in friend.say("/report")
    (path,) = (path for path in stack.files("reports/") if path.endswith(".xlsx"))
    workbook = stack.app.users.files.get(path)
    assert stack.server.documents(2)[0][1] == workbook
    link = (
        openpyxl.load_workbook(BytesIO(workbook)).worksheets[0]["J2"].hyperlink.target.removeprefix(f"https://{HOST}")
    )
    page = stack.request("GET", link)
    assert "Total: $9.99" in page["body"] and "t.example" not in page["body"]
    assert page["headers"]["Content-Type"].startswith("text/plain")

    assert "Read: charge" in friend.upload("again.eml", mail(RECEIPT, date="15 Feb 2026 08:00 +0000"))
    friend.say("/export")
    user = friend.account.user
    friend.say("/delete")
    assert "erased" in friend.say("yes")
    assert stack.request("GET", link)["statusCode"] == 404
    assert stack.files("users/") == stack.files("reports/") == []
    left = [item for item in stack.items() if "expires" not in item]
    assert len(left) <= before and not any(user in str(item) for item in left)
    assert not unused(stack)


def test_a_statement_by_mail_makes_a_row_that_links_to_its_line_until_it_is_removed(stack, owner, address):
    export = ("export.csv", "text/csv", statement(monthly("NETFLIX.COM", "15.49", "2025-12-05", 3)))
    sent = mail("My statement", sender="me@gmail.com", attachments=[export])
    assert "sends no mail: Netflix" in owner.after(lambda: stack.mail(sent, address))
    assert "Netflix — 15.49 USD monthly" in owner.after(stack.tick)
    owner.say("/report")
    link = openpyxl.load_workbook(BytesIO(stack.server.documents(1)[0][1])).worksheets[0]["J2"].hyperlink.target
    assert "NETFLIX.COM" in stack.request("GET", link.removeprefix(f"https://{HOST}"))["body"]
    owner.say("/statements")
    assert "removed" in owner.press("Remove export.csv")
    assert stack.request("GET", link.removeprefix(f"https://{HOST}"))["statusCode"] == 404


def test_a_receipt_reads_the_history_once_and_leaves_nothing_in_the_inbox(stack, address):
    stack.mail(mail(RECEIPT, date="15 Feb 2026 08:00 +0000"), address)
    queries = [str(params) for _service, name, params in stack.calls["inbound_mail"] if name == "Query"]
    assert sum("'source#'" in query for query in queries) == 1 and stack.files("inbox/") == []
