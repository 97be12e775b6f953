"""Takes the text, title and own date from an archived document. See docs/reference/sources.md."""

from crawlers.archive.texts.documents import MAX_BYTES, DocumentText, Unreadable
from crawlers.archive.texts.reader import TextReader

__all__ = ["MAX_BYTES", "DocumentText", "TextReader", "Unreadable"]
