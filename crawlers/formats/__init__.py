"""Bytes in, rows of plain text out."""

from crawlers.formats.document import AdvertisedFeed, Document, LeftOut, Row, UnreadableDocument
from crawlers.formats.html.frames import EmbeddedList, embedded_lists
from crawlers.formats.html.reader import advertised_feeds, is_bot_wall, obstacle, refuse_obstacle
from crawlers.formats.page import Element, Page
from crawlers.formats.readers import read

__all__ = [
    "AdvertisedFeed",
    "Document",
    "Element",
    "EmbeddedList",
    "LeftOut",
    "Page",
    "Row",
    "UnreadableDocument",
    "advertised_feeds",
    "embedded_lists",
    "is_bot_wall",
    "obstacle",
    "read",
    "refuse_obstacle",
]
