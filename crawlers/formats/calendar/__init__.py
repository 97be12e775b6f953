"""The reader of iCalendar files, which gives a row for each event or occurrence."""

import re
from dataclasses import replace

from crawlers.formats.document import Document
from crawlers.formats.raw import RawDocument, Signature

_FOLD = re.compile(rb"(?:\r\r?\n|\r|\n)[ \t]")


def read_calendar(raw: RawDocument) -> Document | None:
    if raw.signature is not Signature.CALENDAR:
        return None
    from crawlers.formats.calendar.events import read_events  # Its libraries are slow to load.

    # A fold may split a character, so the lines are joined before they are decoded.
    unfolded = replace(raw, data=_FOLD.sub(b"", raw.data))
    return read_events(unfolded.text, raw.url, raw.fetched_at)
