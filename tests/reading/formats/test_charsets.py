import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.reading import read
from subsentry.reading.formats.charsets import decode

TEXTS = [
    ("名称,价格\n您的会员将于下月自动续费，金额为25元。", "gb18030"),
    ("ネットフリックス,月額,990円", "cp932"),
    ("구독 결제가 완료되었습니다.", "cp949"),
    ("Votre abonnement a été renouvelé : 9,99 €", "cp1252"),
    ("Name,Price\nNetflix,£9.99", "cp1252"),
    ("Lähettäjä: Jo <jo@example.org>\nPäivämäärä: 26. lokakuuta", "cp1252"),
]


@pytest.mark.parametrize(("text", "legacy"), TEXTS)
def test_a_loose_file_reads_alike_in_every_charset_that_it_is_saved_in(text, legacy):
    assert {decode(text.encode(charset)) for charset in (legacy, "utf-8", "utf-8-sig", "utf-16")} == {text}


@pytest.mark.parametrize(
    ("text", "charset", "label"),
    [
        ("朱镕基 €", "gb18030", "GB2312"),
        ("髙橋", "cp932", "Shift_JIS"),
        ("980円", "iso2022_jp", "iso-2022-jp"),
        ("똠방", "cp949", "ks_c_5601-1987"),
        ("Płatność", "iso8859-2", "iso-8859-2"),
        ("5 €", "cp1252", "iso-8859-1"),
    ],
)
def test_a_mails_label_covers_what_its_senders_mean_by_it(text, charset, label):
    head = f"From: a@b.example\nContent-Type: text/plain; charset={label}\n\n"
    assert read(head.encode() + text.encode(charset), "a.eml")[0].rows == ((text,),)


@given(st.binary())
def test_any_bytes_give_text_that_can_be_stored(data):
    text = decode(data)
    assert text.encode().decode() == text
