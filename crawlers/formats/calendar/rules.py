"""One RRULE, followed by dateutil with a bound on the work. Times are on the event's own clock, without a zone."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import chain, islice

from dateutil.relativedelta import relativedelta  # type: ignore[import-untyped]
from dateutil.rrule import rrulestr  # type: ignore[import-untyped]
from icalendar import vRecur

from crawlers.formats.limits import Allowance

_LONGEST_RULE = 2000
# dateutil would take a colon or a line break for the start of another property.
_RULE_TEXT = re.compile(r"[A-Z0-9=;,+-]+")
# By frequency: the unit that it counts in, and that unit at its shortest and its longest.
_PERIODS = {
    "YEARLY": ("years", timedelta(days=365), timedelta(days=366)),
    "MONTHLY": ("months", timedelta(days=28), timedelta(days=31)),
    "WEEKLY": ("weeks", timedelta(weeks=1), timedelta(weeks=1)),
    "DAILY": ("days", timedelta(days=1), timedelta(days=1)),
    "HOURLY": ("hours", timedelta(hours=1), timedelta(hours=1)),
    "MINUTELY": ("minutes", timedelta(minutes=1), timedelta(minutes=1)),
    "SECONDLY": ("seconds", timedelta(seconds=1), timedelta(seconds=1)),
}
_TIME_FILTERS = ("BYHOUR", "BYMINUTE", "BYSECOND")
_FILTERS = (*_TIME_FILTERS, "BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYMONTH", "BYSETPOS")
# Passing over a day that does not match is much cheaper than giving an occurrence.
_DAYS_IN_A_STEP = 30


class RecurrenceRule:
    """An RRULE or EXRULE. One that cannot be followed raises `ValueError`.

    `read_until` turns an UNTIL into a time on the clock.
    """

    def __init__(self, text: str, start: datetime, read_until: Callable[[str], datetime], steps: Allowance) -> None:
        if len(text) > _LONGEST_RULE:
            raise ValueError("the rule is too long")
        pairs = (part.partition("=") for part in text.upper().replace(" ", "").split(";"))
        parts = {name: value.strip(",") for name, _, value in pairs if value}
        skips_otherwise = parts.get("SKIP", "OMIT") != "OMIT" and start.day > 28
        if parts.get("FREQ") not in _PERIODS or parts.get("RSCALE", "GREGORIAN") != "GREGORIAN" or skips_otherwise:
            raise ValueError("the rule is of an unknown kind")
        self._start = start
        self._steps = steps
        self._unit, self._shortest_period, self._longest_period = _PERIODS[parts["FREQ"]]
        self._interval = max(1, int(parts.get("INTERVAL", 1)))
        self._count = max(0, int(parts.get("COUNT", 0))) or None
        # COUNT and UNTIL are applied here, since dateutil refuses many of the ways in which calendars write them.
        kept = [f"{name}={parts[name]}" for name in ("FREQ", "WKST", *_FILTERS) if name in parts]
        self._text = ";".join([*kept, f"INTERVAL={self._interval}"])
        if not _RULE_TEXT.fullmatch(self._text):
            raise ValueError("the rule has stray characters")
        self._parts: vRecur = vRecur.from_ical(self._text)
        # No occurrence is later than this. A COUNT lowers it once it has been counted out.
        self.end = datetime.max  # noqa: DTZ901
        if "UNTIL" in parts:
            self.end = read_until(parts["UNTIL"])

    def between(self, first: datetime, last: datetime, with_start: bool = True) -> list[datetime]:
        """List the occurrences, both ends included. The start counts as the first of an RRULE, but not of an EXRULE."""
        last = min(last, self.end)
        if last < max(first, self._start):
            return []
        search_start = self._start
        if not self._count:
            search_start = self._start_near(first)
        if self._unit == "weeks" and "BYSETPOS" in self._parts:
            # In its first week, dateutil counts positions from the start and not from the week's first day.
            search_start -= timedelta(weeks=self._interval)
        matches: Iterator[datetime] = (moment for moment in self._matches(search_start, last) if moment >= self._start)
        if with_start:
            matches = chain([self._start], (moment for moment in matches if moment > self._start))
        moments = list(islice(matches, self._count))
        if len(moments) == self._count:
            self.end = moments[-1]
        return [moment for moment in moments if moment >= first]

    def _start_near(self, first: datetime) -> datetime:
        """Find a later start with the same occurrences from `first` on, so that an old series costs no more."""
        intervals = (first - self._start) // self._longest_period // self._interval - 1
        for skipped in range(intervals, 0, -1):
            later: datetime = self._start + relativedelta(**{self._unit: skipped * self._interval})
            # A month may be too short to have the start's day.
            if self._unit not in ("years", "months") or later.day == self._start.day:
                return later
        return self._start

    def _matches(self, start: datetime, last: datetime) -> Iterator[datetime]:
        periods = (last - start) // self._shortest_period // self._interval + 2
        days_cost = 1 + self._longest_period.days // _DAYS_IN_A_STEP
        period_cost = days_cost * (1 + len(self._parts.get("BYSETPOS", ())) + len(self._text) // 100)
        self._steps.spend(days_cost * math.prod(len(self._parts.get(name, [0])) for name in _TIME_FILTERS))
        has_filters = any(name in self._parts for name in _FILTERS)
        if self._unit in ("minutes", "seconds"):
            # dateutil passes over minutes and seconds in loops of its own, so they are paid for beforehand.
            if self._count and not has_filters:
                self._steps.spend(min(periods, self._count))
            else:
                self._steps.spend(periods)
        rule = rrulestr(self._text, dtstart=start)
        rule._bysetpos = _PeriodCounter(rule._bysetpos, periods, lambda: self._steps.spend(period_cost))
        with suppress(_OutOfPeriods):
            for moment in rule:
                if moment > last:
                    return
                self._steps.spend(1)
                yield moment


class _OutOfPeriods(Exception):
    pass


class _PeriodCounter:
    """Stands in for a rule's BYSETPOS, which dateutil tests once in each period.

    dateutil looks at an end date only when it has found a match. It offers no other way to stop a search for a date
    that never comes, such as 30 February, before the year 9999.
    """

    def __init__(self, positions: tuple[int, ...] | None, periods: int, pay: Callable[[], None]) -> None:
        self._positions = positions
        self._periods_left = periods
        self._pay = pay

    def __bool__(self) -> bool:
        if self._periods_left == 0:
            raise _OutOfPeriods
        self._periods_left -= 1
        self._pay()
        return bool(self._positions)

    def __iter__(self) -> Iterator[int]:
        return iter(self._positions or ())
