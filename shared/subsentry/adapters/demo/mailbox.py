"""A sample mailbox, dated from today so that something is always about to renew."""

import tomllib
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime
from importlib.resources import files
from pathlib import Path
from typing import Any
from zlib import crc32

from subsentry.model import MONTH, Period

READER = "Alex Morgan <alex@inbox.example>"


def write_demo_mailbox(folder: Path, today: date) -> None:
    """Write the sample mails to a folder. The same day always gives the same files."""
    templates = tomllib.loads(files(__package__).joinpath("mailbox.toml").read_text("utf-8"))
    folder.mkdir(parents=True, exist_ok=True)
    for name, template in templates.items():
        for values in _series(name, template, today):
            stem = f"{values['sent']}-{name}"
            (folder / f"{stem}.eml").write_bytes(_message(stem, template, values).as_bytes())


def _series(name: str, template: dict[str, Any], today: date) -> Iterator[dict[str, Any]]:
    """Yield the values that fill the template, for each of its mails from the oldest on."""
    latest = MONTH.after(today + timedelta(days=template["days"]), template.get("months", 0))
    period = Period.parse(template.get("period", "P1M"))
    amounts = template.get("amounts", [None])
    for step, amount in enumerate(amounts, start=1 - len(amounts)):
        day, following = period.after(latest, step), period.after(latest, step + 1)
        yield {
            "date": day,
            "next": following,
            "sent": day + timedelta(days=template.get("sent_after", 0)),
            "amount": amount,
            "number": f"{crc32(f'{name} {day}'.encode()) % 10**8:08}",
        }


def _message(stem: str, template: dict[str, Any], values: dict[str, Any]) -> EmailMessage:
    sent = values["sent"]
    message = EmailMessage(policy=SMTP)
    message["From"] = template.get("from", READER)
    message["To"] = READER
    message["Subject"] = template["subject"].format_map(values)
    message["Date"] = format_datetime(datetime(sent.year, sent.month, sent.day, 12, tzinfo=UTC))
    message["Message-ID"] = f"<{stem}@demo.example>"
    charset = template.get("charset", "utf-8")
    subtype = "html" if "html" in template else "plain"
    body = (template.get("html") or template["text"]).format_map(values)
    message.set_content(body, subtype, charset=charset, cte="quoted-printable" if charset == "utf-8" else "base64")
    if "pdf" in template:
        pdf = _pdf(template["pdf"].format_map(values))
        message.add_attachment(pdf, maintype="application", subtype="pdf", filename="agreement.pdf")
        message.set_boundary(f"part-{stem}")
    return message


def _pdf(text: str) -> bytes:
    """Return a PDF of one A4 page in Helvetica. Its strings are hexadecimal, which needs no escaping."""
    lines = "".join(f"<{line.encode('cp1252').hex()}> Tj T*\n" for line in text.splitlines())
    page = f"BT /F1 11 Tf 16 TL 60 780 Td\n{lines}ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{index}trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()
