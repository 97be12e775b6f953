"""The only door to the network: guard, limits, robots.txt and politeness."""

from crawlers.fetching.address import clean_address, with_credentials_of, without_credentials
from crawlers.fetching.errors import FetchError
from crawlers.fetching.fetcher import Fetched, Fetcher
from crawlers.fetching.hosts import HostBook, MemoryHostBook
from crawlers.fetching.limits import Limits

__all__ = [
    "FetchError",
    "Fetched",
    "Fetcher",
    "HostBook",
    "Limits",
    "MemoryHostBook",
    "clean_address",
    "with_credentials_of",
    "without_credentials",
]
