import pytest

from subsentry.importers.importer import import_file
from subsentry.importers.statements.payees import payee_of
from subsentry.jobs.mail.ingest import readings_of
from subsentry.model import Settings
from subsentry.reading.document import Unreadable
from tests.builders import mail, pdf
from tests.statements import everyday, monthly, statement

OFX = """OFXHEADER:100
DATA:OFXSGML

<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>CAD<BANKACCTFROM><ACCTID>1</BANKACCTFROM><BANKTRANLIST>
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260215120000[-5:EST]<TRNAMT>-9.99<NAME>R&amp;B RADIO</STMTTRN>
<STMTTRN><TRNTYPE>CREDIT<DTPOSTED>20260216<TRNAMT>100.00<NAME>PAYROLL</STMTTRN>
</BANKTRANLIST></STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>"""
ENTRY = """<Ntry><Amt Ccy="EUR">9.99</Amt><CdtDbtInd>{}</CdtDbtInd><Sts>{}</Sts><BookgDt><Dt>2026-02-15</Dt></BookgDt>
<NtryDtls><TxDtls><RltdPties><Cdtr><Nm>Tonwelle GmbH</Nm></Cdtr></RltdPties></TxDtls></NtryDtls></Ntry>"""
CAMT = f"""<?xml version="1.0"?><Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt>
{ENTRY.format("DBIT", "BOOK")}{ENTRY.format("CRDT", "BOOK")}{ENTRY.format("DBIT", "PDNG")}
</Stmt></BkToCstmrStmt></Document>"""


def payments(text, name="export.csv", **settings):
    export = import_file(text.encode(), name, Settings(**settings))
    return [f"{each.day} {each.amount} {each.currency} {each.text}" for each in export.payments]


@pytest.mark.parametrize(
    ("text", "payment"),
    [
        ("Date,Details,Paid out,Paid in\n15/02/2026,ACME,£9.99,\n16/02/2026,WAGES,,£900.00", "GBP ACME"),
        ("Post Date,Transaction Date,Description,Amount\n02/17/2026,02/15/2026,ACME,-9.99", "None ACME"),
        ("Date,Description,CAD$\n2/15/2026,ACME,-9.99\n2/16/2026,PAYROLL,900.00", "CAD ACME"),
        ("Konto;1\n\nBuchungstag;Empfänger;Betrag (€)\n15.02.26;Acme;-9,99\n16.02.26;Gehalt;1.900,00", "EUR Acme"),
        ("Datum;Naam;Af Bij;Bedrag (EUR)\n20260215;Acme;Af;9,99\n20260216;Baas;Bij;900,00", "EUR Acme"),
        ("Bokföringsdag;Transaktionsdag;Beskrivning;Belopp\n2026-02-17;2026-02-15;Acme;-9,99", "None Acme"),
        ("Data;Descrizione;Fase;Importo\n15/02/2026;Acme;OK;-9,99\n16/02/2026;Bar;IN SOSPESO;-2,00", "None Acme"),
        (
            "交易时间,交易对方,收/支,金额\n2026-02-15 10:00,青竹,支出,9.99\n2026-02-16 10:00,公司,收入,900",
            "CNY 青竹",
        ),
        ("Fecha;Movimiento;Detalle;Importe\n15/02/2026;Acme;;-9,99\n16/02/2026;Nómina;Sur;900", "None Acme"),
        ("15/02/2026,-9.99,ACME,890.01\n14/02/2026,+900.00,SALARY,900.00", "None ACME"),
    ],
)
def test_columns_are_told_by_title_and_content(text, payment):
    assert payments(text) == [f"2026-02-15 9.99 {payment}"]


def test_ofx_and_camt_give_their_completed_outgoing_payments():
    assert payments(OFX, "a.qfx") == ["2026-02-15 9.99 CAD R&B RADIO"]
    assert payments(CAMT, "a.xml") == ["2026-02-15 9.99 EUR Tonwelle GmbH"]


def test_an_unclear_date_order_names_the_setting_that_settles_it():
    text = "Date,Description,Amount\n03/04/2026,ACME,-9.99"
    with pytest.raises(Unreadable, match="settings dates dmy"):
        payments(text)
    assert payments(text, day_first=True)[0].startswith("2026-04-03")
    assert payments(text, timezone="America/Chicago")[0].startswith("2026-03-04")


def test_an_unclear_sign_names_the_setting_that_settles_it():
    text = "Date,Description,Amount\n2026-03-04,ACME,-9.99\n2026-03-05,OTHER,5.00"
    with pytest.raises(Unreadable, match="settings spending negative"):
        payments(text)
    assert payments(text, spending_is_negative=False) == ["2026-03-05 5.00 None OTHER"]


@pytest.mark.parametrize(
    ("text", "name", "via"),
    [
        ("PAYPAL *MIDJOURNEY 4029357733", "Midjourney", "PayPal"),
        ("SPOTIFY P43C314821", "Spotify", None),
        ("APPLE.COM/BILL 866-712-7753 CA", "", "Apple"),
        ("RECURRING PAYMENT AUTHORIZED ON 02/14 NETFLIX.COM", "Netflix", None),
        ("カ)ソライロ", "ソライロ", None),
        ("PAWSURE NORTH VANCOUVER BC", "Pawsure", None),
        ("External Withdrawal - PAWSURE - INS", "Pawsure", None),
        ("SQ *KETTLE CORNER", "Kettle Corner", None),
        ("PRLV SEPA TONWELLE SAS ECH/150226", "Tonwelle", None),
        ("ELECTRONIC WITHDRAWAL IRONBARK FITNESS", "Ironbark Fitness", None),
    ],
)
def test_a_descriptor_becomes_a_payee(text, name, via):
    assert payee_of((text,))[:2] == (name, via)


def test_a_printed_statement_says_what_to_export():
    lines = ["Account statement", *(f"0{n}/02/2026 NETFLIX.COM monthly subscription 9.99" for n in range(1, 8))]
    [reading] = readings_of(pdf(lines), "statement.pdf", Settings())
    assert not reading.findings and "CSV, Excel, OFX or CAMT.053" in str(reading.problems[0])


@pytest.mark.parametrize(("sender", "is_read"), [("me@gmail.com", True), ("offers@stranger.example", False)])
def test_an_attached_statement_counts_only_from_a_person(sender, is_read):
    attachment = ("export.csv", "text/csv", statement(monthly("NETFLIX.COM", "9.99", "2026-01-15", 2)))
    [reading] = readings_of(mail("Here it is", sender=sender, attachments=[attachment]), "a.eml", Settings())
    assert (reading.export is not None) is is_read


def test_a_line_with_no_readable_amount_is_named_and_the_rest_is_read(run, tmp_path):
    (tmp_path / "a.csv").write_bytes(
        statement(monthly("NETFLIX.COM", "9.99", "2025-09-15", 6)).replace(b"-9.99", b"#REF!", 1)
    )
    result = run("scan", "a.csv", status=1)
    assert "Line 2: “#REF!” is not an amount." in result.stderr and "Netflix" in result.stdout


@pytest.mark.parametrize(
    "saved", [{"delimiter": ";", "day_format": "%d.%m.%Y"}, {"delimiter": "\t", "day_format": "%m/%d/%y"}]
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_statement_saved_by_a_spreadsheet_reads_the_same(saved, encoding):
    again = statement(everyday(), **saved).decode().replace("\n", "\r\n").encode(encoding)
    first, second = (import_file(data, "a.csv", Settings()) for data in (statement(everyday()), again))
    assert first.payments == second.payments and len(first.payments) > 100


def test_half_width_kana_is_read_in_japan():
    text = "日付,内容,お支払金額\n" + "".join(f"2026/01/{n:02},JCBﾃﾞﾋﾞｯﾄ ｿﾗｲﾛ ﾄﾞｳｶﾞ {n},990\n" for n in range(1, 29))
    export = import_file(text.encode("cp932"), "a.csv", Settings(timezone="Asia/Tokyo"))
    assert payee_of(export.payments[0].texts).name == "ソライロ ドウガ"
