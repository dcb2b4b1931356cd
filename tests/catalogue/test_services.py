import pytest

from subsentry.catalogue.services import _services, find_service, mentioned_in, service, services_at, store_link
from subsentry.reports.wording import CATEGORIES


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("NETFLIX.COM", "netflix"),
        ("Spotify Premium Family", "spotify"),
        ("iCloud+ 200 GB", "icloud-plus"),
        ("爱奇艺黄金VIP会员", "iqiyi"),
        ("Xbox Game Pass Ultimate", "xbox-game-pass-ultimate"),
        ("GitHub Copilot Pro", "github-copilot"),
        ("Netflx", None),
        ("Zoom Car Wash", None),
        ("Apple", None),
    ],
)
def test_a_name_matches_exactly_or_with_plan_words(name, id):
    assert find_service(name) == (id and service(id))


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("Hulu and GitHub Copilot", ["github-copilot", "hulu"]),
        ("Netflixの料金", ["netflix"]),
        ("Your Zoom subscription", ["zoom"]),
        ("Hi Max, zoom in on the canvas of the iPhone Pro Max plan", []),
    ],
)
def test_mentions_are_whole_names_and_not_everyday_words(text, ids):
    assert [each.id for each in mentioned_in(text)] == ids


def test_a_domain_stands_for_the_services_that_send_from_it():
    assert services_at("mailer.netflix.com") == [service("netflix")]
    assert service("apple-music") in services_at("email.apple.com")
    assert services_at("netflix.com.shop.example") == []


def test_links_follow_the_country_and_the_store():
    assert "amazon.de" in service("amazon-prime").link("DE")
    assert "amazon.com" in service("amazon-prime").link(None)
    assert "play.google.com" in store_link("Google Play")
    assert store_link("Stripe") is None


def test_every_name_finds_its_own_service_and_every_bundle_is_complete():
    for each in map(service, _services()):
        assert {find_service(name) for name in (each.name, *each.aliases)} == {each}
        assert all(map(service, each.includes))


def test_every_link_is_a_web_address_and_every_category_has_a_name():
    links = [each.cancel_url for each in _services().values() if each.cancel_url]
    assert links and all(link.startswith("https://") for link in links)
    assert {each.category for each in _services().values()} <= CATEGORIES.keys()
