import pytest

from subsentry.text.domains import domain_of
from subsentry.text.names import vendor_key, without_legal_form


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


@pytest.mark.parametrize(
    ("address", "domain"),
    [
        ("facturation@velotour.asso.fr", "velotour.asso.fr"),
        ("bills@mail.acme.co.uk", "acme.co.uk"),
        ("a@shop.myshopify.com", "shop.myshopify.com"),
        ("a@mail.acme.example", "acme.example"),
    ],
)
def test_the_registrable_domain_follows_the_public_suffix_list(address, domain):
    assert domain_of(address) == domain
