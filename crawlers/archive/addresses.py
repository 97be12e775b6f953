"""Under which key an address is archived."""

from crawlers.identity import digest
from crawlers.spider.addresses import host_of, normalised, target_of


def archive_key(url: str) -> str:
    """The same with or without "https", "www.", a fragment or tracking parameters."""
    address = normalised(url)
    return digest(host_of(address) + target_of(address) if address else url)
