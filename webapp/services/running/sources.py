"""Fetches a source, be it on the network or the bundled example."""

from django.conf import settings

from crawlers import Document
from crawlers.fetching import Fetched, Limits
from crawlers.gathering import Sheet
from webapp.services.running import example, fetchers


def fetch(url: str, etag: str = "", last_modified: str = "") -> Fetched:
    if url == example.URL:
        return example.fetch()
    return fetchers.shared(settings.HOST_DELAY, Limits()).fetch(url, etag=etag, last_modified=last_modified)


def read(url: str) -> Document:
    return Sheet.of(fetch(url)).document
