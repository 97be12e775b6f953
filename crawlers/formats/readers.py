"""The table of formats, and `read`, which gives a document to the first reader that knows it.

A new format is one module with a function like those below, and one line in `READERS`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from crawlers.formats.calendar import read_calendar
from crawlers.formats.data.delimited import read_delimited
from crawlers.formats.data.json_reader import read_json
from crawlers.formats.data.workbooks import read_workbook
from crawlers.formats.data.xml_reader import read_xml
from crawlers.formats.document import Document, UnreadableDocument
from crawlers.formats.feed.json_feed import read_json_feed
from crawlers.formats.feed.xml_feed import read_xml_feed
from crawlers.formats.html.reader import read_html
from crawlers.formats.raw import RawDocument


@dataclass(frozen=True, slots=True)
class FormatReader:
    # What a person calls such a document, with its article.
    name: str
    # Gives None for a document of another format, and raises `UnreadableDocument` for a damaged one of its own.
    read: Callable[[RawDocument], Document | None]
    # Words in the media types under which servers send it. They never choose the reader: see `may_have_rows`.
    media_words: tuple[str, ...] = ()


# They are asked in this order. Feeds, calendars and pages are also found behind junk, so a format whose documents may
# quote one of those goes above them.
READERS = [
    FormatReader("a feed", read_json_feed, ("json",)),
    FormatReader("data", read_json, ("json",)),
    FormatReader("a table", read_workbook, ("spreadsheet", "excel")),
    FormatReader("a feed", read_xml_feed, ("xml", "rss")),
    FormatReader("data", read_xml, ("xml",)),
    FormatReader("a calendar", read_calendar, ("calendar",)),
    FormatReader("a table", read_delimited, ("csv", "separated")),
    FormatReader("a web page", read_html, ("html",)),
]

_WORDS_OF_UNKNOWN_TYPES = ("octet-stream", "unknown", "no-type")


def read(data: bytes, url: str, content_type: str | None = None, fetched_at: datetime | None = None) -> Document:
    """Turn the bytes of a feed, a calendar, data or a page into plain text, or raise `UnreadableDocument`.

    `url` is the address after redirects, against which links are resolved. Of `content_type`, the charset counts, and
    whether it names CSV, which has no signature of its own.
    """
    raw = RawDocument(data, url, content_type, fetched_at or datetime.now(UTC))
    for reader in READERS:
        document = reader.read(raw)
        if document is not None:
            return document
    if raw.is_blank:
        raise UnreadableDocument("The document is empty: check the address, or try again later.")
    *names, last_name = dict.fromkeys(reader.name for reader in READERS)
    raise UnreadableDocument(f"This is not {', '.join(names)} or {last_name}: check the address.")


def may_have_rows(media_type: str) -> bool:
    """Tell whether a file of this type is worth reading, where nothing else says that it is a source."""
    words = [word for reader in READERS for word in reader.media_words]
    return not media_type or any(word in media_type for word in (*words, *_WORDS_OF_UNKNOWN_TYPES))
