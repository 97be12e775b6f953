"""Fetches a source, be it on the network or the bundled example."""

from django.conf import settings

from crawlers import Document
from crawlers.gathering.gatherer import Gatherer
from crawlers.sources import Fetched, Limits
from webapp.database import release_connection
from webapp.services.sources import example, fetchers


def fetch(url: str, etag: str = "", last_modified: str = "", validators_from: str = "") -> Fetched:
    if url == example.URL:
        return example.fetch()
    release_connection()
    fetcher = fetchers.shared(settings.HOST_DELAY, Limits())
    return fetcher.fetch(url, etag=etag, last_modified=last_modified, validators_from=validators_from)


def read(url: str, source: str = "") -> Document:
    """Fetch and read a page, with the user name and password of `source` if it is at the same origin."""
    return Gatherer(fetch, source).read(url)
