"""The keys that must stay out of all that is published about a crawler."""

from crawlers.source_keys import SourceKeys
from webapp.models import Crawler


def addresses_of(crawler: Crawler) -> list[str]:
    """Those it had before count too, since old records hold their keys, which may still be valid."""
    former = crawler.former_addresses.all()
    return [url for url in (crawler.url, crawler.moved_to, *(address.url for address in former)) if url]


def keys_of(crawler: Crawler) -> SourceKeys:
    return SourceKeys(*addresses_of(crawler))
