"""Small mails, PDFs and Word documents for tests."""

import zipfile
from email.message import EmailMessage
from io import BytesIO
from xml.sax.saxutils import escape

from subsentry.extraction.extractor import Reason
from subsentry.extraction.rules.extractor import RuleExtractor
from subsentry.extraction.screening import screen
from subsentry.extraction.validator import validate
from subsentry.reading import Preview
from subsentry.reading.sources.containers import contents

WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def mail(text="Total: $9.99", *, html=None, attachments=(), **headers):
    """`attachments` are (name, MIME type, bytes). `reply_to="…"` sets a header, and `date=None` leaves one out."""
    message = EmailMessage()
    defaults = {"sender": "Acme <billing@acme.example>", "subject": "Your receipt"}
    for name, value in (defaults | {"date": "Wed, 04 Mar 2026 10:00:00 +0000"} | headers).items():
        if value is not None:
            message["From" if name == "sender" else name.replace("_", "-")] = value
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    for name, kind, data in attachments:
        maintype, subtype = kind.split("/")
        encoding = "8bit" if maintype == "message" else "base64"
        message.add_attachment(data, maintype, subtype, filename=name, cte=encoding)
    return message.as_bytes()


def pdf(*pages, trailer=""):
    """Each page is a list of rows; a row is a string or a tuple of cells. Cells are drawn column by column."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica"]
    objects[2] += "/Encoding/WinAnsiEncoding>>"
    for rows in pages:
        drawing = _drawing(rows)
        objects.append(f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream")
        resources = "/MediaBox[0 0 900 842]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects)} 0 R>>")
    kids = " ".join(f"{5 + 2 * page} 0 R" for page in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"

    text, index = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    text += f"xref\n0 {size}\n{index}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(text)}\n%%EOF\n"
    return text.encode("cp1252")


def locked_pdf():
    """Its keys fit no password, the empty one included."""
    keys = f"/O<{'11' * 32}>/U<{'22' * 32}>"
    return pdf(["Secret"], trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4{keys}>>/ID[<33><33>]")


def _drawing(rows):
    cells = [(x, y, cell) for y, row in enumerate(rows) for x, cell in enumerate(_cells(row))]
    escapes = str.maketrans({"\\": r"\\", "(": r"\(", ")": r"\)"})
    return "\n".join(
        f"BT /F 10 Tf {40 + 200 * x} {800 - 14 * y} Td ({cell.translate(escapes)}) Tj ET"
        for x, y, cell in sorted(cells)
    )


def docx(*rows, xml=""):
    """A string is a paragraph and a tuple is a table row. `xml` is added to the body as it is."""
    body = "".join(_paragraph(row) if isinstance(row, str) else _table(row) for row in rows)
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        document = f'<w:document xmlns:w="{WORD_NAMESPACE}"><w:body>{body}{xml}</w:body></w:document>'
        archive.writestr("word/document.xml", document)
    return file.getvalue()


def _paragraph(text):
    return f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>"


def _table(row):
    cells = "".join(f"<w:tc>{_paragraph(cell)}</w:tc>" for cell in row)
    return f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"


def _cells(row):
    return (row,) if isinstance(row, str) else row


def contents_of(data, name):
    return contents(name, BytesIO(data))


def extract(document, home_currency=None):
    """The findings of a document that is laid out already."""
    passes = not document.own and screen(Preview.of(document)) is None
    findings = RuleExtractor(home_currency).extract(document).findings if passes else ()
    return list(filter(None, map(validate, findings)))


def looks_like_billing(document, extra_words=()):
    return screen(Preview.of(document), extra_words) is not Reason.NOT_BILLING
