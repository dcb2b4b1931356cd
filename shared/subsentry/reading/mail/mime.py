"""A mail taken apart into headers, bodies and attachments. The one place that calls the MIME parser."""

import re
from dataclasses import dataclass

from fast_mail_parser import MimeStructureError, ParseError, PyLazyAttachment, parse_email

from subsentry.model import _
from subsentry.reading import limits
from subsentry.reading.document import Unreadable
from subsentry.reading.formats.detect import head_of
from subsentry.reading.formats.plain import unflow
from subsentry.reading.formats.rows import clean

BROKEN = _("Its MIME structure or encoding is broken.")
MAX_FIELD_LENGTH = 8192
# The parser's time grows with the square of their number.
MAX_ENCODED_WORDS = 5000
MEDIA = ("image/", "audio/", "video/", "font/")
PADDED_LINE = re.compile(rb"\n[ \t]+\r?\n")
ALTERNATIVE = re.compile(rb"/(?i:alternative)")
FLOWED = re.compile(rb"""format=["']?flowed""", re.IGNORECASE)
DELETE_SPACE = re.compile(rb"""delsp=["']?yes""", re.IGNORECASE)
# For mail with no Content-Type, such as one that was pasted with its header. The parser would assume Windows-1252.
DEFAULT_TYPE = b"Content-Type: text/plain; charset=utf-8\n"


@dataclass(frozen=True, slots=True)
class Mail:
    headers: dict[str, list[str]]
    """By lower-case name."""
    plain: list[str]
    html: list[str]
    has_alternatives: bool
    """The plain text says the same as the HTML, rather than coming before it."""
    attachments: list[PyLazyAttachment]
    """Without pictures or sound. Reading one's `content` decodes it, and may raise `ParseError`."""

    def header(self, name: str) -> str:
        """Return the first field of that name as one line, or "" if there is none."""
        return clean(self.headers[name][0][:MAX_FIELD_LENGTH]) if name in self.headers else ""


def parse_mail(data: bytes) -> Mail:
    """Parse one mail, or raise `Unreadable`."""
    _check_limits(data)
    try:
        parsed = parse_email(data if b"content-type" in head_of(data).lower() else DEFAULT_TYPE + data, mode="lazy")
    except ParseError as error:
        raise Unreadable(limits.TOO_DEEP if isinstance(error, MimeStructureError) else BROKEN) from error
    plain, html, attachments = parsed.text_plain, parsed.text_html, parsed.attachments
    limits.check_parts(len(plain) + len(html) + len(attachments))
    # A multipart whose boundary is missing, or a header that never ends because its blank line is padded.
    if not (attachments or any(plain + html)) and (not plain + html or PADDED_LINE.search(data)):
        raise Unreadable(BROKEN)
    if plain and not html and FLOWED.search(data):
        plain = [unflow(text, delete_space=bool(DELETE_SPACE.search(data))) for text in plain]
    headers = {name.lower(): values for name, values in reversed(parsed.headers.items())}
    wanted = [a for a in attachments if not a.mimetype.startswith(MEDIA) or a.filename.lower().endswith(".pdf")]
    return Mail(headers, plain, html, bool(plain and html and ALTERNATIVE.search(data)), wanted)


def _check_limits(data: bytes) -> None:
    """Refuse what would hold the parser up, since it cannot be stopped half way."""
    if len(data) > limits.MAX_LINES:
        limits.check_lines(data.count(b"\n"))
    if len(data) > MAX_ENCODED_WORDS * len("=?a?q??=") and data.count(b"=?") > MAX_ENCODED_WORDS:
        raise Unreadable(_("It has more than the limit of {limit} encoded words.", limit=MAX_ENCODED_WORDS))
