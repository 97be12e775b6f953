"""Fetches documents. Every request goes through here, and obeys the guard, the limits, robots.txt and the delays."""

from crawlers.sources.address import clean_address, with_credentials_of, without_credentials
from crawlers.sources.client import NO_VALIDATORS, Validators
from crawlers.sources.errors import FetchError
from crawlers.sources.fetcher import Fetched, Fetcher
from crawlers.sources.politeness import MemoryHostStore
from crawlers.sources.session import Session
from crawlers.sources.source import Source
from crawlers.sources.transport import Payload

__all__ = [
    "NO_VALIDATORS",
    "FetchError",
    "Fetched",
    "Fetcher",
    "MemoryHostStore",
    "Payload",
    "Session",
    "Source",
    "Validators",
    "clean_address",
    "with_credentials_of",
    "without_credentials",
]
