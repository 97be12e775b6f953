"""When a record's event takes place, in the terms of an agenda: on which of its own days, and when it is over."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from crawlers.exports.events import DAY, EventSpan, spans_of, timing_fields, zone_of
from crawlers.exports.records import ExportedRecord

# An event without an end lasts to the end of its day, and at least this long.
LEAST_LENGTH = timedelta(hours=3)
# One that ends by this hour belongs to the evening before.
END_OF_NIGHT = timedelta(hours=8)


class Occurrence(NamedTuple):
    """One time that an event takes place. The moments are in UTC, and the days in its zone."""

    start: datetime
    end: datetime
    first_day: date
    last_day: date
    zone: tzinfo
    # Only what the source states.
    span: EventSpan

    @property
    def start_time(self) -> time | None:
        """The time on the event's own clock, if the source states one."""
        if isinstance(self.span.start, datetime):
            return self.start.astimezone(self.zone).time()
        return None

    @property
    def end_time(self) -> time | None:
        """Likewise. The midnight that closes several days is not stated, but follows from the last day."""
        if not isinstance(self.span.end, datetime):
            return None
        end = self.end.astimezone(self.zone).time()
        if end == time() and self.last_day > self.first_day:
            return None
        return end


def occurrences_of(record: ExportedRecord) -> list[Occurrence]:
    """Give the earliest first."""
    starts, ends = timing_fields(record)
    fields = [
        (record.types[name], record.text.get(name), record.values.get(name), name in record.many)
        for name in (*starts, *ends)
    ]
    return _occurrences(_Timing((record.timezone, len(starts), *fields), record))


@dataclass(frozen=True, slots=True)
class _Timing:
    """A record, as far as its occurrences go. They are asked for several times, and many records share them."""

    fields: tuple[object, ...]
    record: ExportedRecord = field(compare=False)


@lru_cache(maxsize=1024)
def _occurrences(timing: _Timing) -> list[Occurrence]:
    zone = zone_of(timing.record)
    return [_occurrence(span, zone) for span in spans_of(timing.record)]


def first_span(record: ExportedRecord) -> EventSpan | None:
    return next(iter(spans_of(record)), None)


def days_of(record: ExportedRecord) -> list[tuple[date, date]]:
    """Give the first and the last day of each occurrence."""
    return [(occurrence.first_day, occurrence.last_day) for occurrence in occurrences_of(record)]


def has_event_date(record: ExportedRecord) -> bool:
    return bool(occurrences_of(record)) and not is_only_published(record)


def is_only_published(record: ExportedRecord) -> bool:
    """Tell whether a record is dated only by its publication, as a story is.

    Some feeds of events put the event's date there, which shows in its lying ahead when the record is first seen.
    """
    starts, _ = timing_fields(record)
    if not starts or record.label_of(starts[0]) not in ("published", "updated"):
        return False
    return all(occurrence.start < record.first_seen + DAY for occurrence in occurrences_of(record))


def start_of_day(day: date, zone: tzinfo) -> datetime:
    return datetime.combine(day, time(), zone).astimezone(UTC)


def _occurrence(span: EventSpan, zone: tzinfo) -> Occurrence:
    if not isinstance(span.start, datetime):
        day_after = span.end or span.start + DAY
        start = start_of_day(span.start, zone)
        return Occurrence(start, start_of_day(day_after, zone), span.start, day_after - DAY, zone, span)
    first_day = span.start.astimezone(zone).date()
    if not isinstance(span.end, datetime):
        end = max(start_of_day(first_day + DAY, zone), span.start + LEAST_LENGTH)
        return Occurrence(span.start, end, first_day, first_day, zone, span)
    last_day = (span.end.astimezone(zone) - END_OF_NIGHT - timedelta.resolution).date()
    return Occurrence(span.start, span.end, first_day, max(first_day, last_day), zone, span)
