"""Open the bytes of one mail or file as documents. The package's entry point."""

from subsentry.model import _
from subsentry.reading import limits
from subsentry.reading.budget import Budget
from subsentry.reading.document import Document, Preview, Unreadable
from subsentry.reading.formats.detect import Format, picture_suffix, sniff
from subsentry.reading.formats.layout import lay_out_file
from subsentry.reading.mail.documents import document_of, open_mail
from subsentry.reading.mail.forwards import Original, unwrap
from subsentry.reading.mail.outlook import is_msg, msg_to_mail
from subsentry.reading.markings import file_label


def open_file(data: bytes, name: str) -> list[Preview]:
    """Parse a file into at least one document, or raise `Unreadable`. `name` is a hint at the format."""
    limits.check_size(len(data))
    if suffix := picture_suffix(data):
        return [Preview.of(Document(data, suffix, name))]
    data = msg_to_mail(data) if is_msg(data, name) else data
    kind = sniff(data, name)
    if kind is Format.MAIL:
        return open_mail(data, name)
    layout = lay_out_file(data, kind, Budget())
    if not layout.rows:
        raise Unreadable(limits.TOO_LONG if layout.is_cut else _("It is empty."))
    whole = Original(layout.rows, label=file_label(layout.rows))
    original = whole if kind in (Format.PDF, Format.DOCX) else unwrap(whole)
    return [Preview.of(document_of(data, kind, name, original, layout))]


def read(data: bytes, name: str) -> list[Document]:
    """Open a file and lay out all of its documents."""
    return [preview.lay_out() for preview in open_file(data, name)]
