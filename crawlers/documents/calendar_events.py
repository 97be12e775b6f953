"""An iCalendar file to a document, with a row for each event or occurrence."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from icalendar.prop import vDuration

from crawlers.documents import limits
from crawlers.documents.calendar_lines import Component, damaged_calendar, parse_calendars
from crawlers.documents.calendar_times import Clock, like, on_clock_of
from crawlers.documents.html_text import guessed_text
from crawlers.documents.links import absolute
from crawlers.documents.model import Document, Row
from crawlers.documents.parts import listed
from crawlers.documents.records import fields_of, in_field_order, moment_parts
from crawlers.documents.recurrence import occurrences, parse_rule
from crawlers.documents.text import plain_line, plain_lines

LOOK_BACK, LOOK_AHEAD = timedelta(days=31), timedelta(days=366)
_DAY = timedelta(days=1)


def read_calendar(text: str, url: str, fetched_at: datetime) -> Document:
    if text.count("\nBEGIN:VEVENT") > limits.MAX_ROWS:
        raise limits.too_many_events()
    if max(map(text.count, "\r\n")) > limits.MAX_CALENDAR_LINES:
        raise limits.calendar_past_limit(f"more than {limits.MAX_CALENDAR_LINES:,} lines")
    calendars = parse_calendars(text)
    steps = limits.Allowance(limits.MAX_RECURRENCE_STEPS, limits.too_many_steps())
    size = limits.Allowance(limits.MAX_RECORD_TEXT, limits.too_much_event_text())
    rows: list[Row] = []
    for calendar in calendars:
        for row in _Events(calendar, url, fetched_at.date(), steps).rows():
            size.spend(sum(map(len, [*row.parts.values(), row.guid or ""])))
            rows.append(row)
            if len(rows) > limits.MAX_ROWS:
                raise limits.too_many_events()
    rows.sort(key=lambda row: (row.parts.get("date", ""), row.parts.get("time", "")))
    title = plain_line(calendars[0].value("X-WR-CALNAME") or calendars[0].value("NAME"))
    return Document(rows, url, fetched_at, title, fields=fields_of(rows))


class _Events:
    def __init__(self, calendar: Component, url: str, today: date, steps: limits.Allowance) -> None:
        self._calendar, self._url, self._steps = calendar, url, steps
        self._clock = Clock(calendar)
        self._first = datetime.combine(today - LOOK_BACK, time.min)
        self._last = datetime.combine(today + LOOK_AHEAD, time.max)

    def rows(self) -> Iterator[Row]:
        by_uid: dict[str | int, list[Component]] = {}
        for number, event in enumerate(self._calendar.children):
            if event.name == "VEVENT":
                by_uid.setdefault(event.value("UID") or number, []).append(event)
        for events in by_uid.values():
            try:
                yield from self._series(events)
            except (ValueError, OverflowError, LookupError):
                title = plain_line(events[0].value("SUMMARY"))[:80]
                raise damaged_calendar(f"the dates of the event “{title}” cannot be read") from None

    def _series(self, events: list[Component]) -> Iterator[Row]:
        """Events with one UID: as a rule one event, and those that each replace one of its occurrences."""
        masters = [event for event in events if not event.all("RECURRENCE-ID")]
        start = self._moment(masters[0], "DTSTART") if masters else None
        changes: dict[datetime, Component] = {}
        for event in sorted(events, key=lambda event: event.value("SEQUENCE").zfill(10)):
            if original := self._moment(event, "RECURRENCE-ID"):
                changes[_slot(start or original, original)] = event
        for master in masters:
            yield from self._occurrences(master, changes)
        inherited = _details(masters[0], self._url) if masters else Row({})
        for slot, event in changes.items():
            moved = self._moment(event, "DTSTART") or like(start or slot, slot)
            own = _details(event, self._url)
            row = own if "title" in own.parts else replace(inherited, parts=inherited.parts | own.parts, guid=own.guid)
            yield _dated(row, moved, self._length(event, moved), slot)

    def _occurrences(self, event: Component, changes: dict[datetime, Component]) -> Iterator[Row]:
        row, start = _details(event, self._url), self._moment(event, "DTSTART")
        if start is None:
            yield row
            return
        length = self._length(event, start)
        repeats = bool(event.all("RRULE") or event.all("RDATE"))
        for slot in self._slots(event, start) if repeats else [on_clock_of(start, start)]:
            if slot not in changes:
                yield _dated(row, like(start, slot), length, slot if repeats else None)

    def _slots(self, event: Component, start: date) -> list[datetime]:
        origin = on_clock_of(start, start)
        slots = {origin, *(_slot(start, moment) for moment in self._moments(event, "RDATE"))}
        for found in event.all("RRULE"):
            rule = parse_rule(found.value, origin)
            last = min(self._last, self._until(start, rule.parts.get("UNTIL")))
            slots.update(occurrences(rule, self._first, last, self._steps))
        slots -= {_slot(start, moment) for moment in self._moments(event, "EXDATE")}
        return sorted(slot for slot in slots if self._first <= slot <= self._last)

    def _until(self, start: date, written: str | None) -> datetime:
        if not written or written[:4] > str(self._last.year + 1):
            return self._last
        until = self._clock.moment(written, start.tzinfo if isinstance(start, datetime) else None)
        return on_clock_of(start, until) if isinstance(until, datetime) else datetime.combine(until, time.max)

    def _length(self, event: Component, start: date) -> timedelta:
        """On the event's own clock."""
        if end := self._moment(event, "DTEND"):
            return on_clock_of(start, end) - on_clock_of(start, start)
        length: timedelta = vDuration.from_ical(event.value("DURATION") or "PT0S")  # type: ignore[no-untyped-call]
        if isinstance(start, datetime) and start.tzinfo and length % _DAY:
            # Hours are exact, also when the clocks change.
            return on_clock_of(start, start.astimezone(UTC) + length) - on_clock_of(start, start)
        return length

    def _moments(self, event: Component, name: str) -> list[date]:
        return [moment for found in event.all(name) for moment in self._clock.moments(found)]

    def _moment(self, event: Component, name: str) -> date | None:
        return next(iter(self._moments(event, name)), None)


def _slot(start: date, moment: date) -> datetime:
    """The occurrence that a moment names, even if only one of the two has a time."""
    if isinstance(start, datetime) and isinstance(moment, datetime):
        return on_clock_of(start, moment)
    return datetime.combine(moment, on_clock_of(start, start).time())


def _dated(row: Row, start: date, length: timedelta, slot: datetime | None) -> Row:
    if not isinstance(start, datetime):
        length -= _DAY  # An all-day event's end is the day after its last.
    end = moment_parts(start + length, "end ") if length > timedelta() else {}
    guid = f"{row.guid}/{slot.isoformat()}" if row.guid and slot else row.guid
    return replace(row, parts=in_field_order(row.parts | moment_parts(start) | end), guid=guid)


def _details(event: Component, base: str) -> Row:
    parts = {
        "title": guessed_text(event.value("SUMMARY")),
        "location": listed(_lines(event.value("LOCATION")).split("\n")),
        "organizer": listed([plain_line(found.parameters.get("CN", "")) for found in event.all("ORGANIZER")]),
        "status": plain_line(event.value("STATUS")).lower(),
        "categories": listed(
            [plain_line(name) for found in event.all("CATEGORIES") for name in found.value.split(",")]
        ),
        "description": _lines(event.value("DESCRIPTION")),
    }
    attached = [found for found in event.all("ATTACH") if found.parameters.get("FMTTYPE", "").startswith("image/")]
    pictures = (found.value for found in event.all("IMAGE") + attached if "ENCODING" not in found.parameters)
    return Row(
        in_field_order(parts),
        link=absolute(event.value("URL"), base),
        guid=plain_line(event.value("UID")) or None,
        image=absolute(next(pictures, None), base),
    )


def _lines(text: str) -> str:
    """Plain text by the standard, but HTML from some calendars."""
    return guessed_text(text.replace("\n", "<br>")) if "<" in text or "&" in text else plain_lines(text)
