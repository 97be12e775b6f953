"""Turns a calendar's events into rows, one for each event or occurrence."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from icalendar import Component

from crawlers.formats import limits
from crawlers.formats.calendar.parsing import DATE_PROPERTIES, first_value, parameter, parse_calendars, properties
from crawlers.formats.calendar.series import DATE_ERRORS, Event, EventInstance, EventSeries, original_start
from crawlers.formats.calendar.zones import Zones, from_clock_of, on_clock_of
from crawlers.formats.document import Document, Row
from crawlers.formats.links import resolve_url
from crawlers.formats.parts import fields_of, in_field_order, listed, moment_parts
from crawlers.formats.text import plain_line, plain_lines, to_plain_text
from crawlers.formats.timestamps import offsets_of

# The span around the fetch in which a series' occurrences are listed.
LOOK_BACK = timedelta(days=31)
LOOK_AHEAD = timedelta(days=366)
_DAY = timedelta(days=1)
_LONGEST_QUOTE = 300
_MOST_SEQUENCE_DIGITS = 18


def read_events(text: str, url: str, fetched_at: datetime) -> Document:
    calendars = parse_calendars(text)
    steps = limits.Allowance(limits.MAX_RECURRENCE_STEPS, limits.too_many_steps())
    size = limits.Allowance(limits.MAX_RECORD_TEXT, limits.too_much_event_text())
    reader = _EventReader(url, fetched_at.date(), steps)
    rows: list[Row] = []
    for events in _events_by_uid(calendars, fetched_at, steps):
        for row in reader.rows(events):
            size.spend(sum(map(len, [*row.parts.values(), row.guid or ""])))
            rows.append(row)
            if len(rows) > limits.MAX_ROWS:
                raise limits.too_many_events()
    rows.sort(key=lambda row: (row.parts.get("date", ""), row.parts.get("time", "")))
    title = plain_line(first_value(calendars[0], "X-WR-CALNAME") or first_value(calendars[0], "NAME"))
    valid_until = None
    if reader.has_later_occurrences:
        valid_until = datetime.combine(fetched_at.date() + _DAY, time(), fetched_at.tzinfo)
    return Document(rows, url, fetched_at, title, fields=fields_of(rows), valid_until=valid_until)


def listed_span(today: date) -> tuple[datetime, datetime]:
    """Give the first and the last moment at which the listed occurrences of a series start."""
    return datetime.combine(today - LOOK_BACK, time.min), datetime.combine(today + LOOK_AHEAD, time.max)


def _events_by_uid(calendars: list[Component], fetched_at: datetime, steps: limits.Allowance) -> list[list[Event]]:
    groups: dict[str | Event, list[Event]] = {}
    for calendar in calendars:
        zones = Zones(calendar, fetched_at, steps)
        for component in calendar.walk("VEVENT"):
            event = Event(component, calendar, zones)
            groups.setdefault(event.value("UID") or event, []).append(event)
    return list(groups.values())


class _EventReader:
    def __init__(self, url: str, today: date, steps: limits.Allowance) -> None:
        self._url = url
        self._steps = steps
        self._first, self._last = listed_span(today)
        self._details: dict[Event, Row] = {}
        self.has_later_occurrences = False

    def rows(self, events: list[Event]) -> Iterator[Row]:
        """Give the rows of one UID: as a rule of one main event, and of events that each change one occurrence."""
        events = sorted(events, key=_revision)
        main_events = _latest_revisions([event for event in events if "RECURRENCE-ID" not in event.component])
        main = next(iter(main_events), None)
        self._details = {event: _details(event, self._url) for event in events}
        changes: dict[datetime | Event, EventInstance | Row] = {}
        for event in events:
            if "RECURRENCE-ID" in event.component:
                self._inherit_details(event, main)
                original, change = self._change(event, main)
                changes[original or event] = change
        lasting = [
            each
            for each in changes.values()
            if isinstance(each, EventInstance) and each.event.changes_later_occurrences
        ]
        for event in main_events:
            yield from self._unchanged_rows(event, changes, lasting)
        for change in changes.values():
            if isinstance(change, Row):
                yield change
            else:
                yield self._row(change)

    def _inherit_details(self, change: Event, main: Event | None) -> None:
        """Fill in a change from its main event if it has no title, since it then states only what is different."""
        own = self._details[change]
        if main and "title" not in own.parts:
            inherited = self._details[main]
            self._details[change] = replace(inherited, parts=inherited.parts | own.parts, doubt=own.doubt)

    def _change(self, event: Event, main: Event | None) -> tuple[datetime | None, EventInstance | Row]:
        """Find which occurrence the event changes, and into what. It is a row in doubt if that cannot be read."""
        original = None
        try:
            named = event.moment("RECURRENCE-ID")
            if named is None:
                raise ValueError("no occurrence is named")
            series_start = _readable_start(main) or named
            original = original_start(series_start, named)
            start = event.start or from_clock_of(series_start, original)
            return original, EventInstance(event, start, event.end_for(start), original)
        except DATE_ERRORS:
            return original, self._unread_row(event, "its dates cannot be read", original)

    def _unchanged_rows(
        self, event: Event, changes: dict[datetime | Event, EventInstance | Row], lasting: list[EventInstance]
    ) -> Iterator[Row]:
        try:
            occurrences = self._occurrences(event, lasting)
        except limits.ShareSpent:
            yield self._unread_row(event, "it repeats too often to list")
        except DATE_ERRORS:
            yield self._unread_row(event, "its dates or the way it repeats cannot be read")
        else:
            for occurrence in occurrences:
                start = occurrence.start
                if start is None or (occurrence.original_start or on_clock_of(start, start)) not in changes:
                    yield self._row(occurrence)

    def _occurrences(self, event: Event, lasting: list[EventInstance]) -> list[EventInstance]:
        start = event.start
        if start is None:
            return [EventInstance(event, None, None)]
        if not event.repeats:
            return [EventInstance(event, start, event.end_for(start))]
        steps = self._steps.share(limits.MAX_SERIES_STEPS)
        steps.spend(len(lasting))
        series = EventSeries(event, start, lasting, steps)
        occurrences = list(series.between(self._first, self._last))
        self.has_later_occurrences |= series.reaches_past(self._last)
        return occurrences

    def _row(self, occurrence: EventInstance) -> Row:
        row = self._details[occurrence.event]
        parts = in_field_order(row.parts | _date_parts(occurrence.start, occurrence.end))
        guid = row.guid
        if guid and occurrence.original_start:
            guid = f"{guid}/{occurrence.original_start.isoformat()}"
        offsets = offsets_of(occurrence.start, occurrence.end if "end time" in parts else None)
        return Row(parts, link=row.link, guid=guid, image=row.image, doubt=row.doubt, offsets=offsets)

    def _unread_row(self, event: Event, cause: str, original: datetime | None = None) -> Row:
        """Make a row that waits for a person, with any start that can be read, and the dates as they are written."""
        row = self._row(EventInstance(event, _readable_start(event), None, original))
        lines = [f"{name}:{found}" for name in DATE_PROPERTIES for found in properties(event.component, name)]
        quote = plain_line(" ".join(lines)[:_LONGEST_QUOTE])
        return replace(row, parts=row.parts | {"as written": quote}, doubt=_doubt(cause))


def _revision(event: Event) -> tuple[int, str]:
    sequence = event.value("SEQUENCE")
    if not sequence.isdecimal():
        sequence = "0"
    return int(sequence[:_MOST_SEQUENCE_DIGITS]), event.value("DTSTAMP")


def _latest_revisions(events: list[Event]) -> list[Event]:
    """Of events that are sorted by revision, keep those that no other supersedes.

    Some calendars give one UID to different events, so with the same SEQUENCE only a copy is superseded.
    """
    if len(events) < 2:
        return events
    highest, _ = _revision(events[-1])
    latest = [event for event in events if _revision(event)[0] == highest]
    by_content = {tuple(map(event.value, ("SUMMARY", "DTSTART", "LOCATION", "RRULE"))): event for event in latest}
    return list(by_content.values())


def _readable_start(event: Event | None) -> date | None:
    if event is not None:
        with suppress(*DATE_ERRORS):
            return event.start
    return None


def _doubt(cause: str) -> str:
    return f"The calendar has this event, but {cause}. Check it on the site, or tell the site's owner."


def _date_parts(start: date | None, end: date | None) -> dict[str, str]:
    if start is None:
        return {}
    if end is None or not _is_later(end, start):
        return moment_parts(start)
    if not isinstance(start, datetime):
        end -= _DAY  # An all-day event's end is the day after its last.
        if end == start:
            return moment_parts(start)
    return moment_parts(start) | moment_parts(end, "end ")


def _is_later(end: date, start: date) -> bool:
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        return end > start
    # Python compares the times of one zone by the clock, which is wrong in the hour that the clocks repeat.
    return end - start > (end.utcoffset() or timedelta()) - (start.utcoffset() or timedelta())


def _details(event: Event, base: str) -> Row:
    component = event.component
    status = plain_line(event.value("STATUS")).lower()
    if first_value(event.calendar, "METHOD").upper() == "CANCEL":
        status = "cancelled"
    organizers = [parameter(found, "CN") for found in properties(component, "ORGANIZER")]
    categories = [name for found in properties(component, "CATEGORIES") for name in found.split(",")]
    parts = {
        "title": to_plain_text(event.value("SUMMARY")),
        "location": listed(_lines(event.value("LOCATION")).split("\n")),
        "organizer": listed([plain_line(name) for name in organizers]),
        "status": status,
        "categories": listed([plain_line(name) for name in categories]),
        "description": _lines(event.value("DESCRIPTION")),
    }
    return Row(
        in_field_order(parts),
        link=resolve_url(event.value("URL"), base),
        guid=plain_line(event.value("UID")) or None,
        image=resolve_url(_picture(component), base),
        doubt=_doubt(component.errors[0][1]) if component.errors else "",
    )


def _picture(component: Component) -> str | None:
    attached = [found for found in properties(component, "ATTACH") if parameter(found, "FMTTYPE").startswith("image/")]
    pictures = [*properties(component, "IMAGE"), *attached]
    return next((str(found) for found in pictures if "ENCODING" not in found.params), None)


def _lines(text: str) -> str:
    """Read a text that is plain by the standard, but HTML from some calendars."""
    if "<" in text or "&" in text:
        return to_plain_text(text.replace("\n", "<br>"))
    return plain_lines(text)
