"""When a profile's event takes place, and whether two profiles agree on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from enum import IntEnum, auto

from crawlers.exports.events import EventSpan, spans_of, zone_of
from crawlers.exports.records import ExportedRecord
from crawlers.field_meanings import meanings_of

# All times are in minutes.
HOUR = 60
DAY = 24 * HOUR
NIGHT_ENDS = 5 * HOUR
EVENING_BEGINS = 17 * HOUR
# Between doors and start. By day the gaps are shorter, and a tour or a class may be repeated each hour.
SMALL_GAP = 30
GAP_BY_DAY = 60
GAP_BY_NIGHT = 90
# From this gap on they are two showings.
GAP_OF_SHOWINGS = 150
# A festival, unlike a play's run, is one event, for which its first day may stand.
FESTIVAL_DAYS = 4
MOST_DATES = 60


class TimeLikeness(IntEnum):
    APART = auto()
    # One has some of the other's days.
    SOME_DAYS = auto()
    HOURS_APART = auto()
    # One source may count the small hours to the day before, or have the wrong zone.
    OTHER_RECKONING = auto()
    ONE_UNTIMED = auto()
    GAP_BY_DAY = auto()
    GAP_BY_NIGHT = auto()
    SMALL_GAP = auto()
    SAME_DAYS = auto()
    EXACT = auto()


@dataclass(frozen=True, slots=True)
class Showing:
    """One time that an event takes place. Days are ordinals, and times count from the midnight that begins `day`."""

    day: int
    last_day: int
    start: int | None = None
    end: int | None = None
    doors: int | None = None
    # Of the event's zone from UTC.
    offset: int = 0

    def instant(self, clock: int) -> int:
        return self.day * DAY + clock - self.offset

    @property
    def begins(self) -> datetime:
        return datetime.min.replace(tzinfo=UTC) + timedelta(minutes=max(self.instant(self.start or 0) - DAY, 0))

    @property
    def is_range(self) -> bool:
        return self.last_day > self.day

    @property
    def is_in_small_hours(self) -> bool:
        return self.start is not None and self.start < NIGHT_ENDS

    @property
    def key_days(self) -> set[int]:
        """Days of which two showings that may be the same have one in common."""
        days = {self.day, self.last_day}
        if self.start is not None:
            days.add(self.instant(self.start) // DAY)
        if self.is_in_small_hours:
            days.add(self.day - 1)
        return days


def compare_times(ones: Sequence[Showing], others: Sequence[Showing]) -> TimeLikeness:
    if len(ones) == len(others) == 1:
        return _compare_showings(ones[0], others[0])
    fewer, more = sorted((ones, others), key=lambda showings: (len(showings), repr(showings)))
    likenesses = [max(_compare_showings(one, other) for other in more) for one in fewer]
    agreeing = [likeness for likeness in likenesses if likeness >= TimeLikeness.ONE_UNTIMED]
    # A source drops the dates that are past, so lists need not be equal.
    if len(agreeing) > 1 and len(agreeing) > len(fewer) / 2:
        return min(agreeing)
    if (ones[0].day, ones[-1].last_day) == (others[0].day, others[-1].last_day) and fewer[0].is_range:
        return TimeLikeness.SAME_DAYS
    return min(max(likenesses), TimeLikeness.SOME_DAYS)


def _compare_showings(one: Showing, other: Showing) -> TimeLikeness:
    if one.is_range and other.is_range:
        return _compare_ranges(one, other)
    if one.is_range:
        return _compare_with_range(other, one)
    if other.is_range:
        return _compare_with_range(one, other)
    return _compare_starts(one, other)


def _compare_ranges(one: Showing, other: Showing) -> TimeLikeness:
    if (one.day, one.last_day) == (other.day, other.last_day):
        are_two_series = one.start and other.start and abs(one.start - other.start) >= GAP_OF_SHOWINGS
        if are_two_series:
            return TimeLikeness.HOURS_APART
        return TimeLikeness.EXACT
    # Some sources let what is running begin today, and an exhibition may be extended.
    if one.day == other.day or one.last_day == other.last_day:
        return TimeLikeness.ONE_UNTIMED
    return TimeLikeness.APART


def _compare_with_range(single: Showing, days: Showing) -> TimeLikeness:
    is_festival = days.last_day - days.day < FESTIVAL_DAYS
    if single.day == days.day and (is_festival or not single.start):
        return min(_compare_starts(single, days), TimeLikeness.ONE_UNTIMED)
    if single.day in (days.day, days.last_day):
        return TimeLikeness.SOME_DAYS
    return TimeLikeness.APART


def _compare_starts(one: Showing, other: Showing) -> TimeLikeness:
    by_clock = TimeLikeness.APART
    if one.start is not None and other.start is not None:
        by_clock = _compare_clocks(one, one.start, other, other.start)
    # Data often has midnight for a time that is not known.
    if one.start and other.start:
        return by_clock
    if one.day == other.day and (one.start or other.start):
        return max(by_clock, TimeLikeness.ONE_UNTIMED)
    if one.day == other.day:
        return TimeLikeness.SAME_DAYS
    earlier, later = sorted((one, other), key=lambda showing: showing.day)
    is_at_night = later.is_in_small_hours and bool(later.start or (later.end and later.end < DAY // 2))
    if later.day - earlier.day == 1 and earlier.start is None and is_at_night:
        return TimeLikeness.OTHER_RECKONING
    return by_clock


def _compare_clocks(one: Showing, start: int, other: Showing, other_start: int) -> TimeLikeness:
    lead = other.instant(other_start) - one.instant(start)
    if lead < 0:
        return _compare_clocks(other, other_start, one, start)
    if lead == 0 or (other.doors is not None and other_start - other.doors == lead and one.doors is None):
        return TimeLikeness.EXACT
    if (one.day, start) == (other.day, other_start):
        return TimeLikeness.OTHER_RECKONING
    if start and one.is_in_small_hours and abs(lead - DAY) <= GAP_BY_NIGHT:
        return TimeLikeness.OTHER_RECKONING
    is_over_by_then = one.end is not None and start + lead >= one.end
    if is_over_by_then or lead >= GAP_OF_SHOWINGS:
        return TimeLikeness.APART
    if lead <= SMALL_GAP:
        return TimeLikeness.SMALL_GAP
    if lead <= GAP_BY_NIGHT and (other_start >= EVENING_BEGINS or other.is_in_small_hours):
        return TimeLikeness.GAP_BY_NIGHT
    if lead <= GAP_BY_DAY:
        return TimeLikeness.GAP_BY_DAY
    return TimeLikeness.HOURS_APART


def showings_of(record: ExportedRecord) -> tuple[Showing, ...]:
    spans = spans_of(record)[-MOST_DATES:]
    if not spans:
        return ()
    zone = zone_of(record)
    doors = _doors_of(record)
    return tuple(_showing(span, zone, doors) for span in spans)


def _showing(span: EventSpan, zone: tzinfo, doors: int | None) -> Showing:
    if not isinstance(span.start, datetime):
        day = span.start.toordinal()
        last_day = day
        if span.end:
            last_day = span.end.toordinal() - 1
        return Showing(day, last_day, offset=_offset_of(datetime.combine(span.start, time(), zone)))
    local = span.start.astimezone(zone)
    day = last_day = local.toordinal()
    start = local.hour * HOUR + local.minute
    end = None
    if isinstance(span.end, datetime):
        end = start + (span.end - span.start) // timedelta(minutes=1)
        # A night that goes on into the next day is no range.
        if end - start > DAY:
            last_day = day + (end - NIGHT_ENDS) // DAY
    if doors is not None and doors >= start:
        doors = None
    return Showing(day, last_day, start, end, doors, _offset_of(local))


def _offset_of(moment: datetime) -> int:
    return (moment.utcoffset() or timedelta()) // timedelta(minutes=1)


def _doors_of(record: ExportedRecord) -> int | None:
    for name, value in record.values.items():
        is_one_time = record.types.get(name) == "time" and name not in record.many
        if is_one_time and "doors" in meanings_of(record.meanings.get(name) or name):
            opens = time.fromisoformat(value.partition("/")[0])
            return opens.hour * HOUR + opens.minute
    return None


def in_words(showing: Showing) -> str:
    """Write the time of day, or the date of a showing that has none."""
    if showing.start is None:
        return date.fromordinal(showing.day).isoformat()
    return f"{showing.start // HOUR:02}:{showing.start % HOUR:02}"
