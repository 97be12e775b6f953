"""Small calendars, and what is read from them."""

from datetime import UTC, datetime

from crawlers.formats import read

URL = "https://example.org/agenda/feed"
NOW = datetime(2027, 3, 1, tzinfo=UTC)
WEEKLY = "UID:q SUMMARY:Quiz DTSTART;TZID=Europe/Amsterdam:20270319T200000 RRULE:FREQ=WEEKLY"


def calendar(*events: str, head: str = "") -> bytes:
    """A space ends a line, and a tilde stands for a space."""
    body = " ".join(f"BEGIN:VEVENT {event} END:VEVENT" for event in events)
    return "\r\n".join(f"BEGIN:VCALENDAR {head} {body} END:VCALENDAR".split()).replace("~", " ").encode()


def rows_in(*events, head="", now=NOW):
    return read(calendar(*events, head=head), URL, fetched_at=now).rows


def when(row):
    """Its dates and times, each time with its offset."""
    names = [name for name in ("date", "time", "end date", "end time") if name in row.parts]
    return " ".join(row.parts[name].removesuffix("Z") + row.offsets.get(name, "") for name in names)


def moments(*events, head=""):
    return [when(row) for row in rows_in(*events, head=head)]
