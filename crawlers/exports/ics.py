"""The iCalendar export (RFC 5545), written event by event. Times are in UTC, so it needs no time zone rules."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from urllib.parse import quote

from crawlers.exports.events import EventSpan, spans_of
from crawlers.exports.records import (
    Export,
    ExportedRecord,
    categories_of,
    description_of,
    place_of,
    timestamp,
    title_of,
)
from crawlers.exports.status import status_of

LINE_BYTES = 75

_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f]")
_SPECIAL = re.compile(r"[\\;,]")


def write_ics(export: Export) -> Iterator[bytes]:
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Fieldmark//Records//EN"]
    if export.name:
        lines += [f"NAME:{_text(export.name)}", f"X-WR-CALNAME:{_text(export.name)}"]
    if export.cursor is not None:
        lines.append(f"X-FIELDMARK-CURSOR:{export.cursor}")
    yield b"".join(map(_folded, lines))
    for record in export.records:
        spans = spans_of(record)
        if record.left_because:
            yield b"".join(map(_folded, _leaving(record)))
        elif spans:
            yield b"".join(map(_folded, _event(record, *spans)))
    yield _folded("END:VCALENDAR")


def _event(record: ExportedRecord, span: EventSpan, *later: EventSpan) -> Iterator[str]:
    yield "BEGIN:VEVENT"
    yield f"UID:{record.id}@fieldmark"
    # In a calendar without a METHOD, DTSTAMP is when the event was last revised.
    yield _when("DTSTAMP", record.updated)
    yield f"SEQUENCE:{record.change}"
    yield _when("DTSTART", span.start)
    if span.end:
        yield _when("DTEND", span.end)
    if later:
        # Some calendars show only the dates that are listed here, so the first is among them.
        yield from (_when("RDATE", one.start) for one in (span, *later) if type(one.start) is type(span.start))
    yield f"STATUS:{status_of(record, span)}"
    texts = {
        "SUMMARY": title_of(record),
        "LOCATION": place_of(record),
        "DESCRIPTION": "\n".join(description_of(record)),
    }
    yield from (f"{name}:{_text(text)}" for name, text in texts.items() if text)
    categories = dict.fromkeys(filter(None, [record.crawler, *(text for _, text in categories_of(record))]))
    if categories:
        yield "CATEGORIES:" + ",".join(map(_text, categories))
    if record.web_link:
        yield "URL:" + quote(record.web_link, safe="%:/?#[]@!$&'()*+,;=", errors="replace")
    yield "END:VEVENT"


def _leaving(record: ExportedRecord) -> Iterator[str]:
    """Tell programs that a record has left a collection. An event would have to be cancelled, which it may not be."""
    yield "BEGIN:X-FIELDMARK-WITHDRAWN"
    yield f"UID:{record.id}@fieldmark"
    yield f"X-FIELDMARK-LEFT-BECAUSE:{record.left_because}"
    if record.merged_into:
        yield f"X-FIELDMARK-MERGED-INTO:{record.merged_into}@fieldmark"
    yield "END:X-FIELDMARK-WITHDRAWN"


def _when(name: str, moment: date) -> str:
    if isinstance(moment, datetime):
        return f"{name}:{re.sub('[-:]', '', timestamp(moment))}"
    return f"{name};VALUE=DATE:{moment.isoformat().replace('-', '')}"


def _text(text: str) -> str:
    return _CONTROL.sub("", _LINE_BREAK.sub(r"\\n", _SPECIAL.sub(r"\\\g<0>", text)))


def _folded(line: str) -> bytes:
    """Encode a line, and fold it into as many as the limit on their length requires."""
    data = line.encode(errors="replace")
    pieces = []
    start = 0
    end = LINE_BYTES
    while end < len(data):
        # Never within a character.
        while data[end] & 0xC0 == 0x80:
            end -= 1
        pieces.append(data[start:end])
        start = end
        end += LINE_BYTES - len(" ")
    return b"\r\n ".join([*pieces, data[start:]]) + b"\r\n"
