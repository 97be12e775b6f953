"""When a record's event begins and ends, from its date and time fields."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache

from crawlers.exports.records import ExportedRecord
from crawlers.field_names import words_of
from crawlers.list_fields import pair_items
from crawlers.values.context import strip_offset
from crawlers.values.locales import load_time_zone

DAY = timedelta(days=1)
DATED_TYPES = ("date", "datetime")

_END = re.compile(
    r"(dt|end|eind|slut)(end|e|s|ing|date|time|datum|tijd|zeit|dato|tid)|end|eind|slut"
    r"|until|till?|to|through|last(day|date|night)|finish(es)?|clos(e|es|ing)|curfew|tot|bis|fin|fine|fim|hasta"
)
_START = re.compile(r"starts?|begins?|from")
# Dates and times that are about an event without being its own.
_ASIDE = re.compile(r"published|pub|pubdate|posted|updated|modified|created|added|(pre|on)?sales?|deadline|booking")
_DOORS = re.compile(r"doors?|deur(en)?|einlass|portes|puertas")
# Its normal form is 00:00, but it is the end of the day.
_HOUR_24 = re.compile(r"\D*24(?!\d)")


@dataclass(frozen=True, slots=True)
class EventSpan:
    """Two dates, or two moments in UTC. The end is not part of it."""

    start: date
    end: date | None


@dataclass(frozen=True, slots=True)
class _DayAndTime:
    """A day, a time of day, or both, as one or more fields give them."""

    day: date | None = None
    clock: time | None = None
    # From the day to the clock's own day.
    shift: timedelta = timedelta()

    def completed(self, other: "_DayAndTime") -> "_DayAndTime":
        """Add the day or the time that this lacks and the other has."""
        if self.clock:
            return _DayAndTime(self.day or other.day, self.clock, self.shift)
        return _DayAndTime(self.day or other.day, other.clock, other.shift)


def spans_of(record: ExportedRecord) -> list[EventSpan]:
    """Return each time that a record's event takes place, the earliest first. It takes a list to have several."""
    starts, ends = timing_fields(record)
    lists = [name for name in (*starts, *ends) if name in record.many and name in record.values]
    if not lists:
        return list(filter(None, [span_of(record)]))
    days = [name for name in lists if record.types[name] in DATED_TYPES]
    count = len(record.values[(days or lists)[0]].split("\n"))
    if count == 1:
        count = len(record.values[lists[-1]].split("\n"))
    spans = dict.fromkeys(filter(None, (span_of(_occurrence(record, lists, number, count)) for number in range(count))))
    return sorted(spans, key=lambda span: span.start.isoformat())


def _occurrence(record: ExportedRecord, lists: list[str], number: int, count: int) -> ExportedRecord:
    """Keep one item of each list. One of another length does not say which of its items goes with this date."""
    text = dict(record.text)
    values = dict(record.values)
    for name in lists:
        items = pair_items(text.pop(name, ""), values.pop(name))
        if len(items) in (1, count):
            written, form = items[number % len(items)]
            if form:
                text[name] = written
                values[name] = form
    return replace(record, text=text, values=values)


def span_of(record: ExportedRecord) -> EventSpan | None:
    """Return when a record's event begins and ends, or None for a record without a date."""
    start, end = _start_and_end(record)
    if start.day is None:
        return None
    last_day = end.day or start.day
    if start.clock is None:
        return EventSpan(start.day, max(start.day, last_day) + DAY)
    zone = start.clock.tzinfo or (end.clock and end.clock.tzinfo) or load_time_zone(record.timezone)
    begins = _moment(start.day + start.shift, start.clock, zone)
    if end.clock is None:
        if last_day > start.day:
            return EventSpan(begins, _moment(last_day + DAY, time(), zone))
        return EventSpan(begins, None)
    finishes = _moment(last_day, end.clock, zone)
    if finishes < begins and last_day == start.day:
        # It goes on past midnight.
        finishes = _moment(last_day + DAY, end.clock, zone)
    if finishes <= begins:
        return EventSpan(begins, None)
    return EventSpan(begins, finishes)


def _start_and_end(record: ExportedRecord) -> tuple[_DayAndTime, _DayAndTime]:
    start_fields, end_fields = timing_fields(record)
    start = end = _DayAndTime()
    for name in end_fields:
        end = end.completed(_days_and_times(record, name)[-1])
    for name in start_fields:
        first, *rest = _days_and_times(record, name)
        is_other_day = start.day and first.day and start.day != first.day
        completed = start.completed(first)
        if is_other_day or completed == start:
            continue
        start = completed
        if rest:
            end = end.completed(rest[0])
    return start, end


def zone_of(record: ExportedRecord) -> tzinfo:
    """Give the offset that the source states for the start, or else the crawler's zone. UTC says nothing of a place."""
    starts, _ = timing_fields(record)
    zone = load_time_zone(record.timezone)
    if any(name in record.many for name in starts):
        # The clocks may change between its dates.
        return zone
    for name in starts:
        form = record.values.get(name, "").partition("/")[0]
        written = form.removeprefix(strip_offset(form))
        offset = written and time.fromisoformat(f"00:00{written}").utcoffset()
        if offset:
            return timezone(offset)
    return zone


def timing_fields(record: ExportedRecord) -> tuple[list[str], list[str]]:
    """Return the fields that tell the start and those that tell the end, the most telling first."""
    return _timing_fields(tuple(record.types.items()), tuple(record.meanings.items()))


@lru_cache(maxsize=1024)
def _timing_fields(
    typed: tuple[tuple[str, str], ...], meant: tuple[tuple[str, str], ...]
) -> tuple[list[str], list[str]]:
    types = dict(typed)
    meanings = dict(meant)
    labels = {name: meanings.get(name, name) for name, type in typed if type in (*DATED_TYPES, "time")}
    own = [name for name, label in labels.items() if not names_an_aside(label)]
    ends = [name for name in own if names_an_end(labels[name])]
    starts = [name for name in own if name not in ends]
    if any(types[name] in DATED_TYPES for name in starts):
        return sorted(starts, key=lambda name: (_says(labels[name], _DOORS), name not in meanings)), ends
    # A crawler whose only date is a closing date or a date of publication has its events on that date.
    return [name for name in labels if types[name] in DATED_TYPES][:1] + starts, ends


def names_an_end(name: str) -> bool:
    return _says(name, _END) and not (_says(name, _START) or _says(name, _DOORS))


def names_an_aside(name: str) -> bool:
    return _says(name, _ASIDE)


def _says(name: str, wanted: re.Pattern[str]) -> bool:
    words = words_of(name)
    return any(map(wanted.fullmatch, (*words, "".join(words))))


def _days_and_times(record: ExportedRecord, name: str) -> list[_DayAndTime]:
    """Return a field's one value, or the two ends of its range."""
    if name not in record.values:
        return [_DayAndTime()]
    parts = record.values[name].partition("\n")[0].split("/")
    if record.types[name] != "time":
        return [_parse_day_and_time(part) for part in parts]
    shift = timedelta()
    if parts[0].startswith("00:00") and _HOUR_24.match(record.text.get(name, "")):
        shift = DAY
    return [_DayAndTime(None, time.fromisoformat(part), shift) for part in parts]


def _parse_day_and_time(normal_form: str) -> _DayAndTime:
    day, _, clock = normal_form.partition("T")
    if not clock:
        return _DayAndTime(date.fromisoformat(day))
    return _DayAndTime(date.fromisoformat(day), time.fromisoformat(clock))


def _moment(day: date, clock: time, zone: tzinfo) -> datetime:
    # A time that the clocks skip or repeat takes the offset from before the change, as RFC 5545 has it.
    return datetime.combine(day, clock, clock.tzinfo or zone).astimezone(UTC)
