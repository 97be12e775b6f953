import re
from datetime import UTC, datetime

from w3lib.encoding import html_to_unicode

from crawlers.formats.decoding import decode_feed, decode_markup
from crawlers.formats.document import Document
from crawlers.formats.feed.json_feed import read_json_feed
from crawlers.formats.feed.xml_feed import read_xml_feed
from crawlers.formats.html.reader import read_page
from crawlers.formats.kinds import Kind, kind_and_start
from crawlers.formats.xml_tree import parse_xml

_FOLD = re.compile(rb"(?:\r\r?\n|\r|\n)[ \t]")


def read(data: bytes, url: str, content_type: str | None = None, fetched_at: datetime | None = None) -> Document:
    """Turns the bytes of a feed, a calendar or a page into plain text, or raises `UnreadableDocument`.

    `url` is the address after redirects, against which links are resolved. Of `content_type`, only the charset counts.
    """
    fetched_at = fetched_at or datetime.now(UTC)
    markup = decode_markup(data, content_type)
    kind, start = kind_and_start(markup)
    if kind is Kind.PAGE:
        _, text = html_to_unicode(content_type, data)
        return read_page(text, url, fetched_at)
    if kind is Kind.CALENDAR:
        from crawlers.formats.calendar.reader import read_calendar  # Its libraries are slow to load.

        # A fold may split a character, so the lines are joined before they are decoded.
        return read_calendar(decode_feed(_FOLD.sub(b"", data), content_type), url, fetched_at)
    text = decode_feed(data, content_type, prolog=markup[:start])
    _, start = kind_and_start(text)
    if kind is Kind.JSON_FEED:
        return read_json_feed(text, start, url, fetched_at)
    return read_xml_feed(parse_xml(text, start), url, fetched_at)
