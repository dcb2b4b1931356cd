"""All of a simple mail's words, at a fraction of the cost of laying it out."""

import re
from html import unescape
from typing import NamedTuple

from subsentry.reading.document import Unreadable
from subsentry.reading.formats import is_html
from subsentry.reading.forward_words import fold, vocabulary
from subsentry.reading.headers import FIELD
from subsentry.reading.limits import MEGABYTE, MOST_BYTES
from subsentry.reading.mime import Part, parse_mail
from subsentry.reading.rows import clean

# A style sheet, or any tag. Whatever this leaves in, such as hidden text, can only send a mail on to be read in full.
MARKUP = re.compile(r"<(?:style\b[^>]*+>[^<]*+</style|[a-zA-Z/!])[^>]*+>")
LARGEST_BODY = 4 * MEGABYTE
# Python refuses to convert a number of thousands of digits.
ENDLESS_ENTITY = re.compile(r"&#\d{100,}")
ONLY_IN_MAIL = ("message-id", "mime-version", "content-type")


class Preview(NamedTuple):
    subject: str
    text: str
    """The subject, then the body in no layout."""

    @property
    def may_be_forward(self) -> bool:
        """Then the subject that counts is in the text."""
        text = fold(self.text)
        return any(f"{label}:" in text for label, field in vocabulary().fields.items() if field == "subject")


def preview(data: bytes) -> Preview | None:
    """None for anything else than one mail, as a mail program wrote it, with no documents attached."""
    if len(data) > MOST_BYTES or not FIELD.match(data):
        return None
    try:
        mail = parse_mail(data)
    except Unreadable:
        return None
    fields = mail.headers.fields
    if "from" not in fields or fields.keys().isdisjoint(ONLY_IN_MAIL) or not all(part.is_body for part in mail.parts):
        return None
    if sum(len(part.data) for part in mail.parts) > LARGEST_BODY:
        return None
    subject = mail.headers.get("subject")
    return Preview(subject, clean(" ".join([subject, *map(_words, mail.parts)])))


def _words(part: Part) -> str:
    text = part.text()
    if part.type == "text/html" or is_html(text):
        # The last mark ends any tag left open, which would be searched to the end again and again.
        return unescape(ENDLESS_ENTITY.sub("", MARKUP.sub("", f"{text}>")))
    return text.replace(">", "")  # A forward's quote marks may stand inside a phrase.
