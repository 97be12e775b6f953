"""Bytes in, rows of plain text out."""

from crawlers.formats.document import AdvertisedFeed, Document, Row
from crawlers.formats.errors import UnreadableDocument
from crawlers.formats.html.obstacles import find_obstacle, is_bot_wall
from crawlers.formats.html.reader import find_advertised_feeds
from crawlers.formats.page import Element, Page
from crawlers.formats.readers import read

__all__ = [
    "AdvertisedFeed",
    "Document",
    "Element",
    "Page",
    "Row",
    "UnreadableDocument",
    "find_advertised_feeds",
    "find_obstacle",
    "is_bot_wall",
    "read",
]
