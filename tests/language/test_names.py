import pytest

from subsentry.language.names import vendor_key, without_legal_form


@pytest.mark.parametrize(
    "names",
    [
        ("Netflix, Inc.", "NETFLIX.COM", "Netflix®"),
        ("Café Müller GmbH & Co. KG", "cafe-muller"),
        ("株式会社ドワンゴ", "ドワンゴ(株)", "ﾄﾞﾜﾝｺﾞ"),
        ("Acme Co.,Ltd.", "Acme Pty Ltd", "Acme S.à r.l."),
    ],
)
def test_spellings_of_one_vendor_share_a_key(names):
    assert len(set(map(vendor_key, names))) == 1


@pytest.mark.parametrize("name", ["Day Spa", "Cisco", "Limited", "株式会社"])
def test_what_only_looks_like_a_legal_form_stays(name):
    assert without_legal_form(name) == name


@pytest.mark.parametrize("name", ["!!!", "🎵", " ", ".com", "Inc."])
def test_a_key_is_never_empty(name):
    assert vendor_key(name)
