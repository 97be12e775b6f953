"""The lists in data as tables."""

from crawlers.formats import Document
from crawlers.suggestions.feed_tables import feed_tables
from crawlers.suggestions.tables import Table


def data_tables(document: Document) -> list[Table]:
    return feed_tables(document)
