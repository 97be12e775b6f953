"""Many sources in one file: OPML, CSV or plain addresses. docs/reference/definitions.md has the formats."""

from crawlers.source_lists.model import Line, Source, Unusable
from crawlers.source_lists.reading import MAX_BYTES, is_definition, read_list

__all__ = ["MAX_BYTES", "Line", "Source", "Unusable", "is_definition", "read_list"]
