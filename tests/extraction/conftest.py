from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import format_datetime

import pytest

from subsentry.reading import read


@pytest.fixture
def mail():
    """Builds a mail and reads it. A body that opens with a tag is HTML."""

    def build(subject, body, sender="Lumen <billing@lumen.example>", day="2026-03-10"):
        message = EmailMessage()
        message["From"], message["To"], message["Subject"] = sender, "user@example.org", subject
        message["Date"] = format_datetime(datetime.fromisoformat(day).replace(hour=9, tzinfo=UTC))
        message.set_content(body, subtype="html" if body.startswith("<") else "plain")
        (document,) = read(message.as_bytes(), "mail.eml")
        return document

    return build
