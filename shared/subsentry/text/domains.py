"""Who owns an address or a host, by the Public Suffix List."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tldextract import TLDExtract

PERSONAL_DOMAINS = frozenset(
    {"126", "163", "aol", "gmail", "gmx", "googlemail", "hotmail", "icloud", "live", "me", "naver", "outlook"}
    | {"proton", "protonmail", "qq", "web", "yahoo"}
)


@lru_cache(maxsize=4096)
def domain_of(address: str | None) -> str:
    """Return the registrable domain of an address or a host: `acme.co.uk` for `bills@mail.acme.co.uk`."""
    host = (address or "").rpartition("@")[2].lower()
    # The list's own rule for an ending that it lacks, such as `.example`, is the last two labels.
    return _suffixes().extract_str(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:])


def brand_of(address: str | None) -> str:
    """Return `acme` for `bills@mail.acme.co.uk`, and nothing for a personal mailbox."""
    brand = domain_of(address).partition(".")[0]
    return "" if brand in PERSONAL_DOMAINS else brand


@cache
def _suffixes() -> "TLDExtract":
    """Load the bundled list. By default tldextract would download it."""
    from tldextract import TLDExtract  # slow to import

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
