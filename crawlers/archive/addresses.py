"""Under which key an address is archived."""

from crawlers.addresses import host_of, normalised, target_of
from crawlers.digests import digest


def archive_key(url: str) -> str:
    """The same with or without "https", "www.", a fragment or tracking parameters."""
    address = normalised(url)
    return digest(host_of(address) + target_of(address) if address else url)
