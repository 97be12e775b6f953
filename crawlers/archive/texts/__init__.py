"""Takes the text, title and own date from an archived document. See docs/reference/sources.md."""

from crawlers.archive.texts.limits import MAX_BYTES
from crawlers.archive.texts.model import Reading, Unreadable
from crawlers.archive.texts.reader import TextReader

__all__ = ["MAX_BYTES", "Reading", "TextReader", "Unreadable"]
