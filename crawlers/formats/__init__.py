"""Bytes in, rows of plain text out."""

from crawlers.formats.errors import UnreadableDocument
from crawlers.formats.model import AdvertisedFeed, Document, Row
from crawlers.formats.obstacles import is_bot_wall, obstacle
from crawlers.formats.page import Element, Page
from crawlers.formats.reading import read
from crawlers.formats.web_page import advertised_feeds

__all__ = [
    "AdvertisedFeed",
    "Document",
    "Element",
    "Page",
    "Row",
    "UnreadableDocument",
    "advertised_feeds",
    "is_bot_wall",
    "obstacle",
    "read",
]
