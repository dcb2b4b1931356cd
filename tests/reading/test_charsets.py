import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subsentry.reading.charsets import decode
from subsentry.reading.headers import Headers

TEXTS = [
    ("您的会员将于下月自动续费，金额为25元。", "gbk"),
    ("您的訂閱將於下個月自動續訂，金額為390元。", "big5"),
    ("ご利用料金のお支払いが完了しました。", "shift_jis"),
    ("ご利用料金のお支払いが完了しました。", "euc_jp"),
    ("ご利用料金は980円です。", "iso2022_jp"),
    ("구독 결제가 완료되었습니다.", "euc_kr"),
    ("Ваша подписка продлена на месяц.", "cp1251"),
    ("Ваша подписка продлена на месяц.", "koi8-r"),
    ("Votre abonnement a été renouvelé : 9,99 €", "cp1252"),
    ("Gebühr für März: 9,99 €", "utf-8"),
]


@pytest.mark.parametrize("label", [None, "us-ascii", "utf-8", "iso-8859-1", "no-such-charset"])
@pytest.mark.parametrize(("text", "charset"), TEXTS)
def test_a_missing_or_wrong_label_does_no_harm(text, charset, label):
    assert decode(text.encode(charset), label) == text


@pytest.mark.parametrize(
    ("text", "charset", "label"),
    [
        ("朱镕基 €", "gb18030", "GB2312"),
        ("①㈱髙", "cp932", "Shift_JIS"),
        ("똠방", "cp949", "ks_c_5601-1987"),
        ("Płatność", "iso8859-2", "iso-8859-2"),
        ("1 × Plan, Þór", "cp1252", "iso-8859-1"),
        ("5 €", "utf-16", None),
    ],
)
def test_a_label_covers_what_its_senders_mean_by_it(text, charset, label):
    assert decode(text.encode(charset), label) == text


def test_windows_additions_to_jis_are_read():
    assert decode(b"\x1b$B-!1_\x1b(B", "iso-2022-jp") == "①円"


def test_one_broken_byte_does_not_spoil_utf8():
    assert decode("订阅已续费".encode() + b"\xff", "utf-8") == "订阅已续费\ufffd"


@given(st.binary(), st.sampled_from([None, "zlib", "punycode", "utf-7", "utf-16", "hz", "gbk", "\0"]))
def test_any_bytes_give_text_that_can_be_stored(data, label):
    text = decode(data, label)
    assert text.encode().decode() == text


def test_a_character_split_over_two_encoded_words_is_whole():
    halves = [base64.b64encode(half) for half in ("收据".encode()[:4], "收据".encode()[4:])]
    assert Headers.parse(b"Subject: =?utf-8?B?%s?=\n =?UTF-8?b?%s?= 1" % tuple(halves)).get("subject") == "收据 1"


def test_raw_bytes_in_a_header_take_the_charset_of_the_body():
    raw = "Subject: Płatność\nContent-Type: text/plain; charset=iso-8859-2\n\n".encode("iso8859-2")
    assert Headers.parse(raw).get("subject") == "Płatność"
