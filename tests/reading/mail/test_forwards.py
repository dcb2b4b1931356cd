from datetime import date

import pytest

from subsentry.reading import Unreadable, read
from subsentry.reading.mail.sent_dates import written_date
from tests.builders import mail

ACME = "Acme <billing@acme.example>"
GMAIL = f"---------- Forwarded message ---------\nFrom: {ACME}\nDate: Tue, Feb 3, 2026 at 9:31 AM\nSubject: Receipt\n"
OUTLOOK = f"________\nFrom: {ACME}\nSent: Tuesday, February 3, 2026 9:31\nTo: Ann\nSubject: Receipt\n"


def forward(text, subject="Fwd: Receipt", **more):
    (document,) = read(mail(text, sender="Ann <ann@home.example>", subject=subject, **more), "a.eml")
    return document


@pytest.mark.parametrize(
    ("subject", "header"),
    [
        ("Fwd: Receipt", GMAIL),
        ("For the books", GMAIL),
        ("[External] FW: Receipt", OUTLOOK),
        ("For the books", OUTLOOK),
        ("Fwd: Receipt", GMAIL.replace("<billing", "<\nbilling")),
        ("FW: Receipt", OUTLOOK.replace(ACME, f"x@mailer.example <x@mailer.example> on behalf of {ACME}")),
        ("FW: Receipt", OUTLOOK.replace(ACME, "Acme [mailto:Billing@Acme.example]")),
        ("WG: Receipt", f"*Von:* {ACME}\n*Gesendet:* Dienstag, 3. Februar 2026 09:31\n*Betreff:* Receipt"),
        ("Tr : Receipt", f"> Début du message réexpédié :\n>\n> De: {ACME}\n> Date: 3 février 2026 à 09:31\n>"),
        ("Fw: Receipt", f"----- Forwarded Message ----- From: {ACME}To: AnnSent: 3 Feb 2026, 9:31 GMTSubject: Receipt"),
        ("FW: Receipt", 'On 3 Feb 2026, 09:31, "Acme"\n<billing@acme.example> wrote:'),
        (
            "转发：Receipt",
            f"------ 原始邮件 ------\n发件人:&nbsp;{ACME};\n发送时间: 2026年2月3日(星期二) 上午9:31\n主　题: Receipt",
        ),
        (
            "Fw:Receipt",
            f"---- 转发的原邮件 ----\n| 发件人 | {ACME} |\n| 日期 | 2026年02月03日 09:31 |\n| 主题 | Receipt |",
        ),
        ("転送: Receipt", f"差出人: {ACME}\n送信日時: 2026年2月3日 9:31\n宛先: Ann\n件名: Receipt"),
        (
            "전달: Receipt",
            f"-----Original Message-----\n보낸 사람: {ACME}\n보낸 날짜: 2026. 2. 3. 오전 9:31\n제목: Receipt",
        ),
    ],
)
def test_a_forward_reads_as_its_original(subject, header):
    document = forward(f"See below, about $1\n\n{header}\n\n> Total   $9.99", subject)
    assert (document.sender, document.sender_name) == ("billing@acme.example", "Acme")
    assert (document.subject, document.date, document.forwarded) == ("Receipt", date(2026, 2, 3), True)
    assert document.rows == (("Total", "$9.99"),)


def test_an_html_forward_is_unwrapped_with_its_plain_text():
    html = """<p>FYI</p>-------- Forwarded Message --------<table><tr><th>Subject:</th><td>Receipt</td></tr>
        <tr><th>From:</th><td>Acme &lt;billing@acme.example&gt;</td></tr></table><p>Paid $5</p>"""
    document = forward(f"FYI\n{GMAIL}\nPaid $5", html=html)
    assert (document.sender, document.rows) == ("billing@acme.example", (("Paid $5",),))
    assert document.plain_rows == document.rows


def test_nested_forwards_give_the_innermost():
    middle = GMAIL.replace(ACME, "bob@home.example").replace("Receipt", "FW: Receipt").replace("Feb 3", "Feb 9")
    document = forward(f"{middle}\n{OUTLOOK}\nPaid $5")
    assert (document.sender, document.date) == ("billing@acme.example", date(2026, 2, 3))


def test_forwards_nested_past_the_limit_are_refused():
    with pytest.raises(Unreadable, match="limit of 20"):
        forward(GMAIL * 21)


def test_the_forwarder_is_never_the_sender():
    document = forward("Paid $5")
    assert (document.forwarded, document.sender, document.sender_name, document.date) == (True, None, None, None)


def test_a_date_line_in_the_receipt_is_not_part_of_the_header():
    assert forward(f"{GMAIL}\nDate: 1 Feb 2026\nPaid $5").rows == (("Date: 1 Feb 2026",), ("Paid $5",))


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Re: Receipt", f"Thanks\n{OUTLOOK}"),
        ("回复：Fwd: Receipt", f"Refunded\n{GMAIL}"),
        ("Receipt", f"Thanks\nOn 3 Feb 2026, 09:31, {ACME} wrote:\n> Paid"),
        ("Invoice", f"From: {ACME}\nTo: Ann\nDate: 3 Feb 2026\nTotal: $5"),
        ("Tips", "Our new folder:\nForwarded mail\nTry it"),
    ],
)
def test_replies_and_lookalikes_are_left_alone(subject, text):
    document = forward(text, subject)
    assert (document.forwarded, document.sender) == (False, "ann@home.example")


def test_a_pasted_forward_is_unwrapped():
    (document,) = read(f"{GMAIL}\nPaid $5".encode(), "pasted")
    assert (document.suffix, document.sender, document.rows) == (".txt", "billing@acme.example", (("Paid $5",),))


@pytest.mark.parametrize(
    ("text", "languages", "day"),
    [
        ("mar. 3 nov. 2026 à 09:31", ["fr"], date(2026, 11, 3)),
        ("2026. nov. 3., K, 9:31", ["hu"], date(2026, 11, 3)),
        ("3. listopada 2026.", ["hr"], date(2026, 10, 3)),
        ("3 listopada 2026", ["cs", "pl"], date(2026, 11, 3)),
        ("令和8年11月3日", ["ja"], date(2026, 11, 3)),
        ("3 พ.ย. 2569", ["th"], date(2026, 11, 3)),
        ("Th 3, 3 thg 11, 2026", ["vi"], date(2026, 11, 3)),
        ("03/11/26 09:31", ["fr"], date(2026, 11, 3)),
        ("Tue 11/3/2026 9:31 AM", ["en"], date(2026, 11, 3)),
        ("11/3/2026 9:31 AM", ["en"], None),
        ("31 February 2026", ["en"], None),
        ("yesterday", ["en"], None),
    ],
)
def test_a_copied_date_is_read_or_unknown(text, languages, day):
    assert written_date(text, languages) == day


def test_an_original_is_not_younger_than_its_forward():
    assert written_date("11/3/2026", ["en"], forwarded_on=date(2026, 3, 12)) == date(2026, 3, 11)
