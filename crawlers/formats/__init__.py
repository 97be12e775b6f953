"""Bytes in, rows of plain text out."""

from crawlers.formats.document import AdvertisedFeed, Document, Row, UnreadableDocument
from crawlers.formats.html.reader import find_advertised_feeds, find_obstacle, is_bot_wall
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
