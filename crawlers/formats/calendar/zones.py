"""A calendar's zones and moments. A whole day is a `date`, and a floating time a `datetime` without a zone."""

from bisect import bisect_right
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from icalendar import Component, vUTCOffset
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from crawlers.formats import limits
from crawlers.formats.calendar.parsing import first_value, properties
from crawlers.formats.calendar.rules import RecurrenceRule
from crawlers.formats.timestamps import offset_zone

# The years, before and after the fetch, in which the rules of a calendar's own zone are followed.
_ZONE_SPAN = timedelta(days=30 * 365)


class Zones:
    """The zones of one calendar. Another calendar may mean others by the same names."""

    def __init__(self, calendar: Component, fetched_at: datetime, steps: limits.Allowance) -> None:
        self._definitions = {
            first_value(child, "TZID"): child for child in calendar.subcomponents if child.name == "VTIMEZONE"
        }
        self._today = fetched_at.replace(tzinfo=None)
        self._steps = steps
        self._known: dict[str, tzinfo | None] = {"": None}
        self._home = self.named(first_value(calendar, "X-WR-TIMEZONE"))

    def named(self, name: str) -> tzinfo | None:
        if name not in self._known:
            self._known[name] = self._look_up(name)
        return self._known[name]

    def moment(self, text: str, zone: tzinfo | None) -> date:
        """Read a date or a time, also in ISO 8601's other spellings, which some calendars use."""
        text = text.strip().upper()
        if "T" not in text:
            return date.fromisoformat(text.removesuffix("Z"))
        moment = datetime.fromisoformat(text)
        if moment.tzinfo is UTC and self._home:
            return moment.astimezone(self._home)
        return moment.replace(tzinfo=moment.tzinfo or zone or self._home)

    def until(self, start: date, text: str) -> datetime:
        """Give a rule's UNTIL, on the clock of its start. A date includes the whole day."""
        if text.startswith("9999"):
            return datetime.combine(date.max, time.max)  # Some write "never" so, and it overflows in other zones.
        until = self.moment(text, zone_of(start))
        if isinstance(until, datetime):
            return on_clock_of(start, until)
        return datetime.combine(until, time.max)

    def _look_up(self, name: str) -> tzinfo | None:
        if name.upper() in ("UTC", "ETC/UTC"):
            return UTC
        standard_name = WINDOWS_TO_OLSON.get(name, name)
        # A bare name such as "EST" often stands for a zone with summer time, which only its definition tells.
        if "/" in standard_name:
            return standard_zone(standard_name) or self._defined_zone(name)
        return self._defined_zone(name) or standard_zone(name) or offset_zone(name)

    def _defined_zone(self, name: str) -> tzinfo | None:
        if name not in self._definitions:
            return None
        steps = self._steps.share(limits.MAX_SERIES_STEPS)
        try:
            changes = [
                change for part in self._definitions[name].subcomponents for change in self._changes(part, steps)
            ]
            return _DefinedZone(sorted(changes)) if changes else None
        except (ValueError, OverflowError, LookupError, limits.ShareSpent):
            return None

    def _changes(self, observance: Component, steps: limits.Allowance) -> list["_ClockChange"]:
        """Give the clock changes of one STANDARD or DAYLIGHT part."""
        if observance.name not in ("STANDARD", "DAYLIGHT"):
            return []
        after = _offset(observance, "TZOFFSETTO")
        before = after
        if "TZOFFSETFROM" in observance:
            before = _offset(observance, "TZOFFSETFROM")
        written = [first_value(observance, "DTSTART") or "19700101", *properties(observance, "RDATE")]
        onsets = [datetime.fromisoformat(text).replace(tzinfo=None) for each in written for text in each.split(",")]
        start = onsets[0]
        for text in properties(observance, "RRULE"):
            rule = RecurrenceRule(text, start, partial(self.until, start.replace(tzinfo=timezone(before))), steps)
            onsets += rule.between(self._today - _ZONE_SPAN, self._today + _ZONE_SPAN)
        # Some programs start their zones in the year 1, which has no day before it.
        return [_ClockChange(onset.replace(year=max(onset.year, 2)) - before, before, after) for onset in onsets]


def zone_of(moment: date) -> tzinfo | None:
    return moment.tzinfo if isinstance(moment, datetime) else None


def on_clock_of(start: date, moment: date) -> datetime:
    """Give what the clock at the event shows at a moment, without a zone, so that all its moments can be compared."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time())
    if zone_of(start) and moment.tzinfo:
        moment = moment.astimezone(zone_of(start))
    return moment.replace(tzinfo=None)


def from_clock_of(start: date, clock_time: datetime) -> date:
    """Do the reverse of `on_clock_of`."""
    if isinstance(start, datetime):
        return clock_time.replace(tzinfo=start.tzinfo)
    return clock_time.date()


def _offset(observance: Component, name: str) -> timedelta:
    offset: timedelta = vUTCOffset.from_ical(first_value(observance, name))  # type: ignore[no-untyped-call]
    return offset


def standard_zone(name: str) -> tzinfo | None:
    # Some programs put a path of their own before the name.
    path = name.split("/")
    for length in (3, 2, 1):
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo("/".join(path[-length:]))
    return None


class _ClockChange(NamedTuple):
    in_utc: datetime
    before: timedelta
    after: timedelta


class _DefinedZone(tzinfo):
    """A VTIMEZONE. icalendar's own reading of one follows its rules without a bound, anew for each time."""

    def __init__(self, changes: list[_ClockChange]) -> None:
        self._offsets = [changes[0].before, *(change.after for change in changes)]
        self._changes_in_utc = [change.in_utc for change in changes]
        # By `fold`: a time that the clocks skip or repeat has the offset from before the change, unless it is set.
        self._changes_on_clock = (
            [change.in_utc + max(change.before, change.after) for change in changes],
            [change.in_utc + min(change.before, change.after) for change in changes],
        )

    def utcoffset(self, moment: datetime | None) -> timedelta | None:
        if moment is None:
            return None
        return self._offsets[bisect_right(self._changes_on_clock[moment.fold], moment.replace(tzinfo=None))]

    def fromutc(self, moment: datetime) -> datetime:
        offset = self._offsets[bisect_right(self._changes_in_utc, moment.replace(tzinfo=None))]
        local = moment + offset
        if self.utcoffset(local) == offset:
            return local
        return local.replace(fold=1)

    def dst(self, moment: datetime | None) -> None:
        return None

    def tzname(self, moment: datetime | None) -> None:
        return None
