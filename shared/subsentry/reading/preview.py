"""All of a simple mail's words, at a fraction of the cost of laying it out."""

import re
from html import unescape

from subsentry.reading.document import Unreadable
from subsentry.reading.formats import Format, bare_mail, file_text, is_html, sniff
from subsentry.reading.limits import MOST_BYTES
from subsentry.reading.mbox import is_mbox
from subsentry.reading.mime import Part, parse_mail
from subsentry.reading.rows import clean

# A style sheet, or any tag. Whatever this leaves in, such as hidden text, can only send a mail on to be read in full.
MARKUP = re.compile(r"<(?:style\b[^<>]*+>[^<]*+</style|[a-zA-Z/!][^<>]*+)>")


def preview(data: bytes, name: str) -> str | None:
    """The subject and the text, in no layout. None for anything else than one mail with no documents attached."""
    try:
        if len(data) > MOST_BYTES or is_mbox(data) or sniff(data, name) is not Format.MAIL:
            return None
        mail = parse_mail(bare_mail(data))
    except Unreadable:
        return None
    if not all(part.is_body for part in mail.parts):
        return None
    return clean(" ".join([mail.headers.get("subject"), *map(_words, mail.parts)]))


def _words(part: Part) -> str:
    text = file_text(part.data, part.parameters.get("charset")) if part.type == "text/html" else part.text()
    if part.type == "text/html" or is_html(text):
        # Collapsed first, since most of a mail's HTML is indentation.
        return unescape(" ".join(MARKUP.sub("", text).split()))
    return text.replace(">", "")  # A forward's quote marks may stand inside a phrase.
