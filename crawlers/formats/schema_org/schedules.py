"""The occurrences of an event that has an `eventSchedule`. A schedule is followed as a calendar's RRULE is."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from crawlers.formats import limits
from crawlers.formats.calendar.events import listed_span
from crawlers.formats.calendar.rules import RecurrenceRule
from crawlers.formats.calendar.series import DATE_ERRORS
from crawlers.formats.calendar.zones import standard_zone
from crawlers.formats.schema_org.json_ld import Graph, Node, read_moment, short_name
from crawlers.formats.timestamps import offset_zone

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY = re.compile(r"([+-]?[1-5])?([a-z]{2,9})")
_PERIOD = re.compile(r"P(T?)([1-9][0-9]{0,3})([YMWDH])")
_FREQUENCIES = {"Y": "YEARLY", "M": "MONTHLY", "W": "WEEKLY", "D": "DAILY", "TH": "HOURLY", "TM": "MINUTELY"}
_PERIODS_IN_WORDS = {
    "DAILY": "P1D",
    "WEEKLY": "P1W",
    "BIWEEKLY": "P2W",
    "FORTNIGHTLY": "P2W",
    "MONTHLY": "P1M",
    "YEARLY": "P1Y",
    "ANNUALLY": "P1Y",
}
_DURATION = re.compile(r"P(?:([0-9]{1,3})D)?(?:T(?:([0-9]{1,4})H)?(?:([0-9]{1,5})M)?(?:([0-9]{1,6})S)?)?")


class Sitting(NamedTuple):
    """One time that a scheduled event takes place."""

    start: date
    end: date | None


class Frequency(NamedTuple):
    name: str
    interval: int


class Schedules:
    """Follows the schedules of one page, with a bound on the work."""

    def __init__(self, graph: Graph, today: date) -> None:
        self._graph = graph
        self._today = today
        self._first, self._last = listed_span(today)
        self._steps = limits.Allowance(limits.MAX_RECURRENCE_STEPS, limits.too_many_steps())
        # Whether the same page gives further occurrences on a later day.
        self.has_later_occurrences = False

    def sittings_of(self, event: Node) -> list[Sitting] | None:
        """List an event's occurrences around today, or give None if a schedule of it cannot be followed."""
        steps = self._steps.share(limits.MAX_SERIES_STEPS)
        sittings: list[Sitting] = []
        try:
            for node in self._graph.nodes(event, "eventSchedule"):
                sittings += self._follow(_Schedule(self._graph, node, event), steps)
        except (limits.ShareSpent, *DATE_ERRORS):
            return None
        return sittings

    def _follow(self, schedule: "_Schedule", steps: limits.Allowance) -> Iterator[Sitting]:
        frequency = schedule.frequency()
        first_day = schedule.first_day()
        if frequency is None:
            yield from schedule.single_sittings()
            return
        if first_day is None and schedule.needs_first_day(frequency):
            raise ValueError("nothing says from which day to count")
        text = schedule.rule_text(frequency)
        excepted = schedule.exceptions()
        for number, clock in enumerate(schedule.start_times() or [None]):
            start = datetime.combine(first_day or self._today, (clock or time()).replace(tzinfo=None))
            rule = RecurrenceRule(text, start, datetime.fromisoformat, steps)
            for moment in rule.between(self._first, self._last, with_start=False):
                if moment not in excepted and moment.date() not in excepted:
                    yield schedule.sitting(moment, clock, number)
            self.has_later_occurrences |= rule.end > self._last or (first_day is None and rule.end > start)


class _Schedule:
    """One Schedule. Its methods raise one of `DATE_ERRORS` for what cannot be read."""

    def __init__(self, graph: Graph, node: Node, event: Node) -> None:
        self._graph = graph
        self._node = node
        self._start = self._moment(graph.text(node, "startDate") or graph.text(event, "startDate"))
        self._end = self._moment(graph.text(node, "endDate"))
        event_end = read_moment(graph.text(event, "endDate"))
        # An event's own end may be that of its first occurrence.
        if self._end is None and event_end and self._start and (_day_of(event_end) - _day_of(self._start)).days > 1:
            self._end = event_end
        name = graph.text(node, "scheduleTimezone")
        self._zone: tzinfo | None = None
        if name:
            self._zone = standard_zone(name) or offset_zone(name)
        self._end_times = self._times("endTime")
        self._duration = _read_duration(graph.text(node, "duration") or graph.text(event, "duration"))

    def first_day(self) -> date | None:
        return self._start and _day_of(self._start)

    def start_times(self) -> list[time | None]:
        stated: list[time | None] = [*self._times("startTime")]
        if not stated and isinstance(self._start, datetime):
            return [self._start.timetz()]
        return stated

    def frequency(self) -> Frequency | None:
        written = short_name(self._graph.text(self._node, "repeatFrequency")).upper()
        if self._values("byMonthWeek") and written in ("", "P1W", "WEEKLY"):
            return Frequency("MONTHLY", 1)
        if not written and (self._values("byMonthDay") or any(day[:-2] for day in self._days())):
            return Frequency("MONTHLY", 1)
        if not written:
            return Frequency("WEEKLY", 1) if self._days() else None
        period = _PERIOD.fullmatch(_PERIODS_IN_WORDS.get(written, written))
        if period is None:
            raise ValueError("the frequency is unknown")
        name = _FREQUENCIES[period[1] + period[3]]
        weeks, days = divmod(int(period[2]), 7)
        if name == "DAILY" and not days:
            return Frequency("WEEKLY", weeks)
        return Frequency(name, int(period[2]))

    def needs_first_day(self, frequency: Frequency) -> bool:
        names_days = bool(self._days() or self._values("byMonthDay"))
        is_anchored = names_days and (frequency.name != "YEARLY" or bool(self._values("byMonth")))
        is_counted = frequency.interval > 1 or bool(self._values("repeatCount"))
        return is_counted or not (is_anchored or frequency.name == "DAILY")

    def rule_text(self, frequency: Frequency) -> str:
        days = self._days()
        weeks = self._values("byMonthWeek")
        if weeks:
            days = [f"{int(week)}{day[-2:]}" for week in weeks for day in days]
        is_any_week = bool(days) and not any(day[:-2] for day in days) and not self._values("byMonthDay")
        if (weeks and not days) or (is_any_week and frequency.name in ("MONTHLY", "YEARLY")):
            raise ValueError("the day of the month is left open")
        parts = {
            "FREQ": frequency.name,
            "INTERVAL": str(frequency.interval),
            "BYDAY": ",".join(days),
            "BYMONTH": self._numbers("byMonth"),
            "BYMONTHDAY": self._numbers("byMonthDay"),
            "COUNT": self._numbers("repeatCount"),
        }
        if self._end:
            parts["UNTIL"] = datetime.combine(_day_of(self._end), time.max).isoformat()
        return ";".join(f"{name}={value}" for name, value in parts.items())

    def exceptions(self) -> set[date]:
        """Give the days and the starts that are left out, on the schedule's clock."""
        excepted: set[date] = set()
        zone = self._zone or next((clock.tzinfo for clock in self.start_times() if clock), None)
        for moment in map(self._moment, self._values("exceptDate")):
            if isinstance(moment, datetime) and moment.tzinfo and zone:
                moment = moment.astimezone(zone)
            if isinstance(moment, datetime) and self.start_times():
                excepted.add(moment.replace(tzinfo=None))
            elif moment:
                excepted.add(_day_of(moment))
        return excepted

    def single_sittings(self) -> list[Sitting]:
        """Give what a schedule that does not repeat stands for: one stretch, from its first day to its last."""
        first_day = self.first_day()
        if first_day is None:
            raise ValueError("the schedule has no day")
        sittings = []
        for number, clock in enumerate(self.start_times() or [None]):
            start, end = self.sitting(datetime.combine(first_day, clock or time()), clock, number)
            if self._end and _day_of(self._end) > first_day and isinstance(end, datetime):
                end = datetime.combine(_day_of(self._end), end.timetz())
            elif self._end and end is None and self._end != first_day:
                end = self._end
            sittings.append(Sitting(start, end))
        return sittings

    def sitting(self, moment: datetime, clock: time | None, number: int) -> Sitting:
        """Make an occurrence. `number` counts the day's start times, each of which may have its own end."""
        if clock is None:
            return Sitting(moment.date(), None)
        start = moment.replace(tzinfo=self._zone or clock.tzinfo)
        if number < len(self._end_times):
            end = datetime.combine(start.date(), self._end_times[number], start.tzinfo)
            if end <= start:
                end += timedelta(days=1)
            return Sitting(start, end)
        if self._duration:
            return Sitting(start, start + self._duration)
        return Sitting(start, None)

    def _values(self, key: str) -> list[str]:
        written = self._graph.strings(self._node, key) + self._graph.strings(self._node, key, "@id")
        return [value.strip() for text in written for value in text.split(",") if value.strip()]

    def _numbers(self, key: str) -> str:
        return ",".join(str(int(value)) for value in self._values(key))

    def _days(self) -> list[str]:
        """Give `MO` for `https://schema.org/Monday`, and `2TU` for the same in iCalendar's form."""
        days = []
        for written in self._values("byDay"):
            match = _DAY.fullmatch(short_name(written).lower())
            if not match or not any(name.startswith(match[2]) for name in _WEEKDAYS):
                raise ValueError("the day is unknown")
            days.append(f"{match[1] or ''}{match[2][:2].upper()}")
        return days

    def _times(self, key: str) -> list[time]:
        times = []
        for written in self._values(key):
            moment = read_moment(written) or read_moment(f"2000-01-01T{written.removeprefix('T')}")
            if not isinstance(moment, datetime):
                raise ValueError("the time cannot be read")
            times.append(moment.timetz())
        return times

    def _moment(self, written: str) -> date | None:
        moment = read_moment(written)
        if written and moment is None:
            raise ValueError("the date cannot be read")
        return moment


def _day_of(moment: date) -> date:
    return moment.date() if isinstance(moment, datetime) else moment


def _read_duration(written: str) -> timedelta | None:
    match = _DURATION.fullmatch(written.upper())
    if match is None:
        return None
    days, hours, minutes, seconds = (int(number or 0) for number in match.groups())
    return timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
